//! Acceptance tests: services.
