//! One `sablon serve`, with a data folder of its own.

use std::{
    ffi::OsString,
    fs::{self, File, Permissions},
    os::{fd::AsRawFd, unix::fs::PermissionsExt},
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
    thread,
    time::Duration,
};

use parking_lot::Mutex;
use reqwest::{Method, RequestBuilder};
use rustix::process::{Pid, Signal, kill_process};
use sablon_client::Client;
use sablon_protocol::api::LocalAccess;
use tokio::time::{Instant, sleep};

use crate::{
    PATIENCE, binary, enter_new_network, eventually,
    host::require_root,
    janitor::{Janitor, share},
};

/// A running instance. Dropping it purges it and removes its data folder.
pub struct Sablon {
    pub url: String,
    pub token: String,
    pub client: Client,
    instance: Instance,
}

impl Sablon {
    /// Moves this thread into a new network, and serves there.
    pub async fn start() -> Self {
        Self::with(&[]).await
    }

    /// As [`Self::start`], with settings given as environment variables.
    pub async fn with(settings: &[(&str, &str)]) -> Self {
        enter_new_network();
        Self::here(settings).await
    }

    /// Serves in this thread's present network, on port 7420 unless the settings say otherwise.
    pub async fn here(settings: &[(&str, &str)]) -> Self {
        let instance = Instance::new(settings);
        let LocalAccess { url, token } = instance.serve(&[]).await;
        let client = Client::new(&url, &token).expect("the server gives its address");
        Self { url, token, client, instance }
    }

    pub fn data_dir(&self) -> &Path {
        &self.instance.data_dir
    }

    /// The process id of the latest `sablon serve`.
    pub fn pid(&self) -> u32 {
        self.instance.with_serve(|serve| serve.id())
    }

    /// What `sablon serve` has written to stderr.
    pub fn log(&self) -> String {
        contents(&self.instance.log)
    }

    /// What `sablon serve` has written to stdout.
    pub fn printed(&self) -> String {
        contents(&self.instance.printed)
    }

    /// The binary with this instance's settings, and no input unless it is given some.
    pub fn cli(&self, args: &[&str]) -> tokio::process::Command {
        let mut command = tokio::process::Command::from(self.instance.command(args));
        command.kill_on_drop(true);
        command
    }

    /// A request with the token, to a path under `/api/v1`.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, path)
    }

    /// Ends `sablon serve` as `kill -9` does.
    pub fn kill(&self) {
        self.instance.kill();
    }

    /// Ends `sablon serve` with SIGTERM, and waits for it.
    pub async fn terminate(&self) -> ExitStatus {
        let pid = self.instance.with_serve(|serve| Pid::from_child(serve));
        if self.instance.exit().is_none() {
            kill_process(pid, Signal::TERM).expect("the server can be signalled");
        }
        eventually("the server has exited", async || self.instance.exit().is_some()).await;
        self.instance.exit().expect("it has exited")
    }

    /// Serves the same data folder at the same address, after ending any server that still runs.
    pub async fn serve_again(&self) {
        self.serve_again_with(&[]).await;
    }

    /// Serves again from the built binary, after the one that the setting `SABLON_TEST_BINARY` named.
    pub async fn upgrade(&self) {
        *self.instance.binary.lock() = binary();
        self.serve_again().await;
    }

    pub async fn serve_again_with(&self, flags: &[&str]) {
        self.terminate().await;
        let access = self.instance.serve(flags).await;
        assert!(access.url == self.url && access.token == self.token, "the access changed");
    }
}

struct Instance {
    binary: Mutex<PathBuf>,
    data_dir: PathBuf,
    settings: Vec<(OsString, OsString)>,
    log: File,
    printed: File,
    serve: Mutex<Option<Child>>,
    janitor: Janitor,
}

impl Instance {
    fn new(given: &[(&str, &str)]) -> Self {
        require_root();
        // /tmp is often in memory, which is no place for volumes.
        let folder = tempfile::Builder::new()
            .prefix("sablon-test-")
            .permissions(Permissions::from_mode(0o755))
            .tempdir_in("/var/tmp")
            .expect("/var/tmp is writable");
        let chosen = given.iter().find(|(name, _)| *name == "SABLON_DATA_DIR");
        let data_dir = chosen.map_or_else(|| folder.path().join("data"), |(_, path)| path.into());
        let mut settings = vec![("SABLON_LISTEN".into(), "127.0.0.1:7420".into())];
        // Swap is the whole host's, so only a test that asks for it makes any.
        settings.push(("SABLON_SWAP".into(), "off".into()));
        // So that a test can cut a request by stopping the server, and need not wait for that.
        settings.push(("SABLON_SHUTDOWN_TIMEOUT".into(), "1ms".into()));
        settings.extend(given.iter().map(|(name, value)| (name.into(), value.into())));
        settings.push(("SABLON_DATA_DIR".into(), data_dir.clone().into()));
        let [log, printed] = [(); 2].map(|()| tempfile::tempfile().expect("a file can be made"));
        let janitor = Janitor::hire(folder.path(), &settings, &log);
        let _ = folder.keep();
        let earlier = given.iter().find(|(name, _)| *name == "SABLON_TEST_BINARY");
        let binary = earlier.map_or_else(binary, |(_, path)| path.into()).into();
        Self { binary, data_dir, settings, log, printed, serve: Mutex::default(), janitor }
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(&*self.binary.lock());
        command.args(args).env_remove("SABLON_URL").env_remove("SABLON_TOKEN");
        command.envs(self.settings.iter().cloned()).stdin(Stdio::null());
        command
    }

    async fn serve(&self, flags: &[&str]) -> LocalAccess {
        // The file announces readiness, so an earlier server's must not stand in for it.
        let file = self.data_dir.join(LocalAccess::FILE);
        let _ = fs::remove_file(&file);
        let mut serve = self.command(&["serve"]);
        serve.args(flags).stdout(share(&self.printed)).stderr(share(&self.log));
        *self.serve.lock() = Some(serve.spawn().expect("the binary runs"));

        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Ok(Ok(access)) = fs::read(&file).map(|json| serde_json::from_slice(&json)) {
                return access;
            }
            if let Some(status) = self.exit() {
                panic!("`sablon serve` ended before it was ready, with {status}");
            }
            assert!(Instant::now() < deadline, "`sablon serve` is not ready in {PATIENCE:?}");
            sleep(Duration::from_millis(10)).await;
        }
    }

    fn with_serve<T>(&self, act: impl FnOnce(&mut Child) -> T) -> T {
        act(self.serve.lock().as_mut().expect("the server was started"))
    }

    fn exit(&self) -> Option<ExitStatus> {
        self.with_serve(Child::try_wait).expect("the server is our child")
    }

    fn kill(&self) {
        if let Some(serve) = &mut *self.serve.lock() {
            // Neither fails on a child of ours, even one that has exited.
            let _ = serve.kill().and_then(|()| serve.wait());
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let clean = self.janitor.clean_up();
        self.kill();
        if thread::panicking() || !clean {
            eprintln!("--- the server's log ---\n{}", contents(&self.log));
        }
        assert!(clean || thread::panicking(), "purge failed for {}", self.data_dir.display());
    }
}

/// Opens the file anew, so as not to move the offset at which the server writes.
fn contents(file: &File) -> String {
    let bytes = fs::read(format!("/proc/self/fd/{}", file.as_raw_fd())).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}
