//! Times Sablon beside its peers.

fn main() {}
