//! Compression. What sirocco deflates here, zlib-rs inflates in `verify`, so no archive rests on
//! one library's word.

use std::cell::RefCell;

use sablon_protocol::{Error, Result};
use sirocco::{
    Format,
    deflate::{Encoder, Flush, Level, compress_bound},
};

use super::Piece;
use crate::format::{DEFLATED, Entry, Sums};

/// The fastest levels that stay within a tenth of the size of `zip -r`. The more content there is
/// to look back on, the more a longer search finds.
const SHORT_LEVEL: Level = Level::new(2);
const LONG_LEVEL: Level = Level::new(4);
const LONG_FROM: usize = 32 << 10;

/// An empty last block, which ends a stream made of chunks.
pub(super) const END_OF_STREAM: &[u8] = b"\x03\x00";

thread_local! {
    static SHORT: RefCell<Encoder> = RefCell::new(Encoder::new(Format::Deflate, SHORT_LEVEL));
    static LONG: RefCell<Encoder> = RefCell::new(Encoder::new(Format::Deflate, LONG_LEVEL));
}

/// Completes an entry, and gives its content as it is to be written.
pub(super) fn whole(mut entry: Entry, mut content: Vec<u8>) -> (Entry, Vec<u8>) {
    let (crc, size) = (crc32fast::hash(&content), content.len() as u64);
    // Some programs read a symlink's target only if it is stored.
    if entry.attributes.kind().is_file()
        && looks_compressible(&content)
        && let Some(packed) = compress(&content, Flush::Finish)
        && packed.len() < content.len()
    {
        (entry.method, content) = (DEFLATED, packed);
    }
    entry.sums = Sums { crc, packed: content.len() as u64, size };
    (entry, content)
}

/// Blocks that depend on no others and end on a byte, so that chunks can be put end to end.
pub(super) fn chunk(content: &[u8]) -> Result<Piece> {
    let packed = if looks_compressible(content) {
        compress(content, Flush::Sync)
    } else {
        run(&mut Encoder::new(Format::Deflate, Level::new(0)), content, Flush::Sync)
    };
    let packed = packed.ok_or_else(|| Error::internal("a chunk grew more than Deflate allows"))?;
    let mut crc = crc32fast::Hasher::new();
    crc.update(content);
    Ok(Piece::Chunk { packed, crc, size: content.len() as u64 })
}

/// Tries a few samples, so that no time goes on pictures, videos and archives.
fn looks_compressible(content: &[u8]) -> bool {
    const SAMPLES: usize = 8;
    const SHARE: usize = 64;
    if content.len() < LONG_FROM {
        return true;
    }
    let parts = content.chunks_exact(content.len() / SAMPLES);
    let sample = parts.map(|part| &part[..part.len() / SHARE]).collect::<Vec<_>>().concat();
    let worthwhile = sample.len() - sample.len() / 50;
    compress(&sample, Flush::Finish).is_some_and(|packed| packed.len() < worthwhile)
}

fn compress(content: &[u8], flush: Flush) -> Option<Vec<u8>> {
    let encoder = if content.len() < LONG_FROM { &SHORT } else { &LONG };
    encoder.with_borrow_mut(|encoder| run(encoder, content, flush))
}

fn run(encoder: &mut Encoder, content: &[u8], flush: Flush) -> Option<Vec<u8>> {
    const FLUSH_LEN: usize = 16;
    let mut packed = vec![0; compress_bound(Format::Deflate, content.len()) + FLUSH_LEN];
    encoder.reset();
    let progress = encoder.compress(content, &mut packed, flush);
    let len = (!progress.full).then_some(progress.output.len())?;
    packed.truncate(len);
    Some(packed)
}
