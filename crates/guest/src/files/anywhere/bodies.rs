//! Reads and writes whole files.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    os::unix::fs::{MetadataExt, fchown},
    path::PathBuf,
};

use rustix::fs::{XattrFlags, fsetxattr};
use sablon_protocol::{
    Id, Result,
    anywhere::Attributes,
    wire::{Reader, Writer},
};

use super::make_parents;
use crate::{
    errors::Explain,
    files::{
        CHUNK, paths,
        read::open_regular,
        write::{existing, passing_name, receive},
    },
    requests::reply,
    threads::on_thread,
    users::User,
};

/// Up to its end and not its size, which in `/proc` is zero.
pub(super) async fn read(path: PathBuf, action: String, writer: &mut Writer) -> Result<()> {
    let read_chunk = |file: File| {
        let mut chunk = Vec::with_capacity(CHUNK);
        (&file).take(CHUNK as u64).read_to_end(&mut chunk).map(|_| (file, chunk))
    };
    let (mut file, mut chunk) =
        on_thread(move || open_regular(&path).and_then(read_chunk).cannot(action)).await?;
    reply(writer, ()).await?;
    while chunk.len() == CHUNK {
        let next = on_thread(move || read_chunk(file).cannot("read the file"));
        let (next, sent) = tokio::join!(next, writer.data(&chunk));
        (file, chunk) = sent.cannot("send the file").and(next)?;
    }
    writer.data(&chunk).await.and(writer.end_body().await).cannot("send the file")
}

pub(super) async fn write(
    path: PathBuf,
    user: User,
    attributes: Attributes,
    action: &str,
    reader: &mut Reader,
    writer: &mut Writer,
) -> Result<()> {
    let mut draft = Draft::begin(paths::followed(&path)?, &user, &attributes).cannot(action)?;
    reply(writer, ()).await?;
    let mut batch = receive(reader).await?;
    loop {
        let (is_last, action) = (batch.len() < CHUNK, action.to_owned());
        let stored = on_thread(move || draft.append(&batch, is_last).cannot(action));
        if is_last {
            return stored.await.map(drop);
        }
        (draft, batch) = tokio::try_join!(stored, receive(reader))?;
    }
}

/// The container's layer has no nameless files. So a new file is written in its place, where
/// watchers expect it, and a replacement beside the old one. Either goes if it is not finished.
struct Draft {
    file: File,
    unfinished: Option<PathBuf>,
    target: PathBuf,
}

impl Draft {
    fn begin(target: PathBuf, user: &User, attributes: &Attributes) -> io::Result<Self> {
        let old = existing(&target)?;
        make_parents(&target, user)?;
        let create = |name: PathBuf| File::create_new(&name).map(|file| (file, Some(name)));
        let (file, unfinished) = match create(target.clone()) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                create(passing_name(&target, Id::random()))
            }
            outcome => outcome,
        }?;
        let draft = Self { file, unfinished, target };
        let (owner, group) = old.as_ref().map_or(user.ids, |old| (old.uid(), old.gid()));
        fchown(&draft.file, Some(owner), Some(group))?;
        old.map(|old| draft.file.set_permissions(old.permissions())).transpose()?;
        for (name, value) in attributes {
            fsetxattr(&draft.file, name, value.as_bytes(), XattrFlags::empty())?;
        }
        Ok(draft)
    }

    fn append(mut self, bytes: &[u8], is_last: bool) -> io::Result<Self> {
        self.file.write_all(bytes)?;
        if is_last {
            let beside = self.unfinished.as_ref().filter(|name| **name != self.target);
            beside.map(|name| fs::rename(name, &self.target)).transpose()?;
            self.unfinished = None;
        }
        Ok(self)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        // Another request may have put its own file there since.
        let is_ours = |name: &PathBuf| {
            let inode = |found: io::Result<fs::Metadata>| found.ok().map(|it| it.ino());
            inode(name.symlink_metadata()) == inode(self.file.metadata())
        };
        let _ = self.unfinished.as_ref().filter(|name| is_ours(name)).map(fs::remove_file);
    }
}
