//! The archive's first entry, which tells what the files themselves cannot.

use sablon_protocol::{Result, archive::Contents};
use serde::{Deserialize, Serialize};

use crate::errors::refused;

pub(crate) const NAME: &str = "sablon-archive.json";

const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Manifest {
    format: u64,
    pub left_out: Vec<String>,
    pub skipped: Vec<String>,
    pub install: Option<String>,
}

impl Manifest {
    pub(crate) fn new() -> Self {
        Self { format: FORMAT, left_out: Vec::new(), skipped: Vec::new(), install: None }
    }

    pub(crate) fn into_contents(self, entries: u64, bytes: u64) -> Contents {
        let Self { left_out, skipped, install, .. } = self;
        Contents { entries, bytes, left_out, skipped, install }
    }

    /// `None` if it makes no sense. One of a later format is an error, whatever else it holds.
    pub(crate) fn parse(json: &[u8]) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Any {
            format: u64,
        }
        match serde_json::from_slice(json) {
            Ok(Any { format }) if format > FORMAT => Err(refused(format!(
                "it is in format {format}, and this version of Sablon reads only format {FORMAT}"
            ))),
            _ => Ok(serde_json::from_slice(json).ok()),
        }
    }
}
