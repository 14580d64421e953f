//! A project's services, their logs, its ports and its previews.

use bytes::Bytes;
use futures::TryStreamExt;
use reqwest::{Method, RequestBuilder};
use sablon_protocol::api::{
    LOG_OFFSET_HEADER, NewPreview, NewService, NewShare, Port, Preview, Service, Share,
};

use crate::{
    Error, ProjectClient, Result, Stream,
    request::{body, done, items, json, segment, send},
};

pub struct Log {
    /// Where `bytes` begin: past the offset asked for, if that part is no longer kept.
    pub offset: u64,
    pub bytes: Stream<Bytes>,
}

impl Log {
    pub(crate) async fn read(request: RequestBuilder, offset: u64, follow: bool) -> Result<Self> {
        let response = send(request.query(&(("offset", offset), ("follow", follow)))).await?;
        let offset = (response.headers().get(LOG_OFFSET_HEADER))
            .and_then(|value| value.to_str().ok()?.parse().ok())
            .ok_or_else(|| Error::Broken("the log came without its offset".into()))?;
        Ok(Self { offset, bytes: body(response) })
    }

    /// Reads to the end, which a followed log does not have.
    pub async fn text(self) -> Result<String> {
        let chunks: Vec<Bytes> = self.bytes.try_collect().await?;
        Ok(String::from_utf8_lossy(&chunks.concat()).into_owned())
    }
}

impl ProjectClient {
    fn service(&self, method: Method, name: &str, rest: &str) -> RequestBuilder {
        self.request(method, &format!("/services/{}{rest}", segment(name)))
    }

    pub async fn services(&self) -> Result<Vec<Service>> {
        items(self.request(Method::GET, "/services")).await
    }

    /// Declares the service, in place of any with that name, and starts it.
    pub async fn put_service(&self, name: &str, service: &NewService) -> Result<Service> {
        json(self.service(Method::PUT, name, "").json(service)).await
    }

    pub async fn remove_service(&self, name: &str) -> Result<()> {
        done(self.service(Method::DELETE, name, "")).await
    }

    pub async fn start_service(&self, name: &str) -> Result<Service> {
        json(self.service(Method::POST, name, "/start")).await
    }

    pub async fn stop_service(&self, name: &str) -> Result<Service> {
        json(self.service(Method::POST, name, "/stop")).await
    }

    pub async fn restart_service(&self, name: &str) -> Result<Service> {
        json(self.service(Method::POST, name, "/restart")).await
    }

    /// A service's log, or that of the setup command under the name `setup`.
    pub async fn log(&self, name: &str, offset: u64, follow: bool) -> Result<Log> {
        let request = self.service(Method::GET, name, "/logs");
        Log::read(request, offset, follow).await
    }

    pub async fn ports(&self) -> Result<Vec<Port>> {
        items(self.request(Method::GET, "/ports")).await
    }

    /// With no port, the server picks that of the `dev` service.
    pub async fn preview(&self, port: Option<u16>) -> Result<Preview> {
        json(self.request(Method::POST, "/previews").json(&NewPreview { port })).await
    }

    pub async fn share(&self, new: &NewShare) -> Result<Share> {
        json(self.request(Method::POST, "/shares").json(new)).await
    }

    pub async fn shares(&self) -> Result<Vec<Share>> {
        items(self.request(Method::GET, "/shares")).await
    }

    pub async fn revoke_share(&self, id: &str) -> Result<()> {
        done(self.request(Method::DELETE, &format!("/shares/{}", segment(id)))).await
    }
}
