//! Serves previews by host name, and holds the browser rules that they share with the Studio.

mod page;
mod site;

pub use self::{page::page, site::Site};
