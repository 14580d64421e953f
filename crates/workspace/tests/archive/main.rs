//! Packs and unpacks real trees. Run as root, with `unzip`, `zip` and `git` installed.

#![cfg(test)]

mod round_trip;
mod snapshot;
mod volume;
