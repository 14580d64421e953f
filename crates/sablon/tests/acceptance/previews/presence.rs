//! Which requests are activity.

use std::time::Duration;

use sablon_protocol::{Code, api::State};
use sablon_testbed::{Method, Sablon};
use tokio::time::sleep;

use super::{App, problem, read_until, send, text};
use crate::idle::{IMPATIENT, LIMIT, outlasts_the_limit};

#[tokio::test]
async fn a_programs_request_lasts_as_long_as_its_answer_and_wakes_the_sandbox() {
    let sablon = Sablon::with(IMPATIENT).await;
    let shop = App::serving(&sablon, "shop").await;
    outlasts_the_limit(&shop.project, async || {
        let mut events = shop.dial("GET /events", &[]).await;
        read_until(&mut events, "first").await;
        sleep(2 * LIMIT).await;
    })
    .await;
    assert_eq!(send(shop.get("/")).await.status(), 200);
}

#[tokio::test]
async fn a_pages_own_requests_wake_nothing_and_a_click_does() {
    let sablon = Sablon::with(IMPATIENT).await;
    let shop = App::serving(&sablon, "shop").await;
    let from_page =
        |method, path| shop.request(method, path).header("sec-fetch-site", "same-origin");
    let _stream = send(from_page(Method::GET, "/events")).await;
    let poll = async {
        loop {
            // One that the pause catches in flight waits for the resume.
            _ = from_page(Method::GET, "/").timeout(LIMIT).send().await;
            sleep(Duration::from_millis(100)).await;
        }
    };
    tokio::select! { _ = shop.project.reaches(State::Paused) => {}, () = poll => {} }
    problem(from_page(Method::GET, "/"), Code::Asleep).await;

    let caused = from_page(Method::POST, "/echo").header("cookie", "sablon-input=1").body("tea");
    let (answer, _) = tokio::join!(text(caused), async {
        sleep(Duration::from_millis(100)).await;
        send(from_page(Method::POST, "/.sablon/input")).await
    });
    assert_eq!(answer, "tea");
}

#[tokio::test]
async fn only_pages_get_the_script_and_under_their_own_policy() {
    let sablon = Sablon::start().await;
    let shop = App::serving(&sablon, "shop").await;
    let page = "/with?content-type=text/html&content-length=0";
    let strict = format!("{page}&content-security-policy=script-src 'nonce-abc'");
    assert_eq!(text(shop.navigate(page)).await, r#"<script src="/.sablon/input.js"></script>"#);
    assert!(text(shop.navigate(&strict)).await.contains(r#"nonce="abc""#));

    let download = format!("{page}&content-disposition=attachment");
    for untouched in
        [shop.get(page), shop.navigate(&download), shop.navigate("/with?content-type=text/plain")]
    {
        assert_eq!(text(untouched).await, "");
    }
}

#[tokio::test]
async fn the_script_comes_after_a_doctype_and_before_the_pages_own() {
    let sablon = Sablon::start().await;
    let shop = App::serving(&sablon, "shop").await;
    let sent = send(shop.navigate("/page")).await.bytes().await.unwrap();
    assert_eq!(sent, "\u{feff}\r\n<!DocType html><script src=\"/.sablon/input.js\"></script><p>");
}
