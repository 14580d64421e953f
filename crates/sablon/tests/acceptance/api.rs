//! Acceptance tests: api.
