//! Backing up an installation, and restoring one.
