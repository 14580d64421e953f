//! Writes a service's log, as [`sablon_protocol::logs`] lays it out.

use std::{
    cell::RefCell,
    fmt::Display,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use sablon_protocol::logs::{SEGMENT_BYTES, SEGMENTS_KEPT, segment_index, segment_name};

const LOSS_NOTE: &[u8] = b"\n[sablon] Some output could not be logged. The disk may be full.\n";

/// Never fails: output that cannot be written is dropped, and the log says so once it can.
pub(super) struct Log {
    folder: PathBuf,
    state: RefCell<State>,
}

#[derive(Default)]
struct State {
    /// The newest file and the room left in it, until it is full or a write fails.
    segment: Option<(File, u64)>,
    mid_line: bool,
    lost_output: bool,
}

impl Log {
    pub(super) fn in_folder(folder: PathBuf) -> Self {
        Self { folder, state: RefCell::default() }
    }

    /// A line of ours among the service's.
    pub(super) fn note(&self, note: impl Display) {
        let gap = if self.state.borrow().mid_line { "\n" } else { "" };
        self.write(format!("{gap}[sablon] {note}\n").as_bytes());
    }

    pub(super) fn write(&self, bytes: &[u8]) {
        let Some(last) = bytes.last() else { return };
        let state = &mut *self.state.borrow_mut();
        let preface = if state.lost_output { LOSS_NOTE } else { &[] };
        let written = [preface, bytes].iter().try_for_each(|part| self.append(state, part));
        state.lost_output = written.is_err();
        state.mid_line = *last != b'\n';
    }

    fn append(&self, state: &mut State, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            let (mut file, room) = state.segment.take().map_or_else(|| open(&self.folder), Ok)?;
            let (part, rest) = bytes.split_at(bytes.len().min(room as usize));
            file.write_all(part)?;
            state.segment = Some((file, room - part.len() as u64)).filter(|(_, room)| *room > 0);
            bytes = rest;
        }
        Ok(())
    }
}

/// Finds where the log ends from its files alone, so that offsets carry on across containers.
fn open(folder: &Path) -> io::Result<(File, u64)> {
    fs::create_dir_all(folder)?;
    let names = fs::read_dir(folder)?.flatten().map(|entry| entry.file_name());
    let indexes: Vec<_> = names.filter_map(|name| segment_index(name.to_str()?)).collect();
    let path = |index| folder.join(segment_name(index));

    let newest = indexes.iter().copied().max().unwrap_or(0);
    let (index, length) = match fs::metadata(path(newest)) {
        Ok(file) if file.is_file() && file.len() < SEGMENT_BYTES => (newest, file.len()),
        Ok(_) => (newest + 1, 0),
        Err(_) => (newest, 0),
    };
    let file = File::options().append(true).create(true).open(path(index))?;
    for old in indexes.into_iter().filter(|old| old + SEGMENTS_KEPT <= index) {
        let _ = fs::remove_file(path(old));
    }
    Ok((file, SEGMENT_BYTES - length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_carry_on_from_one_writer_to_the_next_and_old_files_go() {
        let folder = tempfile::tempdir().unwrap();
        let segment = SEGMENT_BYTES as usize;
        let stream: Vec<u8> = (0..5 * segment + 10).map(|offset| (offset % 251) as u8).collect();
        for part in [&stream[..7], &stream[7..segment], &stream[segment..]] {
            Log::in_folder(folder.path().into()).write(part);
        }

        assert_eq!(fs::read_dir(&folder).unwrap().count() as u64, SEGMENTS_KEPT);
        let read = |index| fs::read(folder.path().join(segment_name(index))).unwrap();
        assert!((2..6).flat_map(read).eq(stream[2 * segment..].iter().copied()));
    }

    #[test]
    fn a_loss_is_declared_once_writing_works_again() {
        let parent = tempfile::tempdir().unwrap();
        let folder = parent.path().join("dev");
        fs::write(&folder, "in the way").unwrap();
        let log = Log::in_folder(folder.clone());
        log.write(b"lost");
        fs::remove_file(&folder).unwrap();
        log.write(b"kept");
        log.note("Ended.");

        let expected = [LOSS_NOTE, b"kept\n[sablon] Ended.\n"].concat();
        assert_eq!(fs::read(folder.join("0.log")).unwrap(), expected);
    }
}
