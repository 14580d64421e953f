//! A backup of one installation comes up as another.

use std::{fs::File, io, process::Stdio};

use sablon_protocol::{
    Id,
    api::{NewMessage, NewProject, NewTemplate, State},
};
use sablon_testbed::{
    Sablon,
    model::{ScriptedModel, says},
};
use serde_json::json;

use super::{Site, find, named};
use crate::{
    commands::env,
    images::oci::{Image, Layout},
    publishing::{App, dockerfile::with_dockerfile},
};

/// Commits pairs of rows that add up to nothing, for ever.
const LEDGER: &str = r#"sqlite3 /data/db 'PRAGMA journal_mode=WAL; CREATE TABLE t (n, noise)' &&
    (while :; do echo 'BEGIN; INSERT INTO t VALUES (1, randomblob(999)), (-1, 0); COMMIT;
    .shell sleep 0.01' | sed 's/^ *//'; done | sqlite3 /data/db) >/dev/null 2>&1 &
    until [ "$(sqlite3 /data/db 'SELECT count(*) > 0 FROM t' 2>/dev/null)" = 1 ]; do sleep 0.1; done"#;

#[tokio::test]
async fn everything_comes_up_on_a_machine_whose_default_image_is_another_build() {
    let (old, new) = (Site::new(), Site::new());
    let sablon = old.serve(&[]).await;
    let (default, token) = (sablon.client.image().await.unwrap().id, sablon.token.clone());

    let states = ["running", "paused", "off", "archived", "failed"];
    for state in states {
        let settings = NewProject { env: env([("PASSWORD", "hunter2")]), ..named(state) };
        let project = sablon.project_with(NewProject { memory_mb: Some(128), ..settings }).await;
        project.run("echo first > note").await;
        project.api.save_version("first").await.unwrap();
        project.run(&format!("echo {state} | tee note > /data/note")).await;
        match state {
            "running" => drop(project.run(LEDGER).await),
            "paused" => drop(project.api.pause().await.unwrap()),
            "off" => drop(project.api.stop().await.unwrap()),
            "archived" => drop(project.api.archive().await.unwrap()),
            _ => assert!(project.exec("tail /dev/zero").await.exit.out_of_memory),
        }
    }
    sablon.project_with(NewProject { starter: "static".parse().ok(), ..named("new") }).await;
    let snapshot =
        NewTemplate { name: Some("base".into()), project: Some("off".into()), image: None };
    sablon.client.add_template(&snapshot).await.unwrap();

    let model = ScriptedModel::start().await;
    model.connect_to(&sablon, &model.as_provided_by("anthropic")).await;
    model.will([says("Tea, then.")]);
    let question: NewMessage = serde_json::from_value(json!({ "text": "What to sell?" })).unwrap();
    let turn = sablon.client.project("running").send(&question).await.unwrap();

    let app = App::published(&sablon, "site").await;
    app.change(json!({ "env": { "API_KEY": "k-51f0" } })).await.unwrap();
    app.publish_edition("two").await.unwrap();
    app.get("/notes?kept").await;
    with_dockerfile(&sablon).await.publish(json!(null)).await;
    let edition = Id::random().to_string();
    let custom = Layout::of([&Image::busybox(&edition)]).tar();
    let custom = sablon.client.upload_image(custom).await.unwrap();
    old.ok("python3 -c \"import sqlite3; sqlite3.connect('data/server/sablon.db', timeout=30)\
        .executescript('CREATE TABLE later (it); INSERT INTO later VALUES (7)')\"");

    let told = old.ok("sablon backup backup; stat -c %a backup");
    assert!(told.starts_with("600\nBacked up 8 projects and 2 apps"), "{told}");
    assert!(told.contains("every secret") && !told.contains("warning"), "{told}");
    assert_eq!(find(&sablon, "paused").await.state().await, State::Paused);
    assert_eq!(app.get("/").await, "two");
    drop(sablon);

    new.ok(&format!(
        "cd cache/images; usual=$(readlink {default}); rm {default}
         cp -al $usual {default} || {{ rm -rf {default}; cp -a $usual {default}; }}
         cd {default}/rootfs; sed -i '1s/$/-later/' var/lib/dpkg/status; touch etc/later-build"
    ));
    new.ok(&format!("sablon restore - < {}", old.text("backup")));
    let table = "import sqlite3; print(*sqlite3.connect('data/server/sablon.db').execute('SELECT * FROM later'))";
    assert_eq!(new.ok(&format!("python3 -c \"{table}\"")), "(7,)\n");
    let sablon = new.serve(&[]).await;
    assert_eq!(sablon.token, token);

    let app = App::of(&find(&sablon, "site").await, "web").await;
    assert_eq!([app.get("/").await, app.get("/notes").await], ["two", "kept\n"]);
    assert_eq!(app.get("/env?API_KEY").await, "k-51f0");
    assert_eq!(app.get("/has?/etc/later-build").await, "false");
    assert!(app.last_build_log().await.contains("[sablon]"));
    app.api.roll_back(None).await.unwrap();
    assert_eq!(app.get("/").await, "one");
    let whole_image = App::of(&find(&sablon, "shop").await, "web").await;
    assert_eq!(whole_image.get("/").await, "Hello one [] 12\n");

    assert_eq!(sablon.client.image().await.unwrap(), custom);
    assert_eq!(sablon.project("custom").await.run("cat /etc/edition").await, edition);
    sablon.client.reset_image().await.unwrap();
    for state in states {
        let project = find(&sablon, state).await;
        let view = project.view().await;
        assert_eq!(view.state, if state == "failed" { State::Failed } else { State::Off });
        assert_eq!(view.archived, state == "archived");
        let seen = project.run("cat note /data/note /etc/later-build; echo $PASSWORD").await;
        assert_eq!(seen, format!("{state}\n{state}\nhunter2\n"));
        let versions = project.api.versions().await.unwrap();
        project.api.restore_version(&versions.last().unwrap().id).await.unwrap();
        assert_eq!(project.run("cat note").await, "first\n");
    }
    let running = find(&sablon, "running").await;
    let audit = "sqlite3 /data/db 'PRAGMA integrity_check; SELECT sum(n), count(*) > 0 FROM t'";
    assert_eq!(running.run(audit).await, "ok\n0|1\n");
    assert_eq!(json!(running.api.turns(9).await.unwrap().items), json!([turn]));
    find(&sablon, "new").await.run("test -e index.html").await;
    let copy = NewProject { template: Some("base".into()), ..named("copy") };
    assert_eq!(sablon.project_with(copy).await.run("cat note").await, "off\n");
    app.publish_edition("three").await.unwrap();
    assert_eq!([app.get("/").await, app.get("/notes").await], ["three", "kept\n"]);
}

async fn filled(sablon: &Sablon, name: &str) -> sablon_testbed::Project {
    let project = sablon.project(name).await;
    project.run(&format!("head -c 3M /dev/urandom > noise; echo {name} > note")).await;
    project
}

#[tokio::test]
async fn whatever_is_archived_replaced_or_removed_while_it_is_written_is_in_it() {
    let (old, new) = (Site::new(), Site::new());
    let sablon = old.serve(&[]).await;
    let names = ["archived", "removed", "emptied", "resized", "revived"];
    for name in names {
        filled(&sablon, name).await;
    }
    sablon.client.project("revived").archive().await.unwrap();

    // With nobody reading, it gets no further than its first volume.
    let mut backup = sablon.cli(&["backup", "-"]).into_std();
    let mut backup = backup.stdout(Stdio::piped()).spawn().unwrap();
    let (mut stream, mut file) =
        (backup.stdout.take().unwrap(), File::create(new.path("backup")).unwrap());
    io::copy(&mut io::Read::take(&mut stream, 1), &mut file).unwrap();
    old.fails("sablon backup second", "another backup");

    sablon.client.project("archived").archive().await.unwrap();
    sablon.client.project("removed").remove("removed").await.unwrap();
    sablon.client.project("emptied").delete("emptied").await.unwrap();
    find(&sablon, "emptied").await.run("test ! -e note").await;
    let larger = serde_json::from_value(json!({ "disk_mb": 12000 })).unwrap();
    sablon.client.project("resized").change(&larger).await.unwrap();
    find(&sablon, "resized").await.run("true").await;
    find(&sablon, "revived").await.run("rm note").await;
    sablon.client.project("revived").archive().await.unwrap();
    sablon.crash("machine").await;

    io::copy(&mut stream, &mut file).unwrap();
    assert!(backup.wait().unwrap().success());
    drop(sablon);
    assert!(!new.ok("sablon restore backup").contains("warning"));
    let sablon = new.serve(&[]).await;
    for name in names {
        assert_eq!(find(&sablon, name).await.run("cat note").await, format!("{name}\n"));
    }
}
