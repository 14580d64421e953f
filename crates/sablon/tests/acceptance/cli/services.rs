//! `service`, `logs`, `ports` and `preview`.

use sablon_testbed::eventually;

use super::User;

#[tokio::test]
async fn a_service_is_added_followed_previewed_and_removed() {
    let user = User::with_shop().await;
    user.fails("sablon logs shop", "no services").await;
    let add = "sablon service add shop web --port 8000 -- 'echo up; python3 -m http.server $PORT'";
    assert_eq!(user.ok(add).await, "web is running.\n");
    let mut log = user.starts("sablon logs shop -f");
    log.prints("up").await;
    let ports = async || user.ok("sablon ports shop").await;
    eventually("it listens", async || ports().await.contains("8000  python")).await;

    user.ok("echo served | sablon cp - shop:index.html; sablon pause shop").await;
    let link = user.ok("sablon preview shop").await;
    assert!(link.starts_with("http://8000-") && link.split_whitespace().count() == 1, "{link}");
    assert!(user.ok("sablon status shop").await.contains("running"));
    let preview = user.json("sablon preview shop 8000 --json").await;
    let (token, url) = (preview["token"].as_str().unwrap(), &preview["url"]);
    let fetch = format!("curl -fsS -H 'X-Sablon-Preview-Token: {token}' {url}");
    assert_eq!(user.ok(&fetch).await, "served\n");
    log.prints("GET /").await;

    assert_eq!(user.ok("sablon service restart shop web").await, "web is running.\n");
    log.prints("up").await;
    assert_eq!(user.ok("sablon service stop shop web").await, "web is stopped.\n");
    assert!(user.ok("sablon service list shop").await.contains("web   stopped  8000"));
    assert_eq!(user.json("sablon service start shop web --json").await["state"], "running");

    user.ok("sablon service add shop worker sleep 600").await;
    user.fails("sablon logs shop", "web, worker").await;
    assert!(user.ok("sablon logs shop web").await.contains("\nup\n"));
    user.ok("sablon service remove shop web").await;
    user.fails("sablon service start shop web", "web").await;
    assert_eq!(user.json("sablon service list shop --json").await[0]["command"], "sleep 600");
}
