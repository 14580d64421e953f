//! A self-hosted AI studio.

fn main() {}
