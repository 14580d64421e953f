//! Decodes a Git index that may be damaged or hostile, in bounded memory and stack.

use std::{panic, time::UNIX_EPOCH};

use gix_hash::Kind;
use gix_index::{State, decode::Options};
use memchr::memmem;

/// About 250,000 files. An index is decoded whole, into twice its size or more.
pub(super) const MAX_LEN: usize = 32 << 20;
const MAX_PATHS_LEN: usize = 64 << 20;

pub(crate) fn decode(mut index: Vec<u8>) -> Option<State> {
    if index.len() >= MAX_LEN || most_paths_len(&index)? > MAX_PATHS_LEN {
        return None;
    }
    let hashes: Vec<_> =
        [Kind::Sha1, Kind::Sha256].into_iter().filter(|&hash| is_intact(&index, hash)).collect();
    hide_caches(&mut index);
    let options = Options { thread_limit: Some(1), ..Options::default() };
    hashes.into_iter().find_map(|hash| {
        let decode = || State::from_bytes(&index, UNIX_EPOCH.into(), hash, options).ok();
        panic::catch_unwind(decode).ok()?.map(|(state, _checksum)| state)
    })
}

/// In version 4 a path may repeat all of the one before, so a small index can decode to gigabytes.
fn most_paths_len(index: &[u8]) -> Option<usize> {
    const LEAST_ENTRY_LEN: usize = 64;
    let (version, entries) = (word(index, 4)?, word(index, 8)?);
    let spelled_out = index.len().checked_sub(entries * LEAST_ENTRY_LEN)?;
    Some(if version < 4 { spelled_out } else { spelled_out * entries })
}

fn is_intact(index: &[u8], hash: Kind) -> bool {
    let (body, claimed) = index.split_at(index.len().saturating_sub(hash.len_in_bytes()));
    let mut hasher = gix_hash::hasher(hash);
    hasher.update(body);
    // With `index.skipHash`, Git writes zeros.
    claimed == hash.null().as_bytes()
        || hasher.try_finalize().is_ok_and(|actual| actual.as_bytes() == claimed)
}

/// Two extensions cache the tree of folders, and gix-index recurses into them however deep they go.
/// Under another name it skips them. In a folder's name, no plausible length follows these letters.
fn hide_caches(index: &mut [u8]) {
    for signature in [b"TREE", b"UNTR"] {
        let mut from = 0;
        while let Some(found) = memmem::find(&index[from..], signature) {
            from += found + signature.len();
            if word(index, from).is_some_and(|len| (1..index.len() - from).contains(&len)) {
                index[from - 1] = b'_';
            }
        }
    }
}

fn word(index: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_be_bytes(*index.get(at..)?.first_chunk()?) as usize)
}
