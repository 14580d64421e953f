//! Figures for Prometheus. What happens is counted here, for the whole process; what there is at
//! present is given at each scrape. Every label comes from a closed list, never from a request.

mod present;
mod requests;

use std::{fmt::Display, sync::LazyLock, time::Duration};

use prometheus_client::{
    encoding::text::encode,
    metrics::{counter::Counter, family::Family, histogram::Histogram},
    registry::{Registry, Unit},
};

pub use self::{
    present::Present,
    requests::{Door, counted, labelled},
};

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// From a resume to the archive of a large project.
const SECONDS: [f64; 12] = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1., 2.5, 10., 60., 300.];

type Labels<const N: usize> = [(&'static str, String); N];
type Durations = Family<Labels<1>, Histogram, fn() -> Histogram>;

struct Counts {
    transitions: Durations,
    failed_transitions: Family<Labels<2>, Counter>,
    failures: Family<Labels<1>, Counter>,
    archived_bytes: Counter,
    requests: Family<Labels<2>, Counter>,
    waits: Durations,
}

static COUNTS: LazyLock<Counts> = LazyLock::new(|| {
    let durations = || Durations::new_with_constructor(|| Histogram::new(SECONDS));
    Counts {
        transitions: durations(),
        failed_transitions: Family::default(),
        failures: Family::default(),
        archived_bytes: Counter::default(),
        requests: Family::default(),
        waits: durations(),
    }
});

pub fn count_transition(name: &str, took: Duration, failure: Option<impl Display>) {
    let name = ("transition", name.to_owned());
    match failure {
        None => COUNTS.transitions.get_or_create(&[name]).observe(took.as_secs_f64()),
        Some(code) => {
            COUNTS.failed_transitions.get_or_create(&[name, ("code", code.to_string())]).inc();
        }
    }
}

pub fn count_failure(reason: impl Display) {
    COUNTS.failures.get_or_create(&[("reason", reason.to_string())]).inc();
}

pub fn count_archive(bytes: u64) {
    COUNTS.archived_bytes.inc_by(bytes);
}

/// Everything, as [`CONTENT_TYPE`].
pub fn render(present: &Present) -> String {
    let (mut all, counts) = (Registry::with_prefix("sablon"), &*COUNTS);
    present.register(&mut all);
    all.register_with_unit(
        "transition_duration",
        "Transitions that succeeded",
        Unit::Seconds,
        counts.transitions.clone(),
    );
    all.register("transition_failures", "Those that did not", counts.failed_transitions.clone());
    all.register(
        "sandbox_failures",
        "Failures shown to a sandbox's owner",
        counts.failures.clone(),
    );
    all.register_with_unit(
        "archive_written",
        "What has been archived, compressed",
        Unit::Bytes,
        counts.archived_bytes.clone(),
    );
    all.register("http_requests", "Requests that were answered", counts.requests.clone());
    all.register_with_unit(
        "http_request_duration",
        "Time until an answer begins",
        Unit::Seconds,
        counts.waits.clone(),
    );
    let mut text = String::new();
    encode(&mut text, &all).expect("a string takes any text");
    text
}
