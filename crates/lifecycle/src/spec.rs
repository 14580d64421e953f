//! What a sandbox is meant to be. It is stored as JSON, so new fields need defaults.

use std::time::Duration;

use sablon_protocol::{Env, Slug, api::Image, guest::ServiceCommand, machine::Limits};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spec {
    /// With none, each new container takes the platform's current image.
    pub image: Option<Image>,
    pub limits: Limits,
    pub env: Env,
    pub setup: Option<String>,
    pub services: Vec<ServiceSpec>,
    pub pause_after: Option<Duration>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ServiceSpec {
    #[serde(flatten)]
    pub run: ServiceCommand,
    /// A service that was stopped stays so on the next container.
    pub enabled: bool,
}

impl Spec {
    pub fn service(&self, name: &Slug) -> Option<&ServiceSpec> {
        self.services.iter().find(|service| service.run.name == *name)
    }
}
