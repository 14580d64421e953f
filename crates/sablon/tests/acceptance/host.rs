//! Acceptance tests: host.
