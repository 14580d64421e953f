//! Acceptance tests: images.
