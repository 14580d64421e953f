//! The product as its users meet it: a real server, real containers, and the real CLI.

// Test helpers, too, fail by panicking.
#![allow(clippy::unwrap_used)]

mod accounts;
mod api;
mod archives;
mod assistant;
mod capacity;
mod cli;
mod code;
mod commands;
mod devops;
mod e2b;
mod failures;
mod files;
mod git;
mod gvisor;
mod host;
mod idle;
mod images;
mod isolation;
mod lifetime;
mod metering;
mod network;
mod operating;
mod power;
mod previews;
mod publishing;
mod races;
mod recovery;
mod services;
mod settings;
mod stuck;
mod templates;
mod terminals;
mod versions;
