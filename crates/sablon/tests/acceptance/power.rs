//! Acceptance tests: power.
