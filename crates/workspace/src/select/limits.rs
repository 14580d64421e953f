//! The few trees that cannot be archived. Each is refused before a byte is written, with what to do.

use std::collections::HashSet;

use rustix::fs::Stat;
use sablon_protocol::Result;

use crate::{
    errors::{shown, too_large},
    folder::kind_of,
    format::{MAX_ENTRIES, MAX_PATH, zeros},
};

/// Holes and hard links take room in a zip and none on the disk, so nothing else bounds them.
const MAX_SURPLUS_GIB: u64 = 8;

#[derive(Default)]
pub(super) struct Tally {
    entries: usize,
    surplus: u64,
    linked: HashSet<u64>,
}

impl Tally {
    pub(super) fn count(&mut self, path: &[u8], stat: &Stat) -> Result<()> {
        if path.len() > MAX_PATH {
            let path = shown(path);
            return Err(too_large(format!("{path} is over {MAX_PATH} bytes long. Shorten it")));
        }
        self.entries += 1;
        // The manifest is an entry too.
        if self.entries >= MAX_ENTRIES {
            return Err(too_large(format!("there are {MAX_ENTRIES} or more. Remove some")));
        }
        if kind_of(stat).is_file() {
            let size = stat.st_size as u64;
            let on_disk = size.min(stat.st_blocks as u64 * 512);
            self.surplus += (size - on_disk) / zeros::RUN_SIZE * zeros::RUN.len() as u64;
            if stat.st_nlink > 1 && !self.linked.insert(stat.st_ino) {
                self.surplus += on_disk;
            }
        }
        if self.surplus > MAX_SURPLUS_GIB << 30 {
            return Err(too_large(format!(
                "sparse files and hard links, such as {}, would add over {MAX_SURPLUS_GIB} GiB to \
                 the zip. Remove some",
                shown(path)
            )));
        }
        Ok(())
    }
}
