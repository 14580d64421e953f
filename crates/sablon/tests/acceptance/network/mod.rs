//! What a sandbox can reach, and what can reach it.

mod dns;
mod installs;
pub(crate) mod outbound;
mod reach;
pub(crate) mod stand_ins;
pub(crate) mod world;
