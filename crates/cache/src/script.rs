//! Runs a recipe's script in mount and pid namespaces of its own, which die with this thread: no
//! mount or process outlives a build, however it ends.

use std::{
    collections::VecDeque,
    env,
    ffi::OsStr,
    fs::File,
    io::{self, BufRead, BufReader, Write},
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, ensure};

/// All that a script sees of our environment: where programs are, and how to reach the internet.
const INHERITED: [&str; 5] = ["PATH", "SSL_CERT_FILE", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"];
const LINES_SHOWN_ON_FAILURE: usize = 15;

pub(crate) struct Script(Command);

impl Script {
    pub(crate) fn new(path: &Path, working_dir: &Path) -> Self {
        let is_inherited = |name: &OsStr| INHERITED.iter().any(|it| name.eq_ignore_ascii_case(it));
        let mut command = Command::new("setpriv");
        command
            .args(["--pdeathsig=KILL", "unshare", "--kill-child", "--pid", "--mount-proc", "bash"])
            .arg(path)
            .current_dir(working_dir)
            .env_clear()
            .envs(env::vars_os().filter(|(name, _)| is_inherited(name)))
            .env("LANG", "C.UTF-8")
            .stdin(Stdio::null());
        Self(command)
    }

    pub(crate) fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    pub(crate) fn args(mut self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.0.args(args);
        self
    }

    pub(crate) fn run(mut self, log_path: &Path, on_line: impl Fn(&str)) -> anyhow::Result<()> {
        let mut log = File::create(log_path)?;
        let (output, pipe) = io::pipe()?;
        let spawned = self.0.stdout(pipe.try_clone()?).stderr(pipe).spawn();
        let mut child = spawned.context("cannot run setpriv")?;
        // The command holds the pipe open.
        drop(self);

        let mut last_lines = VecDeque::new();
        for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
            let line = console::strip_ansi_codes(&String::from_utf8_lossy(&line))
                .replace(char::is_control, " ");
            // A full disk is for the script to report.
            let _ = writeln!(log, "{line}");
            on_line(&line);
            if last_lines.len() == LINES_SHOWN_ON_FAILURE {
                last_lines.pop_front();
            }
            last_lines.push_back(format!("    {}\n", line.trim_end()));
        }

        let status = child.wait()?;
        ensure!(
            status.success(),
            "{status}. Its log ends:\n{}The whole log is {}",
            String::from_iter(last_lines),
            log_path.display()
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_failure_shows_the_end_of_its_log_and_leaves_no_mount() {
        let dir = tempfile::tempdir().unwrap();
        let (script, log) = (dir.path().join("script.sh"), dir.path().join("log"));
        let text = "mkdir spot; mount -t tmpfs tmpfs spot && touch spot/inside || exit
                    sleep 600 & seq -f 'line %g.' 100; echo 'no route' >&2; exit 3";
        fs::write(&script, text).unwrap();

        let error = Script::new(&script, dir.path()).run(&log, |_| ()).unwrap_err().to_string();

        assert!(error.contains("line 100.\n    no route\n"), "{error}");
        assert!(!error.contains("line 1.") && error.ends_with(log.to_str().unwrap()), "{error}");
        assert!(fs::read_to_string(log).unwrap().starts_with("line 1.\n"));
        assert_eq!(fs::read_dir(dir.path().join("spot")).unwrap().count(), 0);
    }

    #[test]
    fn a_script_and_its_children_die_with_the_thread_that_ran_it() {
        let dir = tempfile::tempdir().unwrap();
        let script = dir.path().join("script.sh");
        fs::write(&script, "exec 3>held; flock 3; setsid sleep 600 & echo started; wait").unwrap();
        let (script, log) = (Script::new(&script, dir.path()), dir.path().join("log"));

        let builder = std::thread::spawn(move || script.run(&log, |_| panic!("interrupted")));
        assert!(builder.join().is_err());

        let released =
            Command::new("flock").arg("-w60").arg(dir.path().join("held")).arg("true").status();
        assert!(released.unwrap().success());
    }
}
