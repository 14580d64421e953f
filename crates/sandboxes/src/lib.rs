//! The one way to a container.
