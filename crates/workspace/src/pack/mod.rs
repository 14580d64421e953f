//! Writes an archive, or a zip of the code.
//!
//! One thread walks the tree and cuts it into jobs of about a megabyte, a pool reads and compresses
//! them, and the caller's thread writes the results in order. The walk waits when it is a few jobs
//! ahead, which is what bounds the memory.

mod deflate;
mod jobs;
mod source;
mod writer;

use std::{
    io::Write,
    os::fd::{AsFd, BorrowedFd},
    sync::mpsc,
    thread,
};

use jiff::Timestamp;
use rustix::fs::FileType;
use sablon_protocol::{
    OrInternal, Result,
    archive::{Contents, Progress},
};

use self::{
    jobs::{Jobs, Visit},
    writer::Writer,
};
use crate::{
    WORKSPACE,
    folder::Folder,
    format::{Attributes, Entry, manifest},
    select::{Selection, each_to_import, each_to_ship},
    work::{Meter, pool},
};

/// What the writer is given, in the order of the archive.
enum Piece {
    /// Small entries, each with its content as it is to be written.
    Whole(Vec<(Entry, Vec<u8>)>),
    /// Opens a large file, whose content follows.
    Begin(Entry),
    Chunk {
        packed: Vec<u8>,
        crc: crc32fast::Hasher,
        size: u64,
    },
    Hole {
        runs: u64,
    },
    End,
}

/// Writes a zip of a volume's files to `out`, leaving out what an install makes again unless it
/// overlaps a path in `keep`. Progress is in bytes of those files.
///
/// Files may change meanwhile: each is read as far as the size it had when it was opened.
pub fn pack(
    volume: BorrowedFd,
    keep: &[String],
    out: impl Write + Send,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Contents> {
    let selection = Selection::survey(volume, keep)?;
    let meter = Meter::start(selection.bytes, progress);
    let mut writer = Writer::new(out);
    writer.write(manifest_piece(&selection)?)?;
    let before_files = writer.written();

    write_files(volume, |visit| selection.each(visit), &mut writer, &meter)?;
    let written = writer.written();
    writer.finish()?;
    meter.finish();
    let (entries, bytes) =
        (written.entries - before_files.entries, written.bytes - before_files.bytes);
    Ok(selection.manifest.into_contents(entries, bytes))
}

/// Writes a zip of the code alone, with entries relative to the workspace and no manifest.
pub fn pack_code(
    volume: BorrowedFd,
    keep: &[String],
    out: impl Write + Send,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<()> {
    // The first look refuses what cannot be zipped, before a byte is written.
    let mut bytes = 0_u64;
    each_to_ship(volume, keep, |_, stat| {
        bytes = bytes.saturating_add(stat.st_size as u64);
        Ok(())
    })?;
    let top = Folder::open(volume, WORKSPACE.as_bytes()).or_internal("opening the workspace")?;
    let (mut writer, meter) = (Writer::new(out).for_the_user(), Meter::start(bytes, progress));
    write_files(top.as_fd(), |visit| each_to_ship(volume, keep, visit), &mut writer, &meter)?;
    writer.finish()
}

/// As [`pack_code`], of a folder that is to be imported. It comes with its `.git` and `.env`.
pub fn pack_folder(folder: BorrowedFd, out: impl Write + Send) -> Result<()> {
    let (mut writer, meter) = (Writer::new(out).for_the_user(), Meter::start(0, &|_| {}));
    write_files(folder, |visit| each_to_import(folder, visit), &mut writer, &meter)?;
    writer.finish()
}

/// `each` gives paths from `top`, which are the names in the zip too.
fn write_files(
    top: BorrowedFd,
    each: impl FnOnce(Visit) -> Result<()> + Send,
    writer: &mut Writer<impl Write>,
    meter: &Meter,
) -> Result<()> {
    let pool = pool()?;
    let (queue, results) = mpsc::sync_channel(2 * pool.current_num_threads() + 2);
    thread::scope(|threads| {
        let walk = || pool.in_place_scope_fifo(|pool| Jobs::new(top, pool, queue).cut(each));
        let walker = thread::Builder::new().spawn_scoped(threads, walk);
        let walker = walker.or_internal("starting the archive's walk")?;
        for result in results {
            let before = writer.written().bytes;
            writer.write(result.recv().or_internal("compressing")??)?;
            meter.advance(writer.written().bytes - before);
        }
        walker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn manifest_piece(selection: &Selection) -> Result<Piece> {
    let json = serde_json::to_vec_pretty(&selection.manifest).or_internal("writing a manifest")?;
    let attributes =
        Attributes::of_user(FileType::RegularFile, 0o644, Timestamp::now().as_second());
    let entry = Entry::empty(manifest::NAME.as_bytes(), attributes);
    Ok(Piece::Whole(vec![deflate::whole(entry, json)]))
}
