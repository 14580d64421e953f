//! The types on Sablon's wires: the public [`api`], and the two private protocols that the server
//! speaks to the [`machine`] and to each [`guest`].

pub mod anywhere;
pub mod api;
pub mod archive;
pub mod code;
mod error;
pub mod guest;
pub mod logs;
pub mod machine;
mod names;
mod step;
#[cfg(target_os = "linux")]
pub mod wire;

use std::collections::BTreeMap;

pub use error::{Code, Error, OrInternal, Result};
pub use names::{Destination, Id, ImageId, Slug, random_bytes};
pub use step::step;

/// Environment variables, by name.
pub type Env = BTreeMap<String, String>;
