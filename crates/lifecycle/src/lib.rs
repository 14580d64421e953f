//! A sandbox's states, as pure functions.
