//! The ports that the sandbox listens on, and tunnels to them.

mod listeners;
mod neighbours;
mod tunnel;

pub(crate) use self::{
    listeners::ports,
    neighbours::Neighbours,
    tunnel::{connect, relay},
};
