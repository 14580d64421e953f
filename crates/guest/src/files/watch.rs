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
    anywhere::{self, EventKind, Watch},
    api::{Change, ChangeKind},
    wire::Writer,
};
use tokio::io::{Interest, unix::AsyncFd};

use super::{anywhere::describe, paths, write::is_passing_name};
use crate::{errors::Explain, gvisor, readiness, requests::reply, users::Users};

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

pub(crate) fn is_made_by_tools(folder: &Path) -> bool {
    UNWATCHED.iter().any(|name| folder.ends_with(name))
}

pub(crate) async fn watch(path: &str, writer: &mut Writer) -> Result<()> {
    watch_for(None, paths::target(path)?, &format!("{path:?}"), writer).await
}

/// A program gets every event that it asks for, and an editor what changes the files that it shows.
/// Returns once the folder itself is removed or moved.
pub(super) async fn watch_for(
    program: Option<Watch>,
    root: PathBuf,
    quoted: &str,
    writer: &mut Writer,
) -> Result<()> {
    let mut watcher = match Watcher::start(program, root).await {
        Err(error) if Errno::from_io_error(&error) == Some(Errno::NOSPC) => {
            Err(Code::Exhausted.because(format!("{quoted} holds too many folders to watch.")))
        }
        outcome => outcome.cannot(format_args!("watch {quoted}")),
    }?;
    reply(writer, ()).await?;
    // All that can follow the answer is changes, so a failure just ends them.
    let _ = watcher.report(writer).await;
    Ok(())
}

struct Watcher {
    program: Option<Watch>,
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
    async fn start(program: Option<Watch>, root: PathBuf) -> io::Result<Self> {
        let inotify = readiness::register(inotify::init(CreateFlags::CLOEXEC)?)?;
        inotify::add_watch(&inotify, &root, EVENTS)?;
        let mut watcher = Self {
            program,
            inotify,
            root: root.clone(),
            folders: HashMap::new(),
            replacement: None,
        };
        watcher.add(root, None).await?;
        Ok(watcher)
    }

    async fn report(&mut self, writer: &mut Writer) -> io::Result<()> {
        let mut announced = gvisor::ANNOUNCED.subscribe();
        loop {
            let events = tokio::select! {
                biased;
                events = self.inotify.async_io(Interest::READABLE, read_events) => events?,
                _ = announced.changed() => {
                    self.start_over(writer).await?;
                    continue;
                }
            };
            for event in events {
                if event.flags.contains(ReadFlags::QUEUE_OVERFLOW) {
                    self.start_over(writer).await?;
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
                        return self.send(writer, EventKind::Removed, &self.root).await;
                    }
                    None if event.flags.contains(ReadFlags::IGNORED) => {
                        self.folders.remove(&event.watch);
                    }
                    None => {}
                }
            }
        }
    }

    /// For when files and folders may have come or gone unseen.
    async fn start_over(&mut self, writer: &mut Writer) -> io::Result<()> {
        *self = Self::start(self.program, self.root.clone()).await?;
        self.send(writer, EventKind::Overflow, &self.root).await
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
            return self.send(writer, EventKind::Written, &path).await;
        }
        if has(ReadFlags::ATTRIB) {
            return self.send(writer, EventKind::Touched, &path).await;
        }
        if has(ReadFlags::DELETE | ReadFlags::MOVED_FROM) {
            if has(ReadFlags::ISDIR) && has(ReadFlags::MOVED_FROM) {
                for (watch, _) in self.folders.extract_if(|_, folder| folder.starts_with(&path)) {
                    let _ = inotify::remove_watch(&self.inotify, watch);
                }
            }
            let kind =
                if has(ReadFlags::DELETE) { EventKind::Removed } else { EventKind::MovedAway };
            return self.send(writer, kind, &path).await;
        }
        self.send(writer, EventKind::Created, &path).await?;
        if has(ReadFlags::ISDIR)
            && self.is_watched(&path)
            && self.add(path.clone(), Some(writer)).await.is_err()
        {
            self.send(writer, EventKind::Overflow, &path).await?;
        }
        Ok(())
    }

    /// Watches a tree. A new one may have filled before its watch began, so its entries are `news`.
    async fn add(&mut self, top: PathBuf, mut news: Option<&mut Writer>) -> io::Result<()> {
        let mut waiting = vec![top];
        while let Some(folder) = waiting.pop() {
            let events = if self.program.is_some() { EVENTS | WatchFlags::ATTRIB } else { EVENTS };
            match inotify::add_watch(&self.inotify, &folder, events) {
                Ok(watch) => self.folders.insert(watch, folder.clone()),
                Err(Errno::NOENT | Errno::NOTDIR | Errno::NAMETOOLONG) => continue,
                Err(error) => return Err(error.into()),
            };
            for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
                let path = entry.path();
                if let Some(writer) = &mut news
                    && !is_passing_name(entry.file_name().as_bytes())
                {
                    self.send(writer, EventKind::Created, &path).await?;
                }
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) && self.is_watched(&path) {
                    waiting.push(path);
                }
                tokio::task::coop::consume_budget().await;
            }
        }
        Ok(())
    }

    fn is_watched(&self, folder: &Path) -> bool {
        self.program.map_or_else(|| !is_made_by_tools(folder), |watch| watch.recursive)
    }

    async fn send(&self, writer: &mut Writer, kind: EventKind, path: &Path) -> io::Result<()> {
        if let Some(watch) = self.program {
            let name = path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy().into_owned();
            let is_there = !matches!(kind, EventKind::Removed | EventKind::MovedAway);
            let details = (watch.with_details && is_there).then(|| describe(path, &Users::read()));
            let details = details.and_then(io::Result::ok);
            return writer.message(&anywhere::Event { kind, name, details }).await;
        }
        let kind = match kind {
            EventKind::Created => ChangeKind::Created,
            EventKind::Written | EventKind::Touched => ChangeKind::Modified,
            EventKind::Removed | EventKind::MovedAway => ChangeKind::Removed,
            EventKind::Overflow => ChangeKind::Overflow,
        };
        writer.message(&Change { kind, path: paths::relative(path) }).await
    }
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
