//! Certificates, from an ACME authority or from files.
