//! The one way to a container.
//!
//! Each sandbox has an owner task, the only writer of its state. A [`Sandbox`] is a handle that
//! sends the owner requests; once it runs, commands, files and previews go straight to its
//! [`Guest`], and no byte of theirs passes through the owner.

mod commands;
mod configuration;
mod env;
mod files;
mod guest;
mod history;
mod images;
mod logs;
mod machine;
mod owner;
mod peek;
mod places;
mod registry;
mod sandbox;
mod services;
mod streams;
mod terminals;
mod transitions;

use std::{path::PathBuf, time::Duration};

use sablon_protocol::machine::Sockets;

pub use commands::check_command;
pub use env::check_env;
pub use guest::Guest;
pub use images::Images;
pub use registry::Sandboxes;
pub use sablon_lifecycle::{Request, ServiceSpec, Spec};
pub use sandbox::Sandbox;
pub use streams::{Output, ProcessInput, ProcessOutput};

pub struct Config {
    pub sockets: Sockets,
    /// Where uploads may be unpacked for a while.
    pub scratch_dir: PathBuf,
    pub start_timeout: Duration,
    pub max_running: usize,
}

/// What every sandbox on this machine shares.
struct Context {
    store: sablon_store::Store,
    machine: machine::Machine,
    images: Images,
    places: places::Places,
    start_timeout: Duration,
}
