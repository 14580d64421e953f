//! Turns a layer's blob into a plain tar, on a thread of its own, checking both digests.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;
use sablon_protocol::{Code, Result};
use tokio::sync::mpsc;
use tokio_util::io::SyncIoBridge;

use crate::{Blob, digest::Hashed, manifest::Layer, unusable};

pub(crate) const CHUNK: usize = 256 << 10;

pub(crate) enum Part {
    Chunk(Vec<u8>),
    /// The chunks were the whole layer, and the right one.
    Verified,
}

pub(crate) fn decompress(layer: Layer, blob: Blob) -> mpsc::Receiver<Result<Part>> {
    let (parts, receiver) = mpsc::channel(4);
    let blob = SyncIoBridge::new(blob);
    tokio::task::spawn_blocking(move || {
        let emit = |chunk| {
            let abandoned = |_| Code::Interrupted.because("Nobody waits for the layer.");
            parts.blocking_send(Ok(Part::Chunk(chunk))).map_err(abandoned)
        };
        let outcome = read_checked(&layer, blob, emit);
        let _ = parts.blocking_send(outcome.map(|()| Part::Verified));
    });
    receiver
}

fn read_checked(
    layer: &Layer,
    blob: impl Read,
    emit: impl Fn(Vec<u8>) -> Result<()>,
) -> Result<()> {
    let unreadable =
        |error| unusable(format_args!("its layer {} cannot be read ({error})", layer.blob.digest));
    let mut blob = BufReader::with_capacity(CHUNK, Hashed::new(blob.take(layer.blob.size)));
    let mut tar = Hashed::new(decoder(&mut blob).map_err(unreadable)?);
    loop {
        let mut chunk = Vec::with_capacity(CHUNK);
        if tar.by_ref().take(CHUNK as u64).read_to_end(&mut chunk).map_err(unreadable)? == 0 {
            break;
        }
        emit(chunk)?;
    }
    let tar_is_right = tar.check(&layer.diff_id);
    blob.into_inner().check(&layer.blob.digest).and(tar_is_right)
}

/// Goes by the first bytes, since tools do not agree on media types.
fn decoder<'a>(mut blob: impl BufRead + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut magic = Vec::new();
    blob.by_ref().take(4).read_to_end(&mut magic)?;
    let whole = io::Cursor::new(magic.clone()).chain(blob);
    Ok(match magic[..] {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(whole)),
        [0x28, 0xb5, 0x2f, 0xfd] => Box::new(zstd::Decoder::with_buffer(whole)?),
        _ => Box::new(whole),
    })
}
