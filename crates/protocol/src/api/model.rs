//! The model that the assistant thinks with.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewModel {
    /// `PROVIDER/MODEL`, where the provider is `anthropic`, `openai`, `gemini` or `ollama`.
    pub name: String,
    /// In place of the provider's own address, such as `http://127.0.0.1:8080/v1`.
    pub url: Option<String>,
    /// It is stored encrypted, and never shown again.
    pub key: Option<String>,
    /// How many tokens the model can hold. The default depends on the provider.
    pub window: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Model {
    pub name: String,
    pub url: Option<String>,
    pub has_key: bool,
    pub window: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ModelChoice {
    /// Null until one is connected.
    pub model: Option<Model>,
    /// It comes from the server's settings, and cannot be changed here.
    pub fixed: bool,
}
