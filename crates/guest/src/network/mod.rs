//! The ports that the sandbox listens on, and tunnels to them.

mod listeners;
mod tunnel;

pub(crate) use self::{
    listeners::ports,
    tunnel::{connect, relay},
};
