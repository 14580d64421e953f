//! Docker and Podman, through the HTTP API that they share.

mod daemon;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use reqwest::{Client, Method, Response};
use sablon_cache::Image;
use sablon_protocol::machine::Limits;
use serde_json::{Value, json};
use tokio::process::Command;

use self::daemon::Daemon;
pub(crate) use self::daemon::Engine;
use crate::product::{Product, Work};

/// Exits at once on SIGTERM, so that a restart does not wait out its grace.
const INIT: &str = "trap 'exit 0' TERM; sleep infinity & wait";

pub(crate) struct Peer {
    daemon: Daemon,
    http: Client,
    name: String,
    env: Vec<String>,
}

impl Peer {
    pub(crate) async fn start(engine: Engine, peers: &Path, image: &Image) -> Result<Self> {
        let daemon = Daemon::start(engine, peers, &image.rootfs).await?;
        let http = Client::builder().unix_socket(daemon.socket()).build()?;
        let version: Value = http.get("http://peer/version").send().await?.json().await?;
        let version = version["Version"].as_str().and_then(|it| it.split('+').next());
        let name = format!("{engine:?} {}", version.context("the peer gives no version")?);
        let env = image.env.iter().map(|(name, value)| format!("{name}={value}")).collect();
        Ok(Self { daemon, http, name, env })
    }

    async fn call(&self, method: Method, path: &str, body: Option<Value>) -> Result<Response> {
        let mut request = self.http.request(method, format!("http://peer{path}"));
        if let Some(body) = body {
            request = request.json(&body);
        }
        let answer = request.send().await?;
        ensure!(answer.status().is_success(), "{path}: {}", answer.text().await?);
        Ok(answer)
    }

    async fn post(&self, path: &str, body: Value) -> Result<Value> {
        Ok(self.call(Method::POST, path, Some(body)).await?.json().await?)
    }

    fn act<'a>(&'a self, sandbox: &'a str, action: &'a str) -> Work<'a> {
        let path = format!("/containers/{sandbox}/{action}");
        Box::pin(async move { self.call(Method::POST, &path, None).await.map(drop) })
    }
}

impl Product for Peer {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn create<'a>(&'a self, sandbox: &'a str, limits: Limits) -> Work<'a> {
        let container = json!({
            "Image": daemon::IMAGE,
            "Cmd": ["sh", "-c", INIT],
            "Env": self.env,
            "User": "1000:1000",
            "WorkingDir": "/workspace",
            "HostConfig": {
                "Memory": u64::from(limits.memory_mb) << 20,
                "NanoCpus": (limits.cpus * 1e9) as u64,
                "PidsLimit": 4096,
                "CgroupParent": self.daemon.cgroup(),
                "NetworkMode": "bridge",
                "LogConfig": { "Type": "none" },
            },
        });
        Box::pin(async move {
            self.post(&format!("/containers/create?name={sandbox}"), container).await?;
            self.act(sandbox, "start").await
        })
    }

    /// Stops at the first output. The end of the stream and the exit code would each take longer.
    fn exec<'a>(&'a self, sandbox: &'a str, line: &'a str) -> Work<'a, String> {
        const FRAME_HEADER: usize = 8;
        Box::pin(async move {
            let exec = json!({ "Cmd": ["sh", "-c", line], "AttachStdout": true });
            let exec = self.post(&format!("/containers/{sandbox}/exec"), exec).await?;
            let path = format!("/exec/{}/start", exec["Id"].as_str().context("no exec id")?);
            let mut stream = self.call(Method::POST, &path, Some(json!({}))).await?;
            let mut frame = Vec::new();
            while frame.len() <= FRAME_HEADER || !frame.ends_with(b"\n") {
                frame.extend(stream.chunk().await?.context("the command printed nothing")?);
            }
            Ok(String::from_utf8(frame.split_off(FRAME_HEADER))?)
        })
    }

    fn cli_exec(&self, sandbox: &str) -> Command {
        let mut cli = self.daemon.cli();
        cli.args(["exec", sandbox]);
        cli
    }

    fn pause<'a>(&'a self, sandbox: &'a str) -> Work<'a> {
        self.act(sandbox, "pause")
    }

    fn wake<'a>(&'a self, sandbox: &'a str) -> Work<'a> {
        self.act(sandbox, "unpause")
    }

    fn restart<'a>(&'a self, sandbox: &'a str) -> Work<'a> {
        self.act(sandbox, "restart")
    }

    fn remove<'a>(&'a self, sandbox: &'a str) -> Work<'a> {
        let path = format!("/containers/{sandbox}?force=true");
        Box::pin(async move { self.call(Method::DELETE, &path, None).await.map(drop) })
    }
}
