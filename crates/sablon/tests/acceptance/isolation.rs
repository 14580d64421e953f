//! Acceptance tests: isolation.
