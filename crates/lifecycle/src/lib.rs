//! A sandbox's states, as pure functions. This crate decides, and the sandbox's owner acts.
//!
//! ```text
//! not_started ─┐                            ┌─► pausing ─► paused
//! off ─────────┼─► starting ─► running ─────┤                │
//! failed ──────┘      ▲           ▲         │                │
//!                     │           └─────────┼─── waking ◄────┘
//!                     └────── restart ──────┘
//!
//! Stop and delete lead to off, and so does archiving one that is paused, off or failed.
//! A step that fails, or a container that does, leads to failed.
//! ```

mod recovery;
mod rules;
mod spec;
mod status;
mod turns;

pub use recovery::{Found, Recovery, recover};
pub use rules::Request;
pub use spec::{Quota, Retention, Sealed, ServiceSpec, Spec, Visitors};
pub use status::{Status, Transition};
pub use turns::{Ask, Effect, Input, Lifecycle};
