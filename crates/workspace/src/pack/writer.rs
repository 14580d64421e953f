//! Lays pieces end to end as a zip, without ever going back.

use std::io::{self, BufWriter, Write};

use crc32fast::Hasher;
use flate2::{Compression, bufread::DeflateDecoder, write::DeflateEncoder};
use sablon_protocol::Result;

use super::{Piece, deflate::END_OF_STREAM};
use crate::{
    errors::{too_large, unwritable},
    format::{Entry, end_records, seal, zeros},
};

/// Only names made to be long and incompressible come near this.
const MAX_DIRECTORY_MEMORY: usize = 96 << 20;

#[derive(Clone, Copy, Default)]
pub(super) struct Written {
    pub entries: u64,
    /// Of regular files, before compression.
    pub bytes: u64,
}

pub(super) struct Writer<W: Write> {
    out: BufWriter<Checksummed<W>>,
    /// Kept compressed until the end: for a million files it would be over 100 MB.
    directory: BufWriter<DeflateEncoder<Vec<u8>>>,
    large_file: Option<Begun>,
    written: Written,
    record: Vec<u8>,
    is_for_the_user: bool,
}

/// An entry whose header is written.
struct Begun {
    entry: Entry,
    offset: u64,
    crc: Hasher,
}

impl<W: Write> Writer<W> {
    pub(super) fn new(out: W) -> Self {
        let out = Checksummed { out, crc: Hasher::new(), len: 0 };
        Self {
            out: BufWriter::with_capacity(256 << 10, out),
            directory: BufWriter::new(DeflateEncoder::new(Vec::new(), Compression::fast())),
            large_file: None,
            written: Written::default(),
            record: Vec::new(),
            is_for_the_user: false,
        }
    }

    /// For files that go elsewhere, where their owners and attributes would mean nothing.
    pub(super) fn for_the_user(self) -> Self {
        Self { is_for_the_user: true, ..self }
    }

    pub(super) fn written(&self) -> Written {
        self.written
    }

    pub(super) fn write(&mut self, mut piece: Piece) -> Result<()> {
        match &mut piece {
            _ if !self.is_for_the_user => {}
            Piece::Whole(all) => all.iter_mut().for_each(|it| it.0.attributes.give_to_user()),
            Piece::Begin(entry) => entry.attributes.give_to_user(),
            _ => {}
        }
        let large_file = self.large_file.take();
        self.large_file = self.lay(piece, large_file).map_err(unwritable)?;
        if self.directory.get_ref().get_ref().len() > MAX_DIRECTORY_MEMORY {
            return Err(too_large("there are too many, with too long names. Remove some"));
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<()> {
        self.write_directory().map_err(unwritable)
    }

    fn offset(&self) -> u64 {
        self.out.get_ref().len + self.out.buffer().len() as u64
    }

    /// Gives back the large file that is still open afterwards.
    fn lay(&mut self, piece: Piece, large_file: Option<Begun>) -> io::Result<Option<Begun>> {
        match (piece, large_file) {
            (Piece::Whole(entries), None) => self.write_whole(&entries).map(|()| None),
            (Piece::Begin(entry), None) => {
                Ok(Some(Begun { offset: self.begin(&entry)?, entry, crc: Hasher::new() }))
            }
            (Piece::Chunk { packed, crc, size }, Some(mut file)) => {
                file.crc.combine(&crc);
                self.append(&mut file, &packed, size)?;
                Ok(Some(file))
            }
            (Piece::Hole { runs }, Some(mut file)) => {
                for _ in 0..runs {
                    zeros::add_run(&mut file.crc);
                    self.append(&mut file, &zeros::RUN, zeros::RUN_SIZE)?;
                }
                Ok(Some(file))
            }
            (Piece::End, Some(mut file)) => {
                self.append(&mut file, END_OF_STREAM, 0)?;
                file.entry.sums.crc = file.crc.finalize();
                self.end(&file.entry, file.offset).map(|()| None)
            }
            _ => Err(io::Error::other("its pieces came out of order")),
        }
    }

    fn write_whole(&mut self, entries: &[(Entry, Vec<u8>)]) -> io::Result<()> {
        for (entry, content) in entries {
            let offset = self.begin(entry)?;
            self.out.write_all(content)?;
            self.end(entry, offset)?;
            if entry.attributes.kind().is_file() {
                self.written.bytes += entry.sums.size;
            }
        }
        Ok(())
    }

    fn begin(&mut self, entry: &Entry) -> io::Result<u64> {
        let offset = self.offset();
        self.record.clear();
        entry.put_local_header(&mut self.record, offset);
        self.out.write_all(&self.record)?;
        Ok(offset)
    }

    fn append(&mut self, file: &mut Begun, packed: &[u8], size: u64) -> io::Result<()> {
        if size > 0 {
            file.entry.cuts.offer(file.entry.sums);
        }
        file.entry.sums.packed += packed.len() as u64;
        file.entry.sums.size += size;
        self.written.bytes += size;
        self.out.write_all(packed)
    }

    fn end(&mut self, entry: &Entry, offset: u64) -> io::Result<()> {
        self.written.entries += 1;
        self.record.clear();
        entry.put_descriptor(&mut self.record);
        self.out.write_all(&self.record)?;
        self.record.clear();
        entry.put_central_record(&mut self.record, offset);
        self.directory.write_all(&self.record)
    }

    fn write_directory(mut self) -> io::Result<()> {
        let start = self.offset();
        let directory = self.directory.into_inner()?.finish()?;
        let len = io::copy(&mut DeflateDecoder::new(&directory[..]), &mut self.out)?;
        self.out.write_all(&end_records(self.written.entries, start, start + len))?;
        let Checksummed { mut out, crc, .. } = self.out.into_inner()?;
        out.write_all(seal::of(crc.finalize()).as_bytes())?;
        out.flush()
    }
}

struct Checksummed<W> {
    out: W,
    crc: Hasher,
    len: u64,
}

impl<W: Write> Write for Checksummed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = self.out.write(bytes)?;
        self.crc.update(&bytes[..len]);
        self.len += len as u64;
        Ok(len)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
