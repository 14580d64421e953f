//! HTTPS, with a real authority, resolver, proxy and client. `tests/browser` has a real browser.

mod acme;
mod domains;
mod files;
mod hosts;
mod internet;
mod proxy;
mod shutdown;

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use sablon_protocol::api::{NewRelease, NewService, Preview};
use sablon_testbed::{Project, Sablon, eventually};
use serde_json::Value;
use tempfile::TempDir;

use crate::network::world::sh;

const DOMAIN: &str = "studio.test";
const STUDIO: &str = "https://studio.test";

/// A project whose port 3000 runs the previews' app.
async fn with_preview(sablon: &Sablon, name: &str) -> (Project, Preview) {
    let project = sablon.project(name).await;
    project.api.write_file("server.mjs", include_str!("../../previews/app.mjs")).await.unwrap();
    let service = NewService { command: "node server.mjs".into(), port: Some(3000) };
    project.api.put_service("dev", &service).await.unwrap();
    let preview = project.api.preview(Some(3000)).await.unwrap();
    (project, preview)
}

/// Publishes that app, and gives its address.
async fn publish(project: &Project) -> String {
    let new = serde_json::json!({ "plan": { "kind": "custom", "start": "node server.mjs" } });
    let new: NewRelease = serde_json::from_value(new).unwrap();
    project.api.publish(&new, true).await.unwrap().url
}

/// It must succeed.
async fn printed(command: &mut tokio::process::Command) -> String {
    let output = command.output().await.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// A server that is killed when this is dropped.
struct Daemon(Child);

impl Daemon {
    async fn listening(command: &mut Command, address: &str) -> Self {
        let spawned = command.stdin(Stdio::null()).spawn();
        let daemon = Self(spawned.expect("the program is installed, as scripts/test does"));
        let listens = async || tokio::net::TcpStream::connect(address).await.is_ok();
        eventually(&format!("{command:?} listens"), listens).await;
        daemon
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// A self-signed certificate, as `cert.pem` and `key.pem`, in a folder that others can read.
struct Keys(TempDir);

impl Keys {
    /// `names` are as OpenSSL takes them.
    fn for_names(names: &str) -> Self {
        let keys = Self(TempDir::new().unwrap());
        sh(&format!(
            "cd {}; chmod 755 .
             openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test \
               -addext subjectAltName={names} -addext basicConstraints=CA:FALSE \
               -out cert.pem -keyout key.pem
             chmod 644 cert.pem; chmod 600 key.pem",
            keys.path("")
        ));
        keys
    }

    fn for_the_domain() -> Self {
        Self::for_names("DNS:studio.test,DNS:*.studio.test")
    }

    fn path(&self, file: &str) -> String {
        self.0.path().join(file).display().to_string()
    }

    fn write(&self, file: &str, text: impl AsRef<[u8]>) -> String {
        fs::write(self.path(file), text).unwrap();
        self.path(file)
    }
}

/// curl, which trusts one root, and finds every name at one address.
struct Visitor {
    root: PathBuf,
    address: &'static str,
}

struct Answer {
    /// In lower case.
    head: String,
    body: String,
}

impl Visitor {
    fn new(root: impl AsRef<Path>, address: &'static str) -> Self {
        Self { root: root.as_ref().into(), address }
    }

    /// The error is curl's.
    fn try_get(&self, url: &str, flags: &[&str]) -> Result<Answer, String> {
        let mut curl = Command::new("curl");
        curl.args(["-qsSi", "--noproxy", "*", "--max-time", "60", "--cacert"]).arg(&self.root);
        curl.args(["--connect-to", &format!("::{}:", self.address)]);
        let output = curl.args(flags).arg(url).output().unwrap();
        let [printed, error] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        let (head, body) = printed.split_once("\r\n\r\n").ok_or(error)?;
        Ok(Answer { head: head.to_lowercase(), body: body.into() })
    }

    #[track_caller]
    fn get(&self, url: &str, flags: &[&str]) -> Answer {
        self.try_get(url, flags).unwrap_or_else(|error| panic!("{url}: {error}"))
    }

    #[track_caller]
    fn open(&self, preview: &Preview, path: &str, flags: &[&str]) -> Answer {
        let token = format!("x-sablon-preview-token: {}", preview.token);
        self.get(&format!("{}{path}", preview.url), &[&["-H", &token], flags].concat())
    }

    /// What another client prints, given the same root.
    async fn runs(&self, client: &mut tokio::process::Command) -> String {
        for proxy in ["HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"] {
            client.env_remove(proxy);
        }
        printed(client.env("SSL_CERT_FILE", &self.root)).await
    }

    /// Whether a WebSocket to the preview's app opens.
    fn opens_socket(&self, preview: &Preview) -> bool {
        // The app keeps it open, so curl is made to leave.
        let upgrade = ["-H", "connection: upgrade", "-H", "upgrade: websocket"];
        let flags = [&upgrade[..], &["--http1.1", "--speed-limit", "1000", "--speed-time", "3"]];
        self.open(preview, "/", &flags.concat()).head.starts_with("http/1.1 101")
    }
}

impl Answer {
    #[track_caller]
    fn has(&self, part: &str) -> &Self {
        assert!(self.head.contains(part), "no {part:?} in {}\n\n{}", self.head, self.body);
        self
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }
}
