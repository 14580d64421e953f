//! A preview whose sandbox is not running, or whose app does not listen yet.

use sablon_protocol::api::{NewProject, State};

use super::*;

#[tokio::test]
async fn a_request_wakes_the_sandbox_and_is_served() {
    let sablon = Sablon::start().await;
    let shop = App::serving(&sablon, "shop").await;
    let pid = text(shop.get("/pid")).await;
    shop.project.api.pause().await.unwrap();
    assert_eq!(text(shop.get("/pid")).await, pid);
    shop.project.api.stop().await.unwrap();
    assert_eq!(text(shop.request(Method::POST, "/echo").body("kept")).await, "kept");
}

#[tokio::test]
async fn a_browser_gets_a_waiting_page_while_a_program_is_held() {
    let sablon = Sablon::start().await;
    let shop = App::absent(&sablon, "shop").await;
    let page = send(shop.navigate("/")).await;
    assert_eq!((page.status().as_u16(), &*header(&page, "cache-control")), (503, "no-store"));
    eventually("the page says what it waits for", async || {
        text(shop.get("/.sablon/progress")).await.contains("Nothing listens on port 3000")
    })
    .await;

    let mut held = shop.dial("POST /echo", &["content-length: 4"]).await;
    held.write_all(b"kept").await.unwrap();
    shop.serve().await;
    assert!(read_until(&mut held, "kept").await.starts_with("HTTP/1.1 200"));
    assert_eq!(send(shop.get("/.sablon/progress")).await.status(), 204);
}

#[tokio::test]
async fn a_program_is_told_at_last_that_nothing_listens() {
    let sablon = Sablon::start().await;
    let shop = App::absent(&sablon, "shop").await;
    let problem = problem(shop.get("/"), Code::NothingListening).await;
    assert!(problem.detail.contains("3000"), "{problem:?}");
}

#[tokio::test]
async fn a_tab_left_open_does_not_undo_turning_off() {
    let sablon = Sablon::start().await;
    let shop = App::serving(&sablon, "shop").await;
    shop.project.api.stop().await.unwrap();
    assert!(text(shop.get("/.sablon/progress")).await.contains("The sandbox is off"));
    let in_french = shop.get("/.sablon/progress").header("accept-language", "fr-FR,en;q=0.5");
    assert!(text(in_french).await.contains("La sandbox est éteinte"));
    let redial = (shop.anonymous(Method::GET, shop.host(), "/"))
        .header("cookie", shop.cookie().await)
        .header("origin", &shop.preview.url)
        .header("user-agent", "Mozilla/5.0")
        .header("upgrade", "websocket");
    problem(redial, Code::Asleep).await;
    assert_eq!(shop.project.state().await, State::Off);
}

#[tokio::test]
async fn a_failed_sandbox_shows_its_reason_and_stays_failed() {
    let sablon = Sablon::start().await;
    let new = NewProject { name: "shop".into(), memory_mb: Some(128), ..NewProject::default() };
    let shop = App::of(sablon.project_with(new).await).await;
    let glutton = NewService { command: "tail /dev/zero".into(), port: None };
    // The sandbox may fail before this is answered.
    let _ = shop.project.api.put_service("glutton", &glutton).await;
    eventually("it has failed", async || shop.project.state().await == State::Failed).await;

    let failure = shop.project.api.get().await.unwrap().sandbox.failure.unwrap();
    assert_eq!(problem(shop.get("/"), Code::OutOfMemory).await.detail, failure.message);
    let page = text(shop.navigate("/")).await;
    assert!(page.contains("The sandbox has failed") && page.contains("128"), "{page}");
    assert_eq!(shop.project.state().await, State::Failed);
}
