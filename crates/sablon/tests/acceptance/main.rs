//! The product as its users meet it: a real server, real containers, and the real CLI.

// Test helpers, too, fail by panicking.
#![allow(clippy::unwrap_used)]

mod api;
mod cli;
mod commands;
mod files;
mod host;
mod images;
mod isolation;
mod network;
mod power;
mod previews;
mod races;
mod services;
mod stuck;
mod terminals;
