//! What sandboxes have used, and what they use now.

use std::ops::AddAssign;

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

#[derive(Debug, Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct UsageQuery {
    /// By default `day` for one project, and `project` for all.
    #[param(inline)]
    pub by: Option<Grouping>,
    /// Only projects with this label: `KEY` or `KEY=VALUE`.
    pub label: Option<String>,
    /// The first day, such as 2027-01-31.
    pub from: Option<Date>,
    /// The last day.
    pub to: Option<Date>,
    /// Where days begin, such as Europe/Paris. UTC by default.
    pub time_zone: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Grouping {
    Project,
    Label,
    Day,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Usage {
    #[serde(flatten)]
    pub total: Amount,
    pub currency: Option<String>,
    pub by: Grouping,
    pub items: Vec<UsageLine>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct UsageLine {
    /// A project's id, a label as `KEY=VALUE`, or a day.
    pub key: String,
    /// The project's name, which outlives the project. Otherwise the key again.
    pub name: String,
    pub purpose: Purpose,
    #[serde(flatten)]
    pub amount: Amount,
}

/// What a sandbox ran for. Each has its own lines.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// The project's own sandbox.
    Sandbox,
    App,
    Build,
    /// Any other job, such as a Git transfer.
    Job,
}

/// Time in `running`, and that time multiplied by the sandbox's size.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Amount {
    pub running_ms: u64,
    pub cpu_hours: f64,
    pub memory_gb_hours: f64,
    /// Of the running time. Null unless the operator has set a price.
    pub cost: Option<f64>,
    /// What the assistant has used.
    pub tokens: Tokens,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Tokens {
    pub input: u64,
    /// The part of `input` that the provider read from its cache.
    pub cached: u64,
    pub output: u64,
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, more: Self) {
        self.input += more.input;
        self.cached += more.cached;
        self.output += more.output;
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Metrics {
    #[serde(flatten)]
    pub now: Sample,
    /// One every 2 seconds for its last 10 minutes of running, oldest first.
    pub recent: Vec<Sample>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Sample {
    pub at: Timestamp,
    /// How many processors it has kept busy since the sample before.
    pub cpus: f64,
    pub memory_bytes: u64,
    /// Files kept in memory, beyond that, which the kernel takes back freely.
    pub cache_bytes: u64,
    pub swap_bytes: u64,
    pub disk_bytes: u64,
}
