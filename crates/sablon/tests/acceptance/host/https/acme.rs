//! Certificates from an authority.

use sablon_testbed::{Sablon, eventually};
use tokio::process::Command;

use super::{
    DOMAIN, STUDIO,
    internet::{ADDRESSES, DELEGATION, Internet},
    printed, publish, with_preview,
};
use crate::network::world::sh;

const DAY: u32 = 24 * 60 * 60;
/// `tests/e2b/install` makes it.
const E2B_PYTHON: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/e2b-current/bin/python");
const E2B_PROGRAM: &str = r#"
from e2b import Sandbox
from urllib.request import urlopen
with Sandbox.create() as sandbox:
    sandbox.files.write("a", "tea")
    sandbox.commands.run("python3 -m http.server 8000", background=True)
    served = urlopen(f"https://{sandbox.get_host(8000)}/a").read().decode()
    print(sandbox.commands.run("cat a").stdout, served)
"#;

async fn has_logged(sablon: &Sablon, line: &str, times: usize) {
    eventually(&format!("the log says {line:?}"), async || {
        sablon.log().matches(line).count() >= times
    })
    .await;
}

async fn doctor(sablon: &Sablon) -> (bool, String) {
    let output = sablon.cli(&["doctor"]).output().await.unwrap();
    (output.status.success(), String::from_utf8(output.stdout).unwrap())
}

#[tokio::test]
async fn two_certificates_serve_the_studio_and_every_preview_and_app() {
    let mut internet = Internet::with(&[ADDRESSES, DELEGATION]).await;
    let visitor = internet.start_authority(443, DAY).await;
    let sablon = internet.serve().await;
    assert!(sablon.printed().contains("https://studio.test/"), "{}", sablon.printed());
    visitor.get(STUDIO, &[]).has("http/2 200").has("strict-transport-security: max-age=31536000");

    let (project, preview) = with_preview(&sablon, "shop").await;
    assert_eq!(preview.url, format!("https://3000-{}.studio.test", project.id));
    visitor.get(&preview.link, &[]).has("set-cookie: __host-sablon-preview=").has("; secure");
    let crumbs =
        ["-H", "cookie: a=1", "-H", "cookie: b=2", "-H", &format!("origin: {}", preview.url)];
    let seen = visitor.open(&preview, "/", &crumbs).has("http/2 200").json();
    assert_eq!([&seen["host"], &seen["cookie"]], ["localhost:3000", "a=1; b=2"]);
    assert_eq!(seen["origin"], "http://localhost:3000");
    let moved = visitor.open(&preview, "/with?location=http://localhost:3000/a", &[]);
    moved.has(&format!("location: {}/a", preview.url));
    assert_eq!(visitor.open(&preview, "/echo", &["-d", "tea"]).body, "tea");
    assert!(visitor.opens_socket(&preview));

    let app = publish(&project).await;
    let seen = visitor.get(&app, &["-H", "x-forwarded-for: 192.0.2.9"]).json();
    assert_eq!(format!("https://{}", seen["host"].as_str().unwrap()), app);
    assert_eq!([&seen["x-forwarded-for"], &seen["x-forwarded-proto"]], ["198.51.100.1", "https"]);
    let plain = visitor.get(&format!("{}/a?b", app.replace("https", "http")), &[]);
    plain.has("http/1.1 308").has(&format!("location: {app}/a?b"));
    visitor.get("http://elsewhere.test", &[]).has("http/1.1 403");

    let mut remote = sablon.cli(&["exec", "shop", "--", "echo", "tea"]);
    remote.env("SABLON_URL", STUDIO).env("SABLON_TOKEN", &sablon.token);
    assert_eq!(visitor.runs(&mut remote).await, "tea\n");
    let mut sdk = Command::new(E2B_PYTHON);
    let key = printed(&mut sablon.cli(&["token", "add", "agent", "--kind", "e2b"])).await;
    sdk.args(["-c", E2B_PROGRAM]).env_clear().env("E2B_DOMAIN", DOMAIN);
    assert_eq!(visitor.runs(sdk.env("E2B_API_KEY", key.trim())).await, "tea tea\n");

    let (is_well, report) = doctor(&sablon).await;
    assert!(is_well && report.contains("*.studio.test, 198.51.100.1"), "{report}");
    sablon.serve_again().await;
    visitor.open(&preview, "/", &[]).has("http/2 200");
    visitor.get(STUDIO, &[]).has("http/2 200");
    assert_eq!(internet.orders(), 2);
    let holding = |text| {
        sh(&format!(
            "cat {}/server/sablon.db* | grep -ac '{text}' || true",
            sablon.data_dir().display()
        ))
    };
    assert!(holding("BEGIN CERTIFICATE") != "0\n" && holding("PRIVATE KEY\\|key_pkcs8") == "0\n");
}

