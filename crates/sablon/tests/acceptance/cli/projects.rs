//! Making, showing, switching and removing projects.

use sablon_protocol::api::NewProject;
use serde_json::json;

use super::User;

#[tokio::test]
async fn a_project_is_made_shown_and_changed() {
    let user = User::new().await;
    assert!(user.ok("sablon starters").await.contains("vite-react  5173"));
    assert_eq!(user.ok("sablon list").await, "");
    assert_eq!(user.json("sablon list --json").await, json!([]));

    let made = user.types("sablon new site --starter static").await;
    assert!(made.stdout.starts_with("Created site") && made.stderr.contains("sablon preview site"));
    let shop = user
        .json(
            "KEY=secret sablon new shop --memory 1G --cpus 0.5 --disk 2048 -e KEY -e MODE=a=b \
             --label team=web --setup 'echo ready > /tmp/setup' --json",
        )
        .await;
    assert_eq!(json!([shop["memory_mb"], shop["cpus"], shop["disk_mb"]]), json!([1024, 0.5, 2048]));
    let id = shop["id"].as_str().unwrap();
    assert_eq!(user.json(&format!("sablon status {id} --json")).await, shop);
    let status = user.ok("sablon status shop").await;
    for part in [id, "not_started", "1 GB", "KEY, MODE", "team=web"] {
        assert!(status.contains(part) && !status.contains("secret"), "{part} in {status}");
    }

    let show = "sablon exec shop -- 'echo $KEY $MODE; cat /tmp/setup'";
    assert_eq!(user.ok(show).await, "secret a=b\nready\n");
    user.ok("sablon set shop --unset KEY --env MODE=c --setup 'echo again > /tmp/setup'").await;
    user.ok("sablon restart shop").await;
    assert_eq!(user.ok(show).await, "c\nagain\n");

    let names = async |filter| user.ok(&format!("sablon list {filter} | cut -d' ' -f1")).await;
    assert_eq!(names("--label team=web").await, "NAME\nshop\n");
    assert_eq!(names("--state not_started").await, "NAME\nsite\n");
    user.fails("sablon new shop", "shop").await;
    user.fails("sablon new blog --starter rails", "rails").await;
    user.fails("sablon status nowhere", "nowhere").await;
    user.fails("sablon status ..", "..").await;
}

#[tokio::test]
async fn list_shows_every_page_and_colours_only_a_terminal() {
    let user = User::new().await;
    for number in 0..105 {
        user.sablon.project(&format!("project-{number}")).await;
    }
    let table = user.ok("sablon list").await;
    let column = table.find("STATE").unwrap();
    assert_eq!(table.lines().filter(|row| row[column..].starts_with("not_started")).count(), 105);
    assert!(!table.contains('\x1b'));

    let header = async |line| user.at_terminal(line).shows("project-").await;
    assert!(header("sablon list").await.contains('\x1b'));
    assert!(!header("NO_COLOR=1 sablon list").await.contains('\x1b'));
}

#[tokio::test]
async fn the_power_commands_report_the_state_that_events_follow() {
    let user = User::with_shop().await;
    let mut events = user.starts("sablon events shop");
    let mut records = user.starts("sablon events shop --json");
    events.prints("not_started").await;
    assert!(
        serde_json::from_str::<serde_json::Value>(&records.prints("not_started").await).is_ok()
    );

    assert!(user.ok("sablon open shop").await.contains("running"));
    events.prints("running").await;
    for (verb, state) in
        [("pause", "paused"), ("start", "running"), ("restart", "running"), ("stop", "off")]
    {
        assert_eq!(user.ok(&format!("sablon {verb} shop")).await, format!("shop is {state}.\n"));
        events.prints(state).await;
    }
    assert_eq!(user.json("sablon start shop --json").await["sandbox"]["state"], "running");
    user.ok("sablon remove shop --yes").await;
    assert_eq!(events.exits().await, Some(1));
}

#[tokio::test]
async fn nothing_is_deleted_without_confirmation() {
    let user = User::with_shop().await;
    user.ok("sablon exec shop -- touch work").await;
    for verb in ["delete", "remove"] {
        user.fails(&format!("echo shop | sablon {verb} shop"), "--yes").await;
        user.fails(&format!("sablon {verb} shop --confirm shoe"), "name").await;
        let mut terminal = user.at_terminal(&format!("sablon {verb} shop"));
        terminal.shows("Type its name").await;
        terminal.press("yes\n");
        assert_eq!(terminal.exits().await, Some(1));
    }
    assert_eq!(user.ok("sablon exec shop -- ls").await, "work\n");

    let mut terminal = user.at_terminal("sablon delete shop");
    terminal.shows("Type its name").await;
    terminal.press("shop\n");
    assert_eq!(terminal.exits().await, Some(0));
    assert_eq!(user.ok("sablon exec shop -- ls").await, "");
    user.ok("sablon remove shop --confirm shop").await;
    assert_eq!(user.ok("sablon list").await, "");
}

#[tokio::test]
async fn text_from_a_sandbox_cannot_drive_the_terminal() {
    let user = User::new().await;
    let setup = Some("true '\x1b[2J'\ntrue".to_owned());
    let new = NewProject { name: "shop".into(), setup, ..NewProject::default() };
    let shop = user.sablon.project_with(new).await;
    shop.api.write_file("a\x1b[2J\nb", "needle \x1b[2J\r\u{9b}\u{202e}.").await.unwrap();

    for line in [
        "sablon status shop",
        "sablon files ls shop",
        "sablon files search shop needle",
        r"sablon files ls shop $'\e[2J' 2>&1 || true",
    ] {
        let text = user.ok(line).await;
        assert!(
            text.contains("[2J") && !text.contains(['\x1b', '\r', '\u{9b}', '\u{202e}']),
            "{text:?}"
        );
    }
}

#[tokio::test]
async fn the_image_is_shown_and_a_bad_one_changes_nothing() {
    let user = User::new().await;
    let image = user.json("sablon image --json").await;
    assert_eq!(image["source"], "default");
    assert!(user.ok("sablon image show").await.contains(image["id"].as_str().unwrap()));

    user.fails("sablon image set ./missing.tar", "Cannot read ./missing.tar").await;
    user.fails("mkdir plain; sablon image set ./plain", "not an OCI layout").await;
    user.fails("touch plain/oci-layout; sablon image set plain", "index.json").await;
    assert_eq!(user.json("sablon image show --json").await, image);
    assert_eq!(user.json("sablon image reset --json").await, image);
}
