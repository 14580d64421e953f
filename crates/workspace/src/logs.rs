//! Reads a service's log from one of our own archives, with nothing unpacked.

use std::{collections::BTreeMap, fs::File, io::Read};

use flate2::read::DeflateDecoder;
use rawzip::{CompressionMethod, MAX_CENTRAL_DIRECTORY_RECORD_SIZE, ZipArchive};
use sablon_protocol::{
    Slug,
    logs::{SEGMENT_BYTES, locate, segment_index},
    machine::LogRange,
};

/// What one segment holds from `offset` on, or else from the next byte that is still kept.
pub fn read_log(
    zip: File,
    service: &Slug,
    offset: u64,
) -> Result<(LogRange, Vec<u8>), rawzip::Error> {
    let (folder, mut buffer) =
        (format!("logs/{service}/"), vec![0; MAX_CENTRAL_DIRECTORY_RECORD_SIZE]);
    let zip = ZipArchive::from_file(zip, &mut buffer)?;
    let (mut entries, mut segments) = (zip.entries(&mut buffer), BTreeMap::new());
    while let Some(entry) = entries.next_entry()? {
        let path = entry.file_path();
        let name =
            path.as_ref().strip_prefix(folder.as_bytes()).and_then(|it| str::from_utf8(it).ok());
        let is_deflated = entry.compression_method() == CompressionMethod::DEFLATE;
        let segment = (entry.uncompressed_size_hint(), entry.wayfinder(), is_deflated);
        segments.extend(name.and_then(segment_index).map(|index| (index, segment)));
    }

    let (range, index) = locate(segments.iter().map(|(index, it)| (*index, it.0)), offset);
    let Some((_, place, is_deflated)) = index.map(|index| segments[&index]) else {
        return Ok((range, Vec::new()));
    };
    let entry = zip.get_entry(place)?;
    let content: &mut dyn Read =
        if is_deflated { &mut DeflateDecoder::new(entry.reader()) } else { &mut entry.reader() };
    let skipped = range.start % SEGMENT_BYTES;
    let mut text = vec![0; (skipped + range.end - range.start) as usize];
    content.read_exact(&mut text)?;
    Ok((range, text.split_off(skipped as usize)))
}
