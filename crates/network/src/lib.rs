//! The sandboxes' network on the host.
