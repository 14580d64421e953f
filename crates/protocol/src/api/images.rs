//! The image that new containers are made from.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::ImageId;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Image {
    pub id: ImageId,
    /// `default`, `layout`, or the reference that it was pulled by.
    pub source: String,
}

impl Image {
    /// The source of the image that Sablon builds.
    pub const DEFAULT: &str = "default";
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ImageReference {
    /// Such as `docker.io/library/node:24`.
    pub reference: String,
}
