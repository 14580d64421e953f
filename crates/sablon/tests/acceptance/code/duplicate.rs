//! A copy has all that the original had, and goes its own way.

use sablon_client::Power;
use sablon_protocol::{
    Code,
    api::{NewProject, NewService, ProjectChanges, State},
};
use sablon_testbed::{Sablon, eventually};

use crate::{commands::refusal, versions::listing};

#[tokio::test]
async fn a_project_is_duplicated_from_any_state() {
    let sablon = Sablon::start().await;
    let shop = sablon
        .project_with(NewProject {
            name: "shop".into(),
            memory_mb: Some(256),
            env: [("KEY".into(), "hunter2".into())].into(),
            labels: [("team".into(), "web".into())].into(),
            ..NewProject::default()
        })
        .await;
    let install = Some("mkdir node_modules; touch node_modules/a".into());
    shop.api.change(&ProjectChanges { install, ..Default::default() }).await.unwrap();
    let service = NewService { command: "echo $KEY >/tmp/served; sleep 600".into(), port: None };
    shop.api.put_service("dev", &service).await.unwrap();
    shop.run("echo one >page; echo {} >package.json; mkdir node_modules; touch node_modules/a")
        .await;
    let first = shop.api.save_version("first").await.unwrap();
    shop.run("echo two >page; echo A=b >.env; echo rows >/data/rows").await;
    let (files, settings) = (listing(&shop).await, shop.api.get().await.unwrap());

    let powers = [Power::Start, Power::Pause, Power::Stop, Power::Archive];
    let names = ["shop copy", "shop copy 2", "shop copy 3", "shop copy 4"];
    for (power, name) in powers.into_iter().zip(names) {
        shop.api.power(power).await.unwrap();
        let changes = shop.timeline().await.len();
        let made = shop.api.duplicate(None).await.unwrap();
        assert_eq!(shop.timeline().await.len(), changes);
        assert_eq!((&*made.name, made.sandbox.state), (name, State::NotStarted));
        assert_eq!((made.limits, &made.labels), (settings.limits, &settings.labels));

        let copy = sablon.existing(made);
        assert_eq!(listing(&copy).await, files);
        let is_served = async || copy.exec("cat /tmp/served").await.stdout == "hunter2\n";
        eventually("the copy's service runs", is_served).await;
        copy.api.restore_version(&first.id).await.unwrap();
        assert_eq!(copy.run("cat page /data/rows; echo mine >/data/rows").await, "one\nrows\n");
        copy.api.stop().await.unwrap();
    }
    assert_eq!(shop.run("cat page /data/rows").await, "two\nrows\n");
    assert_eq!(shop.api.versions().await.unwrap(), [first]);

    let archives = sablon.archives().len();
    assert_eq!(refusal(shop.api.duplicate(Some("SHOP".into())).await), Code::AlreadyExists);
    assert_eq!(refusal(shop.api.duplicate(Some("a/b".into())).await), Code::InvalidRequest);
    assert_eq!(sablon.archives().len(), archives);
}

#[tokio::test]
async fn a_copy_that_has_never_run_outlives_the_server_and_the_original() {
    let sablon = Sablon::start().await;
    let new = NewProject { name: "a".into(), starter: Some("static".into()), ..Default::default() };
    let site = sablon.project_with(new).await;
    let fresh = sablon.existing(site.api.duplicate(None).await.unwrap());
    site.run("rm style.css").await;
    let edited = sablon.existing(site.api.duplicate(None).await.unwrap());
    site.api.remove("a").await.unwrap();
    sablon.serve_again().await;
    assert_eq!(fresh.run("ls").await, "index.html\nstyle.css\n");
    assert_eq!(edited.run("ls").await, "index.html\n");
}
