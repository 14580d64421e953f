//! Tells a team's own servers of changes of state and of usage.
