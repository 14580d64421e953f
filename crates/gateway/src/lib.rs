//! Serves previews by host name.
