//! Fetches OCI images for the machine.
