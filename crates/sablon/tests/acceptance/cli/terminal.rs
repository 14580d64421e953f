//! A real pseudo-terminal, with a shell line running on it.

use std::{
    fs::File,
    io::{Read, Write},
};

use rustix::{
    pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt},
    termios::{LocalModes, Winsize, tcgetattr, tcsetwinsize},
};
use sablon_testbed::{PATIENCE, eventually};
use tokio::{
    process::Child,
    time::{Duration, Instant, sleep, timeout},
};

use super::User;

pub(super) struct Terminal {
    master: File,
    child: Child,
    unread: String,
}

impl User {
    pub(super) fn at_terminal(&self, line: &str) -> Terminal {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let master = File::from(openpt(flags).unwrap());
        unlockpt(&master).unwrap();
        rustix::io::ioctl_fionbio(&master, true).unwrap();
        tcsetwinsize(&master, size(30, 100)).unwrap();
        let side = || ioctl_tiocgptpeer(&master, flags).unwrap();
        let mut command = self.session(&["--ctty"], line);
        let child = command.stdin(side()).stdout(side()).stderr(side()).spawn().unwrap();
        Terminal { master, child, unread: String::new() }
    }
}

fn size(ws_row: u16, ws_col: u16) -> Winsize {
    Winsize { ws_row, ws_col, ws_xpixel: 0, ws_ypixel: 0 }
}

impl Terminal {
    pub(super) fn press(&mut self, keys: &str) {
        self.master.write_all(keys.as_bytes()).unwrap();
    }

    pub(super) fn resize(&self, rows: u16, cols: u16) {
        tcsetwinsize(&self.master, size(rows, cols)).unwrap();
    }

    pub(super) fn is_raw(&self) -> bool {
        !tcgetattr(&self.master).unwrap().local_modes.contains(LocalModes::ICANON)
    }

    pub(super) async fn turns_raw(&self) {
        eventually("the terminal is raw", async || self.is_raw()).await;
    }

    pub(super) async fn stops_echoing(&self) {
        let modes = || tcgetattr(&self.master).unwrap().local_modes;
        eventually("typing is unseen", async || !modes().contains(LocalModes::ECHO)).await;
    }

    /// Waits for `text`, and gives what came before it.
    pub(super) async fn shows(&mut self, text: &str) -> String {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let mut bytes = Vec::new();
            // A terminal has no end: reading stops with an error, and keeps what it got.
            let _ = self.master.read_to_end(&mut bytes);
            self.unread += &String::from_utf8_lossy(&bytes);
            if let Some((before, after)) = self.unread.clone().split_once(text) {
                self.unread = after.to_owned();
                return before.to_owned();
            }
            assert!(Instant::now() < deadline, "{text:?} is not in {:?}", self.unread);
            sleep(Duration::from_millis(10)).await;
        }
    }

    pub(super) async fn exits(&mut self) -> Option<i32> {
        timeout(PATIENCE, self.child.wait()).await.unwrap().unwrap().code()
    }
}
