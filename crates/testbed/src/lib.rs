//! Runs a real Sablon in a network of its own, for tests and benchmarks.
//!
//! A network namespace belongs to a thread, so use a current-thread runtime, as `#[tokio::test]`
//! does. Everything here fails by panicking.

mod container;
mod disk;
mod host;
mod janitor;
pub mod model;
mod project;
mod server;
mod traces;

use std::time::Duration;

pub use reqwest::Method;
use tokio::time::{Instant, sleep};

pub use self::{
    container::{Container, on_gvisor},
    disk::SmallDisk,
    host::{binary, enter_new_network},
    project::Project,
    server::Sablon,
};

/// Generous, for a loaded machine: a passing test never waits for it.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Polls until `holds` does. `what` says what is awaited, as in "the port is free".
pub async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds().await {
        assert!(Instant::now() < deadline, "waited {PATIENCE:?} in vain until {what}");
        sleep(Duration::from_millis(25)).await;
    }
}
