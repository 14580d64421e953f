//! Reports changes under a folder, with one inotify watch for each folder in it.

use std::{
    collections::HashMap,
    ffi::{OsStr, OsString},
    fs, io,
    mem::MaybeUninit,
    os::{fd::OwnedFd, unix::ffi::OsStrExt},
    path::{Path, PathBuf},
};

use rustix::{
    fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags},
    io::Errno,
};
use sablon_protocol::{
    Code, Result,
    api::{Change, ChangeKind},
    wire::Writer,
};
use tokio::io::{Interest, unix::AsyncFd};

use super::{paths, write::is_passing_name};
use crate::{errors::Explain, readiness, requests::reply};

/// Large, busy, and made by tools. They are reported to come and go, but not what is in them.
const UNWATCHED: [&str; 7] =
    [".git", "node_modules", ".venv", "__pycache__", ".cache", ".next", ".turbo"];

const EVENTS: WatchFlags = WatchFlags::CREATE
    .union(WatchFlags::MODIFY)
    .union(WatchFlags::DELETE)
    .union(WatchFlags::MOVE)
    .union(WatchFlags::DELETE_SELF)
    .union(WatchFlags::MOVE_SELF)
    .union(WatchFlags::ONLYDIR)
    .union(WatchFlags::DONT_FOLLOW)
    .union(WatchFlags::EXCL_UNLINK);

/// Returns once the folder itself is removed or moved.
pub(crate) async fn watch(path: &str, writer: &mut Writer) -> Result<()> {
    let root = paths::target(path)?;
    let mut watcher = match Watcher::start(root).await {
        Err(error) if Errno::from_io_error(&error) == Some(Errno::NOSPC) => {
            Err(Code::Exhausted.because(format!("{path:?} holds too many folders to watch.")))
        }
        outcome => outcome.cannot(format_args!("watch {path:?}")),
    }?;
    reply(writer, ()).await?;
    // All that can follow the answer is changes, so a failure just ends them.
    let _ = watcher.report(writer).await;
    Ok(())
}

struct Watcher {
    inotify: AsyncFd<OwnedFd>,
    root: PathBuf,
    folders: HashMap<i32, PathBuf>,
    /// Pairs the two halves of the `rename` with which we last replaced a file.
    replacement: Option<u32>,
}

#[derive(PartialEq)]
struct Event {
    watch: i32,
    flags: ReadFlags,
    cookie: u32,
    name: Option<OsString>,
}

impl Watcher {
    async fn start(root: PathBuf) -> io::Result<Self> {
        let inotify = readiness::register(inotify::init(CreateFlags::CLOEXEC)?)?;
        inotify::add_watch(&inotify, &root, EVENTS)?;
        let mut watcher =
            Self { inotify, root: root.clone(), folders: HashMap::new(), replacement: None };
        watcher.add(root, None).await?;
        Ok(watcher)
    }

    async fn report(&mut self, writer: &mut Writer) -> io::Result<()> {
        loop {
            for event in self.inotify.async_io(Interest::READABLE, read_events).await? {
                if event.flags.contains(ReadFlags::QUEUE_OVERFLOW) {
                    // Folders may have come or gone unseen.
                    *self = Self::start(self.root.clone()).await?;
                    send(writer, ChangeKind::Overflow, &self.root).await?;
                    break;
                }
                let Some(folder) = self.folders.get(&event.watch) else { continue };
                let left = event.flags.intersects(ReadFlags::DELETE_SELF | ReadFlags::MOVE_SELF);
                match &event.name {
                    Some(name) if is_passing_name(name.as_bytes()) => {
                        self.replacement = Some(event.cookie);
                    }
                    Some(name) => self.handle(&event, folder.join(name), writer).await?,
                    None if left && *folder == self.root => {
                        return send(writer, ChangeKind::Removed, &self.root).await;
                    }
                    None if event.flags.contains(ReadFlags::IGNORED) => {
                        self.folders.remove(&event.watch);
                    }
                    None => {}
                }
            }
        }
    }

    async fn handle(
        &mut self,
        event: &Event,
        path: PathBuf,
        writer: &mut Writer,
    ) -> io::Result<()> {
        let has = |flags| event.flags.intersects(flags);
        let replaced = has(ReadFlags::MOVED_TO) && self.replacement == Some(event.cookie);
        if replaced || has(ReadFlags::MODIFY) {
            return send(writer, ChangeKind::Modified, &path).await;
        }
        if has(ReadFlags::DELETE | ReadFlags::MOVED_FROM) {
            if has(ReadFlags::ISDIR) && has(ReadFlags::MOVED_FROM) {
                for (watch, _) in self.folders.extract_if(|_, folder| folder.starts_with(&path)) {
                    let _ = inotify::remove_watch(&self.inotify, watch);
                }
            }
            return send(writer, ChangeKind::Removed, &path).await;
        }
        send(writer, ChangeKind::Created, &path).await?;
        if has(ReadFlags::ISDIR)
            && is_watched(&path)
            && self.add(path.clone(), Some(writer)).await.is_err()
        {
            send(writer, ChangeKind::Overflow, &path).await?;
        }
        Ok(())
    }

    /// Watches a tree. A new one may have filled before its watch began, so its entries are `news`.
    async fn add(&mut self, top: PathBuf, mut news: Option<&mut Writer>) -> io::Result<()> {
        let mut waiting = vec![top];
        while let Some(folder) = waiting.pop() {
            match inotify::add_watch(&self.inotify, &folder, EVENTS) {
                Ok(watch) => self.folders.insert(watch, folder.clone()),
                Err(Errno::NOENT | Errno::NOTDIR | Errno::NAMETOOLONG) => continue,
                Err(error) => return Err(error.into()),
            };
            for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
                let path = entry.path();
                if let Some(writer) = &mut news
                    && !is_passing_name(entry.file_name().as_bytes())
                {
                    send(writer, ChangeKind::Created, &path).await?;
                }
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) && is_watched(&path) {
                    waiting.push(path);
                }
                tokio::task::coop::consume_budget().await;
            }
        }
        Ok(())
    }
}

fn is_watched(folder: &Path) -> bool {
    !UNWATCHED.iter().any(|name| folder.ends_with(name))
}

/// What one read of the queue gives.
fn read_events(inotify: &OwnedFd) -> io::Result<Vec<Event>> {
    let mut buffer = [MaybeUninit::uninit(); 16 << 10];
    let mut reader = inotify::Reader::new(inotify, &mut buffer);
    let mut events = Vec::new();
    while events.is_empty() || !reader.is_buffer_empty() {
        let event = reader.next()?;
        let name = event.file_name().map(|name| OsStr::from_bytes(name.to_bytes()).to_owned());
        let (watch, flags, cookie) = (event.wd(), event.events(), event.cookie());
        events.push(Event { watch, flags, cookie, name });
    }
    Ok(events)
}

async fn send(writer: &mut Writer, kind: ChangeKind, path: &Path) -> io::Result<()> {
    writer.message(&Change { kind, path: paths::relative(path) }).await
}
