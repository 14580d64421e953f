//! What Prometheus scrapes.

use sablon_protocol::api::NewProject;
use sablon_testbed::{Method, Sablon};

use super::named;

#[tokio::test]
async fn the_figures_follow_what_happens_and_hold_nothing_of_a_request() {
    let sablon = Sablon::with(&[("SABLON_MAX_RUNNING", "1")]).await;
    let [shop, old, late] = [named("shop"), named("old"), named("late")];
    let old = sablon.project_with(old).await;
    old.run("echo rows > /data/rows").await;
    old.api.archive().await.unwrap();
    std::fs::remove_file(&sablon.archives()[0]).unwrap();
    old.api.start().await.unwrap_err();
    let shop = sablon.project_with(NewProject { memory_mb: Some(128), ..shop }).await;
    shop.run("true").await;
    sablon.project_with(late).await.api.start().await.unwrap_err();
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    let preview = format!("80-{}.sablon.localhost:7420", shop.id);
    for (host, path) in [
        ("127.0.0.1:7420", "/api/v1/admin/metrics"),
        ("127.0.0.1:7420", "/mcp"),
        ("127.0.0.1:7420", "/sandboxes/shop"),
        (&preview, "/"),
        ("shop.sablon.localhost:7420", "/"),
    ] {
        let answer = http.get(format!("{}{path}", sablon.url)).header("host", host).send().await;
        assert!(answer.unwrap().status().is_client_error(), "{host}{path}");
    }

    let text = sablon.request(Method::GET, "/admin/metrics").send().await.unwrap();
    let text = text.text().await.unwrap();
    let value = |series: &str| -> f64 {
        let found = text.lines().find_map(|it| it.strip_prefix(&format!("sablon_{series} ")));
        found.unwrap_or_else(|| panic!("no {series} in {text}")).parse().unwrap()
    };
    for (series, expected) in [
        (r#"places{pool="projects"}"#, 1.),
        (r#"places_taken{pool="projects"}"#, 1.),
        (r#"sandboxes{state="running"}"#, 1.),
        (r#"sandboxes{state="failed"}"#, 2.),
        (r#"sandboxes{state="paused"}"#, 0.),
        ("projects", 3.),
        ("archives", 1.),
        ("archives_size_bytes", value("archive_written_bytes_total")),
        (r#"transition_duration_seconds_count{transition="start"}"#, 2.),
        (r#"transition_duration_seconds_count{transition="archive"}"#, 1.),
        (r#"transition_failures_total{transition="start",code="restore_failed"}"#, 1.),
        (r#"sandbox_failures_total{reason="region_full"}"#, 1.),
    ] {
        assert_eq!(value(series), expected, "{series}");
    }
    for door in ["mcp", "e2b", "preview", "app"] {
        assert_eq!(value(&format!(r#"http_requests_total{{door="{door}",status="4xx"}}"#)), 1.);
    }
    assert!(value(r#"http_requests_total{door="api",status="2xx"}"#) >= 6.);
    for process in ["server", "machine"] {
        assert!(value(&format!(r#"process_resident_memory_bytes{{process="{process}"}}"#)) > 1e6);
    }
    assert!(
        text.ends_with("# EOF\n") && !text.contains("shop") && !text.contains(shop.id.as_str())
    );
}
