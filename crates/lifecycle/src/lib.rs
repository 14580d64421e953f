//! A sandbox's states, as pure functions. This crate decides, and the sandbox's owner acts.
//!
//! ```text
//! not_started ─┐                            ┌─► pausing ─► paused
//! off ─────────┼─► starting ─► running ─────┤                │
//! failed ──────┘      ▲           ▲         │                │
//!                     │           └─────────┼─── waking ◄────┘
//!                     └────── restart ──────┘
//!
//! Stop and delete lead to off. A step that fails, or a container that does, leads to failed.
//! ```

mod recovery;
mod rules;
mod spec;
mod status;
mod turns;

pub use recovery::{Recovery, recover};
pub use rules::Request;
pub use spec::{ServiceSpec, Spec};
pub use status::{Status, Transition};
pub use turns::{Effect, Input, Lifecycle};
