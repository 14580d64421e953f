//! Published apps: their plans, their releases and their images.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Failure, State};
use crate::{Slug, machine::Limits};

/// The app of a project that has only one.
pub const DEFAULT_APP: &str = "web";

/// How an app is built and run. What is null is worked out from the files, and an empty line means
/// that there is none. Commands are shell lines, run in the app's folder.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Plan {
    pub kind: Option<PlanKind>,
    /// Relative to the workspace. The build sees nothing outside it.
    pub folder: Option<String>,
    /// Relative to the folder.
    pub dockerfile: Option<String>,
    /// Adds system packages to the image. By default, the project's setup command.
    pub setup: Option<String>,
    pub install: Option<String>,
    pub build: Option<String>,
    /// For a site with no server: the folder that is served, relative to the app's.
    pub output: Option<String>,
    /// With a Dockerfile, it replaces `ENTRYPOINT` and `CMD`.
    pub start: Option<String>,
    /// Given to the app as `$PORT`.
    pub port: Option<u16>,
    /// The path that must answer below 500 before traffic moves. With none, an open port is enough.
    pub health: Option<String>,
    /// It has no public address. The project's other apps still reach it.
    pub private: bool,
    /// The old release stops before the new one starts, and requests wait. For an app that locks
    /// `/data`, as a database server does.
    pub exclusive: bool,
    /// The subjects of obstacles to go ahead in spite of.
    pub allow: Vec<String>,
}

impl Plan {
    /// The fields that it has, by name, for showing.
    pub fn lines(&self) -> Vec<(&'static str, String)> {
        let yes = |holds: bool| holds.then(|| "yes".into());
        let fields = [
            ("kind", self.kind.map(|kind| kind.to_string())),
            ("folder", self.folder.clone()),
            ("dockerfile", self.dockerfile.clone()),
            ("setup", self.setup.clone()),
            ("install", self.install.clone()),
            ("build", self.build.clone()),
            ("output", self.output.clone()),
            ("start", self.start.clone()),
            ("port", self.port.map(|port| port.to_string())),
            ("health", self.health.clone()),
            ("private", yes(self.private)),
            ("exclusive", yes(self.exclusive)),
            ("allow", (!self.allow.is_empty()).then(|| self.allow.join(", "))),
        ];
        fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PlanKind {
    Dockerfile,
    Static,
    Vite,
    Next,
    Node,
    Python,
    /// Nothing is worked out.
    Custom,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewRelease {
    /// `web` by default.
    pub app: Option<Slug>,
    /// In place of the app's edits to its plan, from now on.
    pub plan: Option<Plan>,
    /// Variables to copy from the sandbox first, as `missing_variables` names them.
    pub copy_variables: Vec<String>,
}

/// What publishing would do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Review {
    /// With all that was worked out.
    pub plan: Plan,
    /// Those that the sandbox has, in its settings or an untracked `.env` file, and the app lacks.
    pub missing_variables: Vec<String>,
    pub obstacles: Vec<Obstacle>,
}

impl Review {
    /// The plan's lines, and then what was found.
    pub fn lines(&self) -> Vec<(&'static str, String)> {
        let missing = &self.missing_variables;
        let missing = (!missing.is_empty()).then(|| ("lacks", missing.join(", ")));
        let stops = self.obstacles.iter().map(|obstacle| ("stops", obstacle.message.clone()));
        self.plan.lines().into_iter().chain(missing).chain(stops).collect()
    }
}

/// A reason to stop.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Obstacle {
    pub kind: ObstacleKind,
    /// A variable's name, or a path.
    pub subject: String,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ObstacleKind {
    Unrecognised,
    Secret,
    Database,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct App {
    pub name: Slug,
    /// It never changes.
    pub url: String,
    /// The address is under `.localhost`, so it works only on the machine that runs Sablon.
    pub local_only: bool,
    /// The number of the release that serves. Null while it is not published.
    pub release: Option<u32>,
    /// Of that release's container.
    pub state: Option<State>,
    pub failure: Option<Failure>,
    /// The edits to its plan.
    pub plan: Plan,
    /// The names of its variables. Their values are never shown.
    pub env: Vec<String>,
    /// Otherwise it sleeps when idle, and any request wakes it.
    pub always_on: bool,
    #[serde(flatten)]
    pub limits: Limits,
    /// It has a `/data`, as it does from its first release on.
    pub has_data: bool,
}

/// What is absent stays as it is. A published app moves to a new container with the changes, and
/// if that does not answer, nothing changes.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AppChanges {
    /// In place of the edits to its plan. It applies to the next build.
    pub plan: Option<Plan>,
    pub always_on: Option<bool>,
    pub memory_mb: Option<u32>,
    pub cpus: Option<f64>,
    /// Variables to copy from the sandbox, before the others are set.
    pub copy_variables: Vec<String>,
    /// The text of a `.env` file, whose variables are set before those of `env`.
    pub dotenv: Option<String>,
    /// Variables to set, or with null to remove.
    pub env: BTreeMap<String, Option<String>>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Release {
    pub app: Slug,
    pub number: u32,
    /// The app's address.
    pub url: String,
    pub state: ReleaseState,
    pub created_at: Timestamp,
    pub plan: Plan,
    pub failure: Option<Failure>,
    /// Those that the sandbox had and the app lacked when it was built.
    pub missing_variables: Vec<String>,
    /// Its image is still kept, for a rollback, an export or a push.
    pub has_image: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReleaseState {
    Building,
    Starting,
    Live,
    /// It has been live.
    Retired,
    Failed,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Rollback {
    /// By default the one before the live one, or the latest while none is.
    pub release: Option<u32>,
}

/// The credentials are used for this push, and not kept.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Push {
    /// Such as `ghcr.io/acme/shop:1.2`.
    pub reference: String,
    pub username: Option<String>,
    pub password: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Pushed {
    pub reference: String,
    /// Of the manifest.
    pub digest: String,
}
