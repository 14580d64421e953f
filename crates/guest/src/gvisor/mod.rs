//! What the guest makes up for when gVisor is its kernel.

mod announce;
mod attributes;
pub(crate) mod sudo;

use std::{env, sync::LazyLock};

use sablon_protocol::guest::ON_GVISOR;

pub(crate) use self::{
    announce::{ANNOUNCED, announce},
    attributes::disclaim_attributes,
};

pub(crate) static IS_KERNEL: LazyLock<bool> =
    LazyLock::new(|| env::args_os().any(|argument| argument == ON_GVISOR));
