//! The code comes in and goes out.

mod download;
mod duplicate;
mod import;
