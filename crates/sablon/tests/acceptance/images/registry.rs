//! A real registry on the loopback of the test's network.

use std::{fs, process::Stdio};

use reqwest::{Client, RequestBuilder, Response};
use sablon_testbed::eventually;
use serde_json::json;
use tempfile::TempDir;
use tokio::process::{Child, Command};

use super::oci::{INDEX, Layout, MANIFEST};

pub(crate) const ADDRESS: &str = "127.0.0.1:5000";

pub(crate) struct Registry {
    http: Client,
    _process: Child,
    _storage: TempDir,
}

impl Registry {
    pub(crate) async fn start() -> Self {
        let storage = TempDir::new().unwrap();
        let settings = storage.path().join("config.yml");
        let json = json!({
            "version": "0.1",
            "storage": { "filesystem": { "rootdirectory": storage.path() } },
            "http": { "addr": ADDRESS },
        });
        fs::write(&settings, json.to_string()).unwrap();
        let process = Command::new("setpriv")
            .args(["--pdeathsig=KILL", "docker-registry", "serve"])
            .arg(settings)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        let http = Client::builder().no_proxy().build().unwrap();
        let answers = async || http.get(format!("http://{ADDRESS}/v2/")).send().await.is_ok();
        eventually("docker-registry answers", answers).await;
        Self { http, _process: process, _storage: storage }
    }

    /// Gives the reference of the layout's index.
    pub(crate) async fn push(&self, name: &str, layout: &Layout) -> String {
        let repository = format!("http://{ADDRESS}/v2/{name}");
        for (digest, blob) in &layout.blobs {
            let upload = send(self.http.post(format!("{repository}/blobs/uploads/"))).await;
            let location = upload.headers()["location"].to_str().unwrap();
            send(self.http.put(location).query(&[("digest", digest)]).body(blob.clone())).await;
        }
        let put = |tag: &str, kind: &str| {
            self.http.put(format!("{repository}/manifests/{tag}")).header("content-type", kind)
        };
        for listed in &layout.manifests {
            let digest = listed["digest"].as_str().unwrap();
            send(put(digest, MANIFEST).body(layout.blobs[digest].clone())).await;
        }
        send(put("latest", INDEX).body(layout.index())).await;
        format!("{ADDRESS}/{name}:latest")
    }
}

async fn send(request: RequestBuilder) -> Response {
    request.send().await.unwrap().error_for_status().unwrap()
}
