//! Acceptance tests: network.
