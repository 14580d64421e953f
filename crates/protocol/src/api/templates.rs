//! Named images and snapshots that projects begin from.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Id;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Template {
    pub id: Id,
    pub name: Option<String>,
    /// The project that it is a snapshot of, which may have been removed since.
    pub project: Option<Id>,
    /// Null when it follows the platform's image.
    pub image: Option<String>,
    pub created_at: Timestamp,
}

/// Give `image` or `project`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewTemplate {
    /// A template that has this name already is replaced, and keeps its id.
    pub name: Option<String>,
    /// An OCI reference.
    pub image: Option<String>,
    /// The name or id of a project, whose disk and settings are copied.
    pub project: Option<String>,
}
