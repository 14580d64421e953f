//! What a sandbox is meant to be. It is stored as JSON, so new fields need defaults.

use std::{collections::BTreeMap, time::Duration};

use sablon_protocol::{
    Id, Slug,
    api::{Image, Lifetime, OutOfMemory, Outbound},
    guest::ServiceCommand,
    machine::{Fittings, Limits},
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
    /// It has no idle clocks.
    pub stays_awake: bool,
    pub retention: Retention,
    pub quota: Quota,
    pub fittings: Fittings,
    pub lifetime: Option<Lifetime>,
    pub outbound: Outbound,
    pub visitors: Visitors,
    /// The id and the name of the one that it was made from.
    pub template: Option<(Id, Option<String>)>,
}

/// What those may do who have no account, and no link or share either.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Visitors {
    pub reach_any_port: bool,
    pub wake_it: bool,
}

/// What becomes of the files.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Retention {
    #[default]
    Archive,
    /// They stay on the volume. Where another would be archived, it is turned off.
    Keep,
    /// As `Keep`, and no copy of them is made: no download, no version and no duplicate.
    Confine,
    /// They are never archived, and the sandbox is removed if it outlives the server that made it.
    Discard,
}

/// The places of which it takes one while it runs. Each set is counted apart.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quota {
    #[default]
    Projects,
    Apps,
    Jobs,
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
