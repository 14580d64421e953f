//! Git's loose objects. One that has its name is whole and on disk, so it is never written twice.

use std::{
    collections::HashSet,
    io::{self, BufReader, Read, Write},
    os::fd::AsFd,
    thread,
};

use flate2::{Compression, bufread::ZlibDecoder, write::ZlibEncoder};
use gix_hash::ObjectId;
use gix_object::{Kind, compute_hash, decode, encode};
use parking_lot::Mutex;
use rustix::fs;
use sablon_protocol::{OrInternal, Result};

use super::{MAX_FILE_BYTES, damaged, repository::Repository, unwritable};
use crate::{folder::Folder, unpack::target::reach};

pub(super) const HASH: gix_hash::Kind = gix_hash::Kind::Sha1;

/// So few are synced one by one, so as not to wait for all that the sandbox has been writing.
const MAX_SYNCED_APART: usize = 64;

pub(super) fn hash(kind: Kind, content: &[u8]) -> Result<ObjectId> {
    compute_hash(HASH, kind, content).or_internal("hashing a file")
}

fn path_of(id: ObjectId) -> String {
    let hex = id.to_string();
    format!("{}/{}", &hex[..2], &hex[2..])
}

pub(super) struct Objects(pub Folder);

impl Objects {
    pub(super) fn has(&self, id: ObjectId) -> bool {
        self.0.has(&path_of(id))
    }

    pub(super) fn read(&self, kind: Kind, id: ObjectId) -> Result<Vec<u8>> {
        let read = || {
            let (file, _) = self.0.open_file(path_of(id).as_bytes()).ok()?;
            let mut object = Vec::new();
            let inflated = ZlibDecoder::new(BufReader::new(file));
            inflated.take(4 * MAX_FILE_BYTES).read_to_end(&mut object).ok()?;
            let (_, _, header_len) = decode::loose_header(&object).ok()?;
            object.drain(..header_len);
            (compute_hash(HASH, kind, &object).ok()? == id).then_some(object)
        };
        read().ok_or_else(damaged)
    }
}

/// New objects, which leave nothing behind unless they are all kept.
pub(super) struct Batch<'a> {
    repository: &'a Repository,
    drafted: Mutex<HashSet<ObjectId>>,
}

impl<'a> Batch<'a> {
    pub(super) fn new(repository: &'a Repository) -> Self {
        Self { repository, drafted: Mutex::default() }
    }

    pub(super) fn add(&self, kind: Kind, content: &[u8]) -> Result<ObjectId> {
        let id = hash(kind, content)?;
        if self.repository.objects.has(id) || !self.drafted.lock().insert(id) {
            return Ok(id);
        }
        let write = || {
            let mut object =
                ZlibEncoder::new(self.repository.draft(&id.to_string())?, Compression::fast());
            object.write_all(&encode::loose_header(kind, content.len() as u64))?;
            object.write_all(content)?;
            object.finish()
        };
        write().map(|_| id).map_err(unwritable)
    }

    pub(super) fn keep(self) -> io::Result<()> {
        let Repository { drafts, objects, .. } = self.repository;
        let names = Vec::from_iter(self.drafted.into_inner().iter().map(ObjectId::to_string));
        if names.len() > MAX_SYNCED_APART {
            fs::syncfs(drafts)?;
        } else {
            // Together, so that they share the file system's commits.
            thread::scope(|threads| {
                let sync = |name: &String| drafts.open_file(name.as_bytes())?.0.sync_all();
                let spawn = |name| thread::Builder::new().spawn_scoped(threads, move || sync(name));
                let syncs = names.iter().map(spawn).collect::<io::Result<Vec<_>>>()?;
                syncs.into_iter().try_for_each(|it| it.join().expect("a sync does not panic"))
            })?;
        }
        names.iter().try_for_each(|name| {
            let (fan, rest) = name.split_at(2);
            Ok(fs::renameat(drafts, name, reach(objects.0.as_fd(), fan.as_bytes())?, rest)?)
        })
    }
}
