//! What a sandbox can reach, and what can reach it.

mod dns;
mod installs;
mod outbound;
mod reach;
pub(crate) mod stand_ins;
pub(crate) mod world;
