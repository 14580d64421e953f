//! The guest's end of a process's pipe or terminal.

use std::{
    io,
    os::fd::{AsFd, OwnedFd},
};

use rustix::{
    buffer::spare_capacity,
    fs::{Mode, OFlags, Uid, fchown, open},
    io::{read, write},
    pipe::{PipeFlags, pipe_with},
    process::Pid,
    pty::{OpenptFlags, openpt, ptsname, unlockpt},
    termios::{
        InputModes, LocalModes, OptionalActions, Winsize, tcgetattr, tcgetpgrp, tcsetattr,
        tcsetwinsize,
    },
};
use sablon_protocol::{api::TerminalSize, guest::USER_ID};
use tokio::io::{Interest, unix::AsyncFd};

use crate::readiness;

/// What a pipe holds, unless its writer enlarges it.
const CHUNK: usize = 64 << 10;
/// The most that it can be enlarged to.
const LARGEST_PIPE: usize = 1 << 20;

/// Each constructor returns the process's end too.
pub(crate) struct Stream(AsyncFd<OwnedFd>);

impl Stream {
    pub(crate) fn input() -> io::Result<(Self, OwnedFd)> {
        let (theirs, ours) = pipe_with(PipeFlags::CLOEXEC)?;
        Self::pair(ours, theirs)
    }

    pub(crate) fn output() -> io::Result<(Self, OwnedFd)> {
        let (ours, theirs) = pipe_with(PipeFlags::CLOEXEC)?;
        Self::pair(ours, theirs)
    }

    pub(crate) fn terminal(size: TerminalSize) -> io::Result<(Self, OwnedFd)> {
        let ours = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC)?;
        unlockpt(&ours)?;
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let theirs = open(ptsname(&ours, Vec::new())?, flags, Mode::empty())?;
        // So that Backspace erases a whole character.
        let mut modes = tcgetattr(&theirs)?;
        modes.input_modes |= InputModes::IUTF8;
        tcsetattr(&theirs, OptionalActions::Now, &modes)?;
        let (ours, theirs) = Self::pair(ours, theirs)?;
        ours.resize(size)?;
        Ok((ours, theirs))
    }

    fn pair(ours: OwnedFd, theirs: OwnedFd) -> io::Result<(Self, OwnedFd)> {
        // Only the owner can open it again, as `> /dev/stderr` does.
        fchown(&theirs, Some(Uid::from_raw(USER_ID)), None)?;
        Ok((Self(readiness::register(ours)?), theirs))
    }

    pub(crate) fn resize(&self, size: TerminalSize) -> io::Result<()> {
        let size = Winsize { ws_row: size.rows, ws_col: size.cols, ws_xpixel: 0, ws_ypixel: 0 };
        Ok(tcsetwinsize(&self.0, size)?)
    }

    /// The process group that a terminal's input goes to.
    pub(crate) fn foreground(&self) -> Option<Pid> {
        tcgetpgrp(&self.0).ok()
    }

    pub(crate) fn takes_whole_lines(&self) -> bool {
        tcgetattr(&self.0).is_ok_and(|modes| modes.local_modes.contains(LocalModes::ICANON))
    }

    /// `None` once every writer is gone. Safe to cancel.
    pub(crate) async fn read(&self) -> Option<Vec<u8>> {
        let chunk = self.0.async_io(Interest::READABLE, |end| read_chunk(end)).await;
        chunk.ok().filter(|chunk| !chunk.is_empty())
    }

    /// All that is written already, and a bounded amount of what a live writer adds meanwhile.
    pub(crate) fn read_waiting(&self) -> Vec<u8> {
        let mut waiting = Vec::new();
        while waiting.len() < LARGEST_PIPE {
            match read_chunk(&self.0) {
                Ok(chunk) if !chunk.is_empty() => waiting.extend(chunk),
                _ => break,
            }
        }
        waiting
    }

    /// Keeps writers in the background from blocking, and from dying of SIGPIPE.
    pub(crate) async fn discard(&self) {
        while self.read().await.is_some() {}
    }

    pub(crate) async fn write_all(&self, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            let mut ready = self.0.writable().await?;
            // A full terminal that was hung up stays "ready" for ever.
            if ready.ready().is_write_closed() {
                return Err(io::ErrorKind::BrokenPipe.into());
            }
            if let Ok(written) = ready.try_io(|end| Ok(write(end, bytes)?)) {
                bytes = &bytes[written?..];
            }
        }
        Ok(())
    }
}

fn read_chunk(end: impl AsFd) -> io::Result<Vec<u8>> {
    let mut chunk = Vec::with_capacity(CHUNK);
    read(end, spare_capacity(&mut chunk))?;
    Ok(chunk)
}
