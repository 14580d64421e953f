//! Acceptance tests: previews.
