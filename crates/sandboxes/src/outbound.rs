//! Keeps the container's outbound rules in step with the spec.

use sablon_protocol::{Result, machine::Request};

use crate::{Sandbox, transitions::ask_machine};

impl Sandbox {
    /// One at a time, so that the latest rules are the last to arrive.
    pub(crate) async fn restrict(&self) -> Result<()> {
        let _turn = self.live.restricting.lock().await;
        let outbound = self.record().spec.outbound.clone();
        ask_machine(self, Request::Restrict { sandbox: self.id.clone(), outbound }).await
    }
}
