//! Serves previews and published apps by host name, and holds the browser rules that they share with the Studio.
//!
//! A request is admitted (`access`), waits for its app (`waiting`), loses what is ours (`to_app`),
//! and crosses a tunnel (`upstream`). The answer is confined to its own origin (`from_app`).

mod access;
mod address;
mod console;
mod from_app;
mod gateway;
mod headers;
mod page;
mod presence;
mod proxy;
mod published;
mod replies;
mod script;
mod site;
mod to_app;
mod token;
mod upstream;
mod waiting;
mod waiting_page;

pub use self::{address::Address, gateway::Gateway, site::Site};
pub use access::Vouched;
