//! Acceptance tests: terminals.
