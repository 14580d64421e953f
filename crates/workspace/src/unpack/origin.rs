//! Whether Sablon wrote a zip, and whether it is still as it was written.

use crc32fast::Hasher;
use rayon::prelude::*;

use super::window::{WINDOW, Window, Zip};
use crate::{
    format::{manifest, seal},
    work::{Meter, end_to_end},
};

/// Either end is enough to tell, since no one accident takes both.
pub(super) fn is_ours(zip: Zip) -> bool {
    match Window::new(zip).header(0) {
        Some(first) if first.attributes.is_some() => true,
        // Another program's zip can end with a seal, if it is cut short after an archive that it holds.
        Some(first) if first.name != manifest::NAME.as_bytes() => false,
        _ => seal::is_one(&tail(zip)),
    }
}

/// An archive begins with its manifest, and a download of the code has none.
pub(super) fn is_our_code(zip: Zip) -> bool {
    let first = Window::new(zip).header(0);
    first.is_some_and(|it| it.attributes.is_some() && it.name != manifest::NAME.as_bytes())
}

pub(super) fn is_seal_intact(zip: Zip, meter: &Meter) -> bool {
    let tail = tail(zip);
    seal::is_one(&tail)
        && checksum(zip, zip.len - seal::LEN as u64, meter)
            .is_some_and(|crc| seal::of(crc).as_bytes() == tail)
}

fn tail(zip: Zip) -> Vec<u8> {
    let start = zip.len.saturating_sub(seal::LEN as u64);
    Window::new(zip).get(start, seal::LEN).unwrap_or_default().to_vec()
}

fn checksum(zip: Zip, len: u64, meter: &Meter) -> Option<u32> {
    const PART: u64 = 16 * WINDOW as u64;
    let parts = (0..len.div_ceil(PART)).into_par_iter().map(|part| {
        let (start, end) = (part * PART, len.min((part + 1) * PART));
        let (mut window, mut crc) = (Window::new(zip), Hasher::new());
        for offset in (start..end).step_by(WINDOW) {
            crc.update(window.get(offset, WINDOW.min((end - offset) as usize))?);
        }
        meter.advance(end - start);
        Some(crc)
    });
    parts.collect::<Option<_>>().map(end_to_end)
}
