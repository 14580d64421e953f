//! Runs a real Sablon in a network of its own, for tests and benchmarks.
