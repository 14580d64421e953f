//! A peer's daemon, in namespaces and folders of its own, with Sablon's image imported.

use std::{
    fs,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{self, Child, Stdio},
};

use anyhow::{Context, Result, ensure};
use sablon_protocol::Id;
use sablon_testbed::PATIENCE;
use tokio::{
    process::Command,
    time::{Duration, Instant, sleep},
};

pub(super) const IMAGE: &str = "localhost/sablon:bench";

#[derive(Debug, Clone, Copy)]
pub(crate) enum Engine {
    Docker,
    Podman,
}

pub(super) struct Daemon {
    engine: Engine,
    peers: PathBuf,
    /// Names both its folder and its cgroup.
    name: String,
    /// Cleans up once its input closes, which happens however the benchmark ends.
    keeper: Child,
}

impl Daemon {
    pub(super) async fn start(engine: Engine, peers: &Path, rootfs: &Path) -> Result<Self> {
        let peers = peers.canonicalize().context("the peers are missing: run scripts/bench")?;
        let name = format!("sablon-bench-{}", Id::random());
        let keeper = process::Command::new("bash")
            .args(["-c", include_str!("daemon.sh"), "daemon.sh", &format!("{engine:?}"), &name])
            .arg(&peers)
            .process_group(0)
            .stdin(Stdio::piped())
            .spawn()?;
        let daemon = Self { engine, peers, name, keeper };
        daemon.wait_until_ready().await?;
        daemon.import(rootfs).await?;
        Ok(daemon)
    }

    pub(super) fn socket(&self) -> PathBuf {
        self.dir().join("socket")
    }

    pub(super) fn cgroup(&self) -> String {
        format!("/{}", self.name)
    }

    pub(super) fn cli(&self) -> Command {
        let (program, flag) = match self.engine {
            Engine::Docker => ("docker/usr/bin/docker", "--host"),
            Engine::Podman => ("podman/bin/podman-remote", "--url"),
        };
        let mut cli = Command::new(self.peers.join(program));
        cli.arg(format!("{flag}=unix://{}", self.socket().display()));
        cli.env("HOME", self.dir()).stdin(Stdio::null()).kill_on_drop(true);
        cli
    }

    fn dir(&self) -> PathBuf {
        Path::new("/var/tmp").join(&self.name)
    }

    async fn wait_until_ready(&self) -> Result<()> {
        let deadline = Instant::now() + PATIENCE;
        while !self.cli().arg("version").output().await?.status.success() {
            let log = || fs::read_to_string(self.dir().join("log")).unwrap_or_default();
            ensure!(Instant::now() < deadline, "{:?} does not start:\n{}", self.engine, log());
            sleep(Duration::from_millis(200)).await;
        }
        Ok(())
    }

    async fn import(&self, rootfs: &Path) -> Result<()> {
        let tar = self.dir().join("image.tar");
        let mut pack = Command::new("tar");
        succeed(pack.arg("-cf").arg(&tar).arg("-C").arg(rootfs).args(["--numeric-owner", "."]))
            .await?;
        succeed(self.cli().arg("import").arg(&tar).arg(IMAGE)).await?;
        fs::remove_file(tar)?;
        // Or the disk would still be busy with it during the first row.
        succeed(Command::new("sync").arg("--file-system").arg(self.dir())).await
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.keeper.wait();
    }
}

async fn succeed(command: &mut Command) -> Result<()> {
    let output = command.output().await?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{:?} failed: {complaint}", command.as_std());
    Ok(())
}
