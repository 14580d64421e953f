//! Serves previews and published apps by host name, and holds the browser rules that they share with the Studio.
//!
//! Any request arrives (`serving`) and has its host checked (`entrance`). One for the API has its
//! origin checked too (`cross_origin`).
//!
//! A preview's is admitted (`access`), waits for its app (`waiting`), loses what is ours (`to_app`),
//! and crosses a tunnel (`upstream`). The answer is confined to its own origin (`from_app`).

mod access;
mod address;
mod console;
mod cross_origin;
mod entrance;
mod from_app;
#[cfg(debug_assertions)]
pub mod fuzzing;
mod gateway;
mod handed_out;
mod headers;
mod page;
mod presence;
mod proxy;
mod published;
mod replies;
mod script;
mod serving;
mod site;
mod to_app;
mod token;
mod upstream;
mod waiting;
mod waiting_page;

pub use self::{
    address::Address,
    gateway::Gateway,
    serving::Serving,
    site::{E2B_SUBDOMAIN, Site},
};
pub use access::Vouched;
