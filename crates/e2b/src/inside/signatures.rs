//! URLs for one file, which an SDK signs with the sandbox's token.

use axum::{
    extract::Query,
    http::{Method, request::Parts},
};
use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use jiff::Timestamp;
use sablon_protocol::{Code, Id, Result};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::no_token;
use crate::{
    Door,
    tokens::{Opens, is_same_secret},
};

#[derive(Deserialize)]
struct Signed {
    #[serde(default)]
    path: String,
    #[serde(default)]
    username: String,
    signature: String,
    signature_expiration: Option<i64>,
}

/// The sandbox, and its token that signed the URL. With `E2B_SANDBOX_URL` set, nothing else names it.
pub(super) async fn signer(
    door: &Door,
    named: Option<&Id>,
    request: &Parts,
) -> Result<(Id, String)> {
    let Query(Signed { path, username, signature, signature_expiration }) =
        Query::try_from_uri(&request.uri).map_err(|_| no_token())?;
    let operation = if request.method == Method::POST { "write" } else { "read" };
    let expiry = signature_expiration.map(|at| format!(":{at}")).unwrap_or_default();
    let start = Sha256::new_with_prefix(format!("{path}:{operation}:{username}:"));
    let has_signed = |(_, token): &(Id, String)| {
        let digest = start.clone().chain_update(token);
        let digest = BASE64_STANDARD_NO_PAD.encode(digest.chain_update(&expiry).finalize());
        is_same_secret(&signature, &format!("v1_{digest}"))
    };
    let candidates = door.projects.e2b_passes(named).await?.into_iter();
    let mut tokens =
        candidates.map(|(id, pass)| (id.clone(), door.tokens.issue(Opens::Inside, &id, &pass)));
    // Programs compare these messages with E2B's.
    let signer = tokens.find(has_signed);
    let signer = signer.ok_or_else(|| Code::Unauthorized.because("invalid signature"))?;
    match signature_expiration {
        Some(at) if at < Timestamp::now().as_second() => {
            Err(Code::Unauthorized.because("signature is already expired"))
        }
        _ => Ok(signer),
    }
}
