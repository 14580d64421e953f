//! Coming back: the install command, and then the services.

use sablon_protocol::api::{NewProject, NewService, Operation, ProjectChanges, WarningKind};
use sablon_testbed::{Project, Sablon, eventually};

/// An app whose one dependency is a tarball beside it, since the test has no registry.
const APP: &str = r#"set -e; mkdir -p web package; cd package
    echo '{"name": "greeting", "version": "1.0.0"}' >package.json
    echo 'module.exports = "hello"' >index.js
    cd ../web; tar -czf greeting.tgz -C .. package; rm -r ../package
    echo {} >package.json; npm install --no-audit --offline ./greeting.tgz"#;

async fn archived_app(sablon: &Sablon) -> Project {
    let env = [("npm_config_offline".into(), "true".into())].into();
    let setup = Some("echo setup >>/tmp/order".into());
    let shop = sablon
        .project_with(NewProject { name: "shop".into(), env, setup, ..Default::default() })
        .await;
    shop.run(APP).await;
    let command = "cd web && node -p 'require(`greeting`)' >>/tmp/order; sleep 600".into();
    shop.api.put_service("dev", &NewService { command, port: None }).await.unwrap();
    shop.api.archive().await.unwrap();
    shop
}

async fn set_install(project: &Project, command: &str) {
    let install = Some(command.into());
    project.api.change(&ProjectChanges { install, ..Default::default() }).await.unwrap();
}

async fn operations(project: &Project) -> Vec<Operation> {
    let timeline = project.timeline().await;
    let mut kinds: Vec<_> =
        timeline.iter().filter_map(|it| Some(it.sandbox.operation?.kind)).collect();
    kinds.dedup();
    kinds
}

#[tokio::test]
async fn the_install_is_worked_out_and_runs_once_between_setup_and_the_services() {
    let sablon = Sablon::start().await;
    let shop = archived_app(&sablon).await;
    eventually("the service has run", async || {
        shop.run("cat /tmp/order").await == "setup\nhello\n"
    })
    .await;
    assert!(
        shop.api
            .log("install", 0, false)
            .await
            .unwrap()
            .text()
            .await
            .unwrap()
            .contains("added 1 package")
    );

    shop.api.restart().await.unwrap();
    use Operation::{Archiving, Installing, Restoring, SettingUp};
    assert_eq!(
        operations(&shop).await,
        [SettingUp, Archiving, Restoring, SettingUp, Installing, SettingUp]
    );
}

#[tokio::test]
async fn an_install_that_fails_warns_and_stays_due_even_across_another_archive() {
    let sablon = Sablon::start().await;
    let shop = archived_app(&sablon).await;
    set_install(&shop, "exit 3").await;
    assert_eq!(
        shop.api.start().await.unwrap().sandbox.warnings[0].kind,
        WarningKind::InstallFailed
    );

    shop.api.archive().await.unwrap();
    set_install(&shop, "").await;
    assert_eq!(shop.api.start().await.unwrap().sandbox.warnings, []);
    shop.run("ls web/node_modules/greeting").await;
}

#[tokio::test]
async fn a_later_install_that_succeeds_does_not_hide_an_earlier_one_that_fails() {
    let sablon = Sablon::start().await;
    let shop = archived_app(&sablon).await;
    let second = APP.replace("web", "docs");
    shop.run(&format!("mv web/greeting.tgz saved.tgz; echo broken >web/greeting.tgz; {second}"))
        .await;
    shop.api.archive().await.unwrap();
    for _ in 0..2 {
        assert_eq!(
            shop.api.start().await.unwrap().sandbox.warnings[0].kind,
            WarningKind::InstallFailed
        );
        shop.run("rm -rf web/node_modules").await;
        shop.api.archive().await.unwrap();
    }
}

#[tokio::test]
async fn a_log_is_read_from_the_archive() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let command = "seq 400000; sleep 600".into();
    shop.api.put_service("dev", &NewService { command, port: None }).await.unwrap();
    let read =
        async |offset| shop.api.log("dev", offset, false).await.unwrap().text().await.unwrap();
    eventually("it is all logged", async || read(0).await.ends_with("400000\n")).await;
    let log = read(0).await;

    shop.api.archive().await.unwrap();
    assert!(read(0).await == log && read(2_500_000).await == log[2_500_000..]);
    assert!(shop.view().await.archived);
}

#[tokio::test]
async fn a_database_that_was_being_written_has_its_rows() {
    const WRITER: &str = r#"python3 -uc '
import itertools, sqlite3
db = sqlite3.connect("/data/app.db", isolation_level=None)
db.executescript("pragma journal_mode = wal; create table rows (n)")
for n in itertools.count(1):
    db.execute("insert into rows values (?)", [n])
    print(n)' >committed 2>&1 & until (($(wc -l <committed) > 200)); do sleep 0.05; done"#;
    const CHECK: &str = r#"python3 -c '
import sqlite3
db = sqlite3.connect("/data/app.db")
rows, = db.execute("select count(*) from rows").fetchone()
print(*db.execute("pragma integrity_check").fetchone(), rows >= len(open("committed").readlines()))'"#;
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run(&format!("touch committed; {WRITER}")).await;
    shop.api.archive().await.unwrap();
    assert_eq!(shop.run(CHECK).await, "ok True\n");
}
