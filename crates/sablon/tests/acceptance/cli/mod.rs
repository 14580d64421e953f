//! The CLI, typed into a shell as a user types it.

mod access;
mod accounts;
mod chat;
mod code;
mod copy;
mod deploy;
mod exec;
mod policies;
mod projects;
mod publish;
mod services;
mod shell;
mod terminal;

use std::{fs, path::PathBuf, process::Stdio};

use sablon_testbed::{PATIENCE, Sablon, binary};
use serde_json::Value;
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, BufReader, Lines},
    process::{Child, ChildStdout, Command},
    time::timeout,
};

/// Somebody at a shell, in a folder of their own, with `sablon` on the PATH.
struct User {
    sablon: Sablon,
    home: TempDir,
}

#[derive(Debug)]
struct Outcome {
    code: i32,
    stdout: String,
    stderr: String,
}

impl User {
    fn of(sablon: Sablon) -> Self {
        Self { sablon, home: TempDir::new().unwrap() }
    }

    async fn new() -> Self {
        Self::of(Sablon::start().await)
    }

    async fn with_shop() -> Self {
        let user = Self::new().await;
        user.ok("sablon new shop").await;
        user
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// A session of its own, which ends with the first command or part of a pipe that fails.
    fn session(&self, options: &[&str], line: &str) -> Command {
        let path =
            format!("{}:/usr/sbin:/usr/bin:/sbin:/bin", binary().parent().unwrap().display());
        let mut command = Command::new("setsid");
        command.args(options).args(["bash", "-eo", "pipefail", "-c", line]);
        command.env_clear().env("PATH", path).env("TERM", "xterm-256color");
        command.env("SABLON_DATA_DIR", self.sablon.data_dir()).current_dir(self.home.path());
        command.stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    async fn types(&self, line: &str) -> Outcome {
        let output = timeout(PATIENCE, self.session(&[], line).output()).await;
        let output = output.unwrap_or_else(|_| panic!("`{line}` hangs")).unwrap();
        Outcome {
            code: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// The stdout of a line that must succeed.
    async fn ok(&self, line: &str) -> String {
        let outcome = self.types(line).await;
        assert_eq!(outcome.code, 0, "`{line}`: {outcome:#?}");
        outcome.stdout
    }

    async fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(line).await).unwrap()
    }

    /// The line must fail, with one line on stderr that holds `cause`, and nothing on stdout.
    async fn fails(&self, line: &str, cause: &str) {
        let outcome = self.types(line).await;
        let plain = outcome.stderr.lines().count() == 1 && outcome.stdout.is_empty();
        assert!(
            outcome.code == 1 && plain && outcome.stderr.contains(cause),
            "`{line}`: {outcome:#?}"
        );
    }

    /// Starts one command, with an input that stays open.
    fn starts(&self, line: &str) -> Running {
        let mut command = self.session(&[], &format!("exec {line}"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Running { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }
}

struct Running {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Running {
    /// Skips to the next line that holds `text`.
    async fn prints(&mut self, text: &str) -> String {
        loop {
            let line = timeout(PATIENCE, self.lines.next_line()).await;
            let Ok(Ok(Some(line))) = line else { panic!("no line has {text:?}: {line:?}") };
            if line.contains(text) {
                return line;
            }
        }
    }

    /// Unlike `Child::wait`, this leaves its input open.
    async fn exits(mut self) -> Option<i32> {
        let _input = self.child.stdin.take();
        timeout(PATIENCE, self.child.wait()).await.unwrap().unwrap().code()
    }
}
