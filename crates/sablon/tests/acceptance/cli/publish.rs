//! `publish` and `app`.

use serde_json::json;

use super::User;

async fn with_site() -> User {
    let user = User::new().await;
    user.ok("sablon new shop --starter static --env WHO=me").await;
    user
}

#[tokio::test]
async fn a_site_is_published_managed_and_removed() {
    let user = with_site().await;
    let plan = user.ok("sablon publish shop --dry-run").await;
    assert!(plan.contains("kind    static") && plan.contains("lacks   WHO"), "{plan}");
    user.fails("sablon app shop releases", "Publish it first").await;

    let page = user.ok("url=$(sablon publish shop); echo $url >url; curl -s $url").await;
    assert!(page.contains("Hello from a static site"), "{page}");
    let failed = user.types("sablon publish shop --build 'echo oh no; false'").await;
    assert!(
        failed.code == 1 && failed.stdout.is_empty() && failed.stderr.contains("\noh no\n"),
        "{failed:?}"
    );
    let third =
        user.json("sablon publish shop --copy-all --build 'echo $WHO >index.html' --json").await;
    assert_eq!((&third["number"], &third["state"]), (&json!(3), &json!("live")));
    assert_eq!(user.ok("sablon publish shop >/dev/null; curl -s $(cat url)").await, "me\n");
    assert!(user.ok("sablon app shop logs --build 2").await.contains("oh no"));

    assert_eq!(user.ok("sablon app shop rollback 1 >&2; curl -s $(cat url)").await, page);
    let app = user.json("sablon app shop set --always-on -e A=b --unset WHO --json").await;
    assert_eq!((&app["always_on"], &app["env"]), (&json!(true), &json!(["A"])));
    user.ok("sablon app shop download-data data.zip && unzip -t data.zip").await;
    user.fails("sablon app shop restore-data data.zip", "--yes").await;
    user.ok("sablon app shop restore-data data.zip --yes && sablon app shop unpublish").await;
    assert!(user.ok("sablon app shop").await.contains("unpublished"));
    user.fails("sablon app shop remove --confirm shop", "app's name").await;
    user.ok("sablon app shop remove --yes").await;
    assert_eq!(user.json("sablon app shop --json").await, json!([]));
}

#[tokio::test]
async fn at_a_terminal_it_offers_to_copy_variables_and_ctrl_c_cancels() {
    let user = with_site().await;
    let mut terminal = user.at_terminal("sablon publish shop --build 'echo by $WHO; sleep 600'");
    terminal.shows("Copy them to the app?").await;
    terminal.press("y\r");
    terminal.shows("by me").await;
    terminal.press("\x03");
    terminal.shows("cancelled").await;
    assert_eq!(user.json("sablon app shop releases --json").await[0]["state"], "failed");
}
