//! Previews, as a program or a bare imitation of a browser meets them. `tests/browser` has the
//! real one.

mod access;
mod headers;
mod presence;
mod shares;
mod streams;
mod waiting;

use std::collections::BTreeMap;

use reqwest::{Client, RequestBuilder, Response, redirect::Policy};
use sablon_protocol::{
    Code,
    api::{NewService, PREVIEW_TOKEN_HEADER, Preview, Problem},
};
use sablon_testbed::{Method, PATIENCE, Project, Sablon, eventually};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

const PORT: u16 = 3000;
const SERVER: &str = "127.0.0.1:7420";

/// One port of a project, from outside.
struct App {
    project: Project,
    preview: Preview,
    http: Client,
}

impl App {
    /// With `app.mjs` listening.
    async fn serving(sablon: &Sablon, name: &str) -> Self {
        let app = Self::absent(sablon, name).await;
        app.serve().await;
        eventually("the app answers", async || send(app.get("/")).await.status() == 200).await;
        app
    }

    /// Of a project that has never run.
    async fn absent(sablon: &Sablon, name: &str) -> Self {
        Self::of(sablon.project(name).await).await
    }

    async fn of(project: Project) -> Self {
        let preview = project.api.preview(Some(PORT)).await.unwrap();
        let http = Client::builder().no_proxy().redirect(Policy::none()).timeout(PATIENCE);
        Self { project, preview, http: http.build().unwrap() }
    }

    async fn serve(&self) {
        self.project.api.write_file("app.mjs", include_str!("app.mjs")).await.unwrap();
        let service = NewService { command: "node app.mjs".into(), port: Some(PORT) };
        self.project.api.put_service("dev", &service).await.unwrap();
    }

    fn host(&self) -> &str {
        self.preview.url.strip_prefix("http://").unwrap()
    }

    fn anonymous(&self, method: Method, host: &str, path: &str) -> RequestBuilder {
        self.http.request(method, format!("http://{SERVER}{path}")).header("host", host)
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.anonymous(method, self.host(), path).header(PREVIEW_TOKEN_HEADER, &self.preview.token)
    }

    fn get(&self, path: &str) -> RequestBuilder {
        self.request(Method::GET, path)
    }

    /// As from a browser's address bar.
    fn navigate(&self, path: &str) -> RequestBuilder {
        self.get(path).header("sec-fetch-mode", "navigate")
    }

    fn link_path(&self) -> &str {
        self.preview.link.strip_prefix(&self.preview.url).unwrap()
    }

    /// The `name=value` that the link sets.
    async fn cookie(&self) -> String {
        let entered = send(self.anonymous(Method::GET, self.host(), self.link_path())).await;
        header(&entered, "set-cookie").split(';').next().unwrap().to_owned()
    }

    /// A connection on which a request has begun: a line such as `GET /`, then lines of headers.
    async fn dial(&self, line: &str, headers: &[&str]) -> TcpStream {
        let mut stream = TcpStream::connect(SERVER).await.unwrap();
        let (host, token) = (self.host(), &self.preview.token);
        let more: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
        let head = format!(
            "{line} HTTP/1.1\r\nhost: {host}\r\n{PREVIEW_TOKEN_HEADER}: {token}\r\n{more}\r\n"
        );
        stream.write_all(head.as_bytes()).await.unwrap();
        stream
    }
}

async fn send(request: RequestBuilder) -> Response {
    request.send().await.unwrap()
}

async fn text(request: RequestBuilder) -> String {
    send(request).await.text().await.unwrap()
}

/// The headers that reached the app.
async fn seen(request: RequestBuilder) -> BTreeMap<String, String> {
    send(request).await.error_for_status().unwrap().json().await.unwrap()
}

async fn problem(request: RequestBuilder, code: Code) -> Problem {
    let response = send(request).await;
    assert_eq!(response.status(), code.http_status());
    assert_eq!(header(&response, "content-type"), "application/problem+json");
    let problem: Problem = response.json().await.unwrap();
    assert_eq!(problem.code, code);
    problem
}

/// All the lines of a header, joined by ` | `.
fn header(response: &Response, name: &str) -> String {
    let lines = response.headers().get_all(name).iter().map(|line| line.to_str().unwrap());
    lines.collect::<Vec<_>>().join(" | ")
}

async fn read_until(stream: &mut TcpStream, end: &str) -> String {
    let mut read = Vec::new();
    while !read.ends_with(end.as_bytes()) {
        match tokio::time::timeout(PATIENCE, stream.read_u8()).await {
            Ok(Ok(byte)) => read.push(byte),
            other => panic!("{other:?} before {end:?}, in {}", String::from_utf8_lossy(&read)),
        }
    }
    String::from_utf8(read).unwrap()
}
