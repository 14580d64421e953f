//! Lets visitors through to a sandbox's ports, by vouching for them to the gateway. Any other
//! request goes on as it came, and is a private preview's.

use axum::{extract::Request, http::header::HOST};
use sablon_gateway::{Address, Vouched};
use sablon_protocol::OrInternal;

use crate::{
    Door,
    extract::header,
    refusal::{Answer, Refusal},
    tokens::Opens,
};

const TOKEN_HEADER: &str = "e2b-traffic-access-token";

impl Door {
    pub(crate) async fn admit(
        &self,
        address: &Address,
        request: &mut Request,
        needs_host: bool,
    ) -> Answer<()> {
        let (id, headers) = (&address.project, request.headers_mut());
        let has_token =
            self.accept(Opens::Ports, id, header(headers, TOKEN_HEADER)).await?.is_some();
        headers.remove(TOKEN_HEADER);
        if needs_host {
            let host = format!("{address}.{}", self.domain());
            headers.insert(HOST, host.try_into().or_internal("naming a port")?);
        }
        let Ok(sandbox) = self.projects.sandbox_of(id).await else { return Ok(()) };
        let record = sandbox.record();
        if has_token || record.spec.visitors.reach_any_port {
            if !record.spec.visitors.wake_it && !record.latest.status.takes_a_place() {
                return Err(Refusal::not_running());
            }
            request.extensions_mut().insert(Vouched { may_wake: record.spec.visitors.wake_it });
        }
        Ok(())
    }
}
