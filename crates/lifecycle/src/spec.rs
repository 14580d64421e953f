//! What a sandbox is meant to be. It is stored as JSON, so new fields need defaults.

use std::{collections::BTreeMap, time::Duration};

use sablon_protocol::{
    Slug,
    api::{Image, OutOfMemory},
    guest::ServiceCommand,
    machine::Limits,
};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spec {
    /// With none, each new container takes the platform's current image.
    pub image: Option<Image>,
    pub limits: Limits,
    pub env: BTreeMap<String, Sealed>,
    pub setup: Option<String>,
    /// In place of the install command that is worked out from the files.
    pub install: Option<String>,
    pub services: Vec<ServiceSpec>,
    pub keep: Vec<String>,
    /// With none, the platform's.
    pub pause_after: Option<Duration>,
    pub on_out_of_memory: OutOfMemory,
}

/// An encrypted value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sealed(pub String);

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
