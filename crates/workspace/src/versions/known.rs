//! What each file held when it was last read, so that one that has not changed is not read again.

use std::{collections::HashMap, io};

use gix_hash::ObjectId;
use rustix::{
    fs::{AtFlags, Stat, unlinkat},
    io::Errno,
    time::{ClockId, clock_gettime},
};

use super::{MAX_FILES, repository::Repository};

const NAME: &str = "known";
const ENTRY_LEN: usize = size_of::<Fingerprint>() + 20;

/// The inode, the size and the time of the last change, which no program can set.
pub(super) type Fingerprint = [u8; 24];

pub(super) struct Known {
    pub blobs: HashMap<Fingerprint, ObjectId>,
    /// In nanoseconds.
    opened_at: i64,
}

impl Known {
    /// One that is damaged knows nothing.
    pub(super) fn open(repository: &Repository) -> Self {
        let limit = MAX_FILES * ENTRY_LEN + 4;
        let bytes = repository.top.read(NAME, limit as u64).unwrap_or_default();
        let whole = bytes.split_last_chunk().filter(|(all, sum)| checksum(all) == **sum);
        let entries = whole.map_or(&[][..], |(entries, _)| entries).chunks_exact(ENTRY_LEN);
        let blobs = entries.filter_map(|entry| {
            let (fingerprint, id) = entry.split_first_chunk()?;
            Some((*fingerprint, ObjectId::try_from(id).ok()?))
        });
        let now = clock_gettime(ClockId::RealtimeCoarse);
        Self { blobs: blobs.collect(), opened_at: nanoseconds(now.tv_sec, now.tv_nsec) }
    }

    /// None for a file so new that it could change again within the same tick of the clock.
    pub(super) fn fingerprint(&self, stat: &Stat) -> Option<Fingerprint> {
        const TICKS: i64 = 20_000_000;
        let changed = nanoseconds(stat.st_ctime, stat.st_ctime_nsec as i64);
        let parts = [stat.st_ino as i64, stat.st_size, changed].map(i64::to_le_bytes);
        parts.as_flattened().try_into().ok().filter(|_| changed < self.opened_at - TICKS)
    }

    /// Every blob must be in the repository.
    pub(super) fn replace(
        repository: &Repository,
        blobs: impl Iterator<Item = (Fingerprint, ObjectId)>,
    ) -> io::Result<()> {
        let mut bytes = Vec::new();
        for (fingerprint, id) in blobs {
            bytes.extend_from_slice(&fingerprint);
            bytes.extend_from_slice(id.as_bytes());
        }
        bytes.extend(checksum(&bytes));
        // The file system would write it out at once if it took another's name.
        Self::forget(repository)?;
        repository.put(&repository.top, NAME, &bytes)
    }

    pub(super) fn forget(repository: &Repository) -> io::Result<()> {
        match unlinkat(&repository.top, NAME, AtFlags::empty()) {
            Err(Errno::NOENT) => Ok(()),
            removed => Ok(removed?),
        }
    }
}

fn checksum(entries: &[u8]) -> [u8; 4] {
    crc32fast::hash(entries).to_le_bytes()
}

fn nanoseconds(seconds: i64, nanoseconds: i64) -> i64 {
    seconds.saturating_mul(1_000_000_000).saturating_add(nanoseconds)
}
