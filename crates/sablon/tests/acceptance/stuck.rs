//! Acceptance tests: stuck.
