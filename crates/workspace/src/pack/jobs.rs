//! Cuts a tree into jobs: batches of small files, and chunks of large ones.

use std::{
    fs::File,
    mem,
    os::fd::BorrowedFd,
    sync::{
        Arc,
        mpsc::{self, Receiver, SyncSender},
    },
};

use rayon::ScopeFifo;
use rustix::{
    fs::{SeekFrom, Stat},
    io::Errno,
};
use sablon_protocol::{Code, Result};

use super::{
    Piece, deflate,
    source::{Source, read_up_to},
};
use crate::{errors::unreadable, folder::kind_of, format::zeros};

/// The size of a chunk, and so of the largest file that is compressed whole.
const JOB_SIZE: u64 = 1 << 20;

/// What a file costs beside its bytes, in the same unit.
const FILE_WEIGHT: u64 = 4 << 10;

pub(super) type Visit<'a> = &'a mut dyn FnMut(&[u8], &Stat) -> Result<()>;
pub(super) type Queue = SyncSender<Receiver<Result<Piece>>>;

pub(super) struct Jobs<'pool, 'a> {
    volume: BorrowedFd<'a>,
    pool: &'pool ScopeFifo<'a>,
    queue: Queue,
    batch: Vec<(Vec<u8>, Stat)>,
    batch_weight: u64,
}

impl<'pool, 'a> Jobs<'pool, 'a> {
    pub(super) fn new(volume: BorrowedFd<'a>, pool: &'pool ScopeFifo<'a>, queue: Queue) -> Self {
        Self { volume, pool, queue, batch: Vec::new(), batch_weight: 0 }
    }

    pub(super) fn cut(mut self, each: impl FnOnce(Visit) -> Result<()>) -> Result<()> {
        each(&mut |path, stat| {
            let size = if kind_of(stat).is_file() { stat.st_size as u64 } else { 0 };
            if size > JOB_SIZE {
                self.start_batch()?;
                return self.cut_large_file(path);
            }
            self.batch.push((path.to_vec(), *stat));
            self.batch_weight += size + path.len() as u64 + FILE_WEIGHT;
            if self.batch_weight >= JOB_SIZE { self.start_batch() } else { Ok(()) }
        })?;
        self.start_batch()
    }

    fn start_batch(&mut self) -> Result<()> {
        let (batch, mut source) = (mem::take(&mut self.batch), Source::new(self.volume));
        if mem::take(&mut self.batch_weight) == 0 {
            return Ok(());
        }
        self.start(move || {
            let files = batch.iter().filter_map(|(path, stat)| source.read(path, stat).transpose());
            let packed = files.map(|file| file.map(|(entry, bytes)| deflate::whole(entry, bytes)));
            packed.collect::<Result<_>>().map(Piece::Whole)
        })
    }

    fn cut_large_file(&mut self, path: &[u8]) -> Result<()> {
        let Some((entry, file, size)) = Source::new(self.volume).open(path)? else {
            return Ok(());
        };
        let sparse = entry.attributes.sparse;
        self.pass(Piece::Begin(entry.streamed(size)))?;

        let shared = Arc::new((file, path.to_vec()));
        let mut offset = 0;
        while offset < size {
            let runs = if sparse { hole_at(&shared.0, offset, size) / zeros::RUN_SIZE } else { 0 };
            if runs > 0 {
                self.pass(Piece::Hole { runs })?;
                offset += runs * zeros::RUN_SIZE;
                continue;
            }
            let (shared, len) = (Arc::clone(&shared), JOB_SIZE.min(size - offset));
            self.start(move || {
                let (file, path) = &*shared;
                let bytes = read_up_to(file, offset, len).map_err(|it| unreadable(path, &it))?;
                deflate::chunk(&bytes)
            })?;
            offset += len;
        }
        self.pass(Piece::End)
    }

    fn start(&self, job: impl FnOnce() -> Result<Piece> + Send + 'a) -> Result<()> {
        let place = self.take_place()?;
        // Nobody waits for the result once the writer has failed.
        self.pool.spawn_fifo(move |_| drop(place.send(job())));
        Ok(())
    }

    /// Queues a piece that takes no work.
    fn pass(&self, piece: Piece) -> Result<()> {
        drop(self.take_place()?.send(Ok(piece)));
        Ok(())
    }

    fn take_place(&self) -> Result<SyncSender<Result<Piece>>> {
        let (place, result) = mpsc::sync_channel(1);
        self.queue.send(result).map_err(|_| Code::Interrupted.because("The writer stopped."))?;
        Ok(place)
    }
}

/// The length of the hole at `offset`, which is 0 where there is data.
fn hole_at(file: &File, offset: u64, size: u64) -> u64 {
    match rustix::fs::seek(file, SeekFrom::Data(offset)) {
        Ok(data) => data.min(size) - offset,
        Err(Errno::NXIO) => size - offset,
        Err(_) => 0,
    }
}
