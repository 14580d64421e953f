//! What happens on the host as root.
