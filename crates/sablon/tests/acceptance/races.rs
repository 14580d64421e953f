//! Acceptance tests: races.
