//! What SIGTERM does to requests, streams and commands.

use futures::StreamExt;
use sablon_protocol::api::Exec;
use sablon_testbed::{Project, Sablon, eventually};
use tokio::net::TcpStream;

use super::with_preview;

/// A command that makes `NAME.began`, and once there is a `go`, `NAME.ended`.
fn waiting(name: &str) -> Exec {
    let command = format!(
        "touch {name}.began; until [ -e go ]; do sleep 0.05; done; touch {name}.ended; echo done"
    );
    serde_json::from_value(serde_json::json!({ "command": command })).unwrap()
}

async fn has(project: &Project, file: &str) {
    project.run(&format!("until [ -e {file} ]; do sleep 0.05; done")).await;
}

#[tokio::test]
async fn requests_finish_and_streams_end() {
    // Far longer than a test may take, so that a stream that was waited for would fail it.
    let sablon = Sablon::with(&[("SABLON_SHUTDOWN_TIMEOUT", "10m")]).await;
    let (project, preview) = with_preview(&sablon, "shop").await;
    let events = project.api.events(None).await.unwrap();
    let log = project.api.log("dev", 0, true).await.unwrap();
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    let apps_events = (http.get(format!("{}/events", sablon.url)))
        .header("host", preview.url.replace("http://", ""))
        .header("x-sablon-preview-token", &preview.token);
    let apps_events = apps_events.send().await.unwrap().error_for_status().unwrap();
    let _idle = TcpStream::connect("127.0.0.1:7420").await.unwrap();
    // A socket goes on meanwhile, so the test can still say when.
    let release = serde_json::from_value(serde_json::json!({ "command": "read it; touch go" }));
    let mut release = project.api.exec_attached(&release.unwrap()).await.unwrap();

    let command = waiting("plain");
    let stop = async {
        has(&project, "plain.began").await;
        let watch = async {
            let is_refused = async || TcpStream::connect("127.0.0.1:7420").await.is_err();
            eventually("new callers are refused", is_refused).await;
            events.count().await;
            assert!(log.text().await.is_err() && apps_events.text().await.is_err());
            release.input.write("\n").await.unwrap();
        };
        tokio::join!(sablon.terminate(), watch).0
    };
    let (result, status) = tokio::join!(project.api.exec(&command), stop);
    assert_eq!(result.unwrap().stdout, "done\n");
    assert!(status.success() && !sablon.log().contains("cutting"), "{}", sablon.log());
}

#[tokio::test]
async fn a_request_that_outlasts_the_bound_is_cut_and_its_command_goes_on() {
    let sablon = Sablon::with(&[("SABLON_SHUTDOWN_TIMEOUT", "500ms")]).await;
    let project = sablon.project("shop").await;
    let _output = project.api.exec_events(&waiting("streamed")).await.unwrap();
    let command = waiting("plain");
    let stop = async {
        has(&project, "plain.began").await;
        has(&project, "streamed.began").await;
        sablon.terminate().await
    };
    let (result, status) = tokio::join!(project.api.exec(&command), stop);
    assert!(result.is_err() && status.success() && sablon.log().contains("cutting"));

    sablon.serve_again().await;
    project.run("touch go").await;
    has(&project, "plain.ended").await;
    has(&project, "streamed.ended").await;
}
