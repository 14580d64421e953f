//! Targets for `scripts/fuzz`.

use crate::select::git_index;

pub fn git_index(data: &[u8]) {
    // As with `index.skipHash`, so that the checksum refuses nothing.
    if let Some(index) = git_index::decode([data, &[0; 20]].concat()) {
        index.entries().iter().for_each(|entry| _ = entry.path(&index));
    }
}
