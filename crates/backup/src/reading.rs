//! Going through a backup, which is known to be whole only at its very end.

use std::{
    cell::Cell,
    io::{self, BufReader, Read},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use tar::{Archive, EntryType};

use crate::{
    Heading, Summary,
    format::{FORMAT, Item},
};

const MAX_JSON_BYTES: u64 = 64 << 20;
const DAMAGED: &str = "the backup is damaged or cut short";

pub(crate) type Entry<'a, 'b> = tar::Entry<'a, Box<dyn Read + 'b>>;

/// Reads a backup to its end, and writes nothing.
pub fn check(backup: impl Read) -> Result<(Heading, Summary)> {
    read(backup, |_, _, _| Ok(()))
}

/// `take` is given each entry between the heading and the summary.
pub(crate) fn read(
    backup: impl Read,
    mut take: impl FnMut(&Heading, Item, &mut Entry) -> Result<()>,
) -> Result<(Heading, Summary)> {
    let has_failed = Cell::new(false);
    let frames = Watched { inner: zstd::Decoder::new(backup)?, has_failed: &has_failed };
    let mut tar =
        Archive::new(Box::new(BufReader::with_capacity(1 << 20, frames)) as Box<dyn Read>);
    let mut entries = tar.entries()?;
    let heading = read_heading(entries.next())?;

    let (mut summary, mut has_database) = (None, false);
    for entry in entries {
        let mut entry = entry.context(DAMAGED)?;
        match name_of(&entry).filter(|_| summary.is_none()).context(DAMAGED)? {
            Item::Summary => summary = Some(json(&mut entry)?),
            item => {
                has_database |= item == Item::Database;
                let taken = take(&heading, item, &mut entry);
                // Or else it is the disk that is being written to.
                if has_failed.get() { taken.context(DAMAGED) } else { taken }?;
            }
        }
    }
    // The checksum comes last.
    io::copy(&mut tar.into_inner(), &mut io::sink()).context(DAMAGED)?;
    Ok((heading, summary.filter(|_| has_database).context(DAMAGED)?))
}

pub(crate) fn json<T: DeserializeOwned>(entry: &mut Entry) -> Result<T> {
    serde_json::from_reader(entry.take(MAX_JSON_BYTES)).context(DAMAGED)
}

fn read_heading(first: Option<io::Result<Entry>>) -> Result<Heading> {
    let foreign = || anyhow!("this is not a backup of Sablon's, or it is damaged or cut short");
    let mut entry = first.and_then(Result::ok).ok_or_else(foreign)?;
    ensure!(name_of(&entry) == Some(Item::Heading), foreign());
    let heading: serde_json::Value = json(&mut entry)?;
    if let Some(format) = heading["format"].as_u64().filter(|format| *format > u64::from(FORMAT)) {
        bail!("the backup has format {format}, and this Sablon reads up to {FORMAT}: upgrade it");
    }
    serde_json::from_value(heading).context(DAMAGED)
}

fn name_of(entry: &Entry) -> Option<Item> {
    let is_file = matches!(entry.header().entry_type(), EntryType::Regular | EntryType::GNUSparse);
    Item::parse(str::from_utf8(&entry.path_bytes()).ok()?).filter(|_| is_file)
}

/// Notes that reading has failed, or come to an end.
struct Watched<'a, R> {
    inner: R,
    has_failed: &'a Cell<bool>,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer);
        self.has_failed.set(!matches!(read, Ok(1..)));
        read
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn backup(format: u32, names: &[&str]) -> Vec<u8> {
        let heading = serde_json::json!({
            "format": format, "version": "1", "created_at": "2026-01-01T00:00:00Z", "architecture": "",
        });
        let mut frame = zstd::Encoder::new(Vec::new(), 1).unwrap();
        frame.include_checksum(true).unwrap();
        let mut tar = tar::Builder::new(frame);
        for name in names {
            let json = match *name {
                "sablon-backup.json" => heading.to_string(),
                _ => serde_json::to_string(&Summary::default()).unwrap(),
            };
            let mut header = tar::Header::new_gnu();
            header.set_size(json.len() as u64);
            tar.append_data(&mut header, name, json.as_bytes()).unwrap();
        }
        tar.into_inner().unwrap().finish().unwrap()
    }

    const WHOLE: [&str; 3] = ["sablon-backup.json", "server/sablon.db", "summary.json"];

    #[test]
    fn no_cut_and_no_changed_byte_alters_what_is_accepted() {
        let whole = backup(FORMAT, &WHOLE);
        check(&whole[..]).unwrap();
        let contents = zstd::decode_all(&whole[..]).unwrap();
        for at in 0..whole.len() {
            assert!(check(&whole[..at]).is_err(), "cut at {at}");
            let mut changed = whole.clone();
            changed[at] ^= 0x10;
            // A few bits of a frame have no bearing on its contents.
            let is_harmless = || zstd::decode_all(&changed[..]).unwrap() == contents;
            assert!(check(&changed[..]).is_err() || is_harmless(), "changed at {at}");
        }
    }

    #[test]
    fn a_later_format_and_a_sound_frame_that_lacks_a_part_are_refused() {
        let refusal = |format, names| check(&backup(format, names)[..]).unwrap_err().to_string();
        assert!(refusal(FORMAT + 1, &WHOLE).contains("upgrade"));
        assert!(refusal(FORMAT, &WHOLE[1..]).contains("not a backup"));
        assert_eq!(refusal(FORMAT, &WHOLE[..2]), DAMAGED);
        assert_eq!(refusal(FORMAT, &[WHOLE[0], WHOLE[2]]), DAMAGED);
    }
}
