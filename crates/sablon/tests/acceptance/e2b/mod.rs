//! The E2B-compatible API.

mod projects;
mod sdks;

use sablon_protocol::api::{KeyKind, NewKey};
use sablon_testbed::Sablon;

async fn new_key(sablon: &Sablon) -> String {
    let new = NewKey { name: "tests".into(), kind: KeyKind::E2b, ..NewKey::default() };
    sablon.client.add_key(&new).await.unwrap().token.unwrap()
}