#[tokio::test]
async fn without_the_delegation_only_names_in_use_get_certificates() {
    let mut internet = Internet::with(&[ADDRESSES]).await;
    let visitor = internet.start_authority(443, DAY).await;
    let sablon = internet.serve().await;
    has_logged(&sablon, "*.studio.test: No certificate was issued", 1).await;
    visitor.get(STUDIO, &[]).has("http/2 200");
    let (is_well, report) = doctor(&sablon).await;
    assert!(!is_well && report.contains("_acme-challenge.studio.test NS studio.test"), "{report}");

    let (project, preview) = with_preview(&sablon, "shop").await;
    let other_port = preview.url.replace("3000", "3001");
    for stranger in
        [&other_port, "https://a.studio.test", "https://a.b.studio.test", "https://a.test"]
    {
        assert!(visitor.try_get(stranger, &[]).is_err(), "{stranger}");
    }
    assert_eq!(internet.orders(), 2);
    visitor.open(&preview, "/", &[]).has("http/2 200");
    visitor.get(&publish(&project).await, &[]).has("http/2 200");
    assert_eq!(internet.orders(), 4);

    internet.set_records(&[ADDRESSES, DELEGATION]).await;
    has_logged(&sablon, "got a certificate for *.studio.test", 1).await;
    visitor.get(&other_port, &[]).has("http/2 401");
    assert_eq!(internet.orders(), 5);
}

#[tokio::test]
async fn failed_orders_wait_through_restarts_and_visits() {
    let mut internet = Internet::with(&[]).await;
    let visitor = internet.start_authority(443, DAY).await;
    let sablon = internet.serve().await;
    has_logged(&sablon, "No certificate was issued", 2).await;
    let (_, report) = doctor(&sablon).await;
    assert!(
        report.contains("record: studio.test A") && report.contains("*.studio.test A"),
        "{report}"
    );
    // The first visitor suggests that the name now leads here, which is worth one more try.
    for _ in 0..2 {
        assert!(visitor.try_get(STUDIO, &[]).is_err());
        assert!(visitor.try_get(STUDIO, &[]).is_err());
        assert_eq!(internet.orders(), 3);
        sablon.serve_again().await;
    }
}

#[tokio::test]
async fn where_tls_cannot_be_checked_plain_http_is() {
    let mut internet = Internet::with(&[ADDRESSES]).await;
    let visitor = internet.start_authority(444, DAY).await;
    let sablon = internet.serve().await;
    has_logged(&sablon, "No certificate was issued", 2).await;
    visitor.get(STUDIO, &[]).has("http/2 200");
}

#[tokio::test]
async fn certificates_are_renewed_even_by_an_authority_that_has_lost_the_account() {
    let mut internet = Internet::with(&[ADDRESSES, DELEGATION]).await;
    internet.start_authority(443, 12).await;
    let sablon = internet.serve().await;
    has_logged(&sablon, "got a certificate", 2).await;
    let visitor = internet.start_authority(443, DAY).await;
    has_logged(&sablon, "got a certificate", 4).await;
    let serves = async || visitor.try_get("https://a.studio.test", &[]).is_ok();
    eventually("the new wildcard is served", serves).await;
    visitor.get(STUDIO, &[]).has("http/2 200");
}
