//! The one way to a container.
//!
//! Each sandbox has an owner task, the only writer of its state. A [`Sandbox`] is a handle that
//! sends the owner requests; once it runs, commands, files and previews go straight to its
//! [`Guest`], and no byte of theirs passes through the owner.

mod activity;
mod anywhere;
mod archive;
mod background;
mod capacity;
mod code;
mod commands;
mod configuration;
mod console;
mod copies;
mod env;
mod exchange;
mod figures;
mod files;
mod guest;
mod history;
mod idle;
mod images;
mod lanes;
mod lifetime;
mod logs;
mod machine;
mod memory;
mod metrics;
mod outbound;
mod owner;
mod peek;
mod places;
mod pulse;
mod quotas;
mod registry;
mod sandbox;
mod services;
mod start;
mod streams;
mod terminals;
mod throwaway;
mod transitions;
mod vault;
mod versions;
mod worker;

use std::{path::PathBuf, time::Duration};

pub use activity::Hold;
pub use anywhere::Watcher;
pub use archive::Seed;
pub use background::Steering;
pub use commands::check_command;
pub use console::{Console, PageErrors};
pub use env::check_env;
pub use guest::Guest;
pub use idle::IdleLimits;
pub use images::Images;
pub use lanes::{Lane, Lanes};
pub use registry::Sandboxes;
pub use sablon_lifecycle::{Quota, Request, Retention, Sealed, ServiceSpec, Spec, Visitors};
use sablon_protocol::machine::{Kernel, Sockets};
pub use sandbox::Sandbox;
pub use streams::{Output, ProcessInput, ProcessOutput};
pub use throwaway::Throwaway;
pub use vault::{KeyWitness, Vault};

pub struct Config {
    pub sockets: Sockets,
    /// Where uploads may be unpacked for a while.
    pub scratch_dir: PathBuf,
    pub archive_dir: PathBuf,
    pub vault: Vault,
    pub egress: sablon_egress::Egress,
    pub start_timeout: Duration,
    pub idle: IdleLimits,
    pub max_running: usize,
}

/// What every sandbox on this machine shares.
struct Context {
    store: sablon_store::Store,
    machine: machine::Machine,
    images: Images,
    places: places::Places,
    shelf: archive::Shelf,
    /// Each archive takes every core, so few are written at once.
    archivers: tokio::sync::Semaphore,
    intake: Lanes<4>,
    readers: Lanes<8>,
    /// Apart, since a client may take as long as it likes over one.
    downloads: Lanes<8>,
    /// Outbound rules are sent one at a time, so that the latest are the last to arrive.
    restricting: Lanes<1>,
    kernel: Kernel,
    scratch_dir: PathBuf,
    vault: Vault,
    start_timeout: Duration,
    expired: lifetime::Expired,
    idle: IdleLimits,
}
