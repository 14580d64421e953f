//! The default image, the starters, and images that an operator or a project brings.

mod changing;
mod default;
pub(crate) mod oci;
mod refusals;
pub(crate) mod registry;
mod starters;
