//! Links and tokens that let a browser or a program in.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Id;

pub const PREVIEW_TOKEN_HEADER: &str = "x-sablon-preview-token";

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPreview {
    /// By default, the port of the `dev` service, or else of the only service that has one.
    pub port: Option<u16>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Preview {
    pub port: u16,
    /// The preview's origin.
    pub url: String,
    /// Signs a browser in to the preview.
    pub link: String,
    /// For programs to send as `X-Sablon-Preview-Token`.
    pub token: String,
    pub expires_at: Timestamp,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewShare {
    /// By default, as for a preview.
    pub port: Option<u16>,
    /// Opens the port to anyone who knows its address, as a webhook needs.
    #[serde(default)]
    pub public: bool,
    /// Such as `24h`. By default a link lasts a week, and a public port until it is revoked.
    pub expires_in: Option<String>,
}

/// A way into one port for people with no account.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Share {
    pub id: Id,
    pub port: u16,
    pub public: bool,
    /// What to hand out.
    pub link: String,
    /// The address is under `.localhost`, so it works only on the machine that runs Sablon.
    pub local_only: bool,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct SignInLink {
    /// It works once.
    pub link: String,
    pub expires_at: Timestamp,
}

/// `client.json` in the data folder, from which the CLI learns of the local server.
#[derive(Clone, Serialize, Deserialize)]
pub struct LocalAccess {
    pub url: String,
    pub token: String,
}

impl LocalAccess {
    pub const FILE: &str = "client.json";
}
