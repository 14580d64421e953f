//! Extractors whose refusals the SDKs can read.

use axum::{
    body::Bytes,
    extract::{self, FromRequest, FromRequestParts, Request},
    http::{HeaderMap, request::Parts},
};
use sablon_protocol::Result;
use serde::de::DeserializeOwned;

use crate::refusal::{Answer, Refusal, invalid};

pub(crate) fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// Nothing at all reads as `{}`.
pub(crate) fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    let mut reader =
        serde_json::Deserializer::from_slice(if json.is_empty() { b"{}" } else { json });
    serde_path_to_error::deserialize(&mut reader).map_err(|why| {
        invalid(format!("The request is not valid, or not supported: {:.400}", why.to_string()))
    })
}

pub(crate) struct JsonBody<T>(pub(crate) T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for JsonBody<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, state: &S) -> Answer<Self> {
        let body = Bytes::from_request(request, state).await;
        Ok(Self(parse(&body.map_err(|refusal| invalid(refusal.body_text()))?)?))
    }
}

pub(crate) struct Query<T>(pub(crate) T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Answer<Self> {
        let query = extract::Query::try_from_uri(&parts.uri);
        Ok(Self(query.map_err(|refusal| invalid(refusal.body_text()))?.0))
    }
}
