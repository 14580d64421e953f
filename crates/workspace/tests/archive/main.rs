//! Packs and unpacks real trees. Run as root, with `unzip`, `zip` and `git` installed.

#![cfg(test)]

mod damage;
mod exclusions;
mod foreign;
mod hostile;
mod install;
mod limits;
mod random;
mod round_trip;
mod running;
mod snapshot;
mod volume;
