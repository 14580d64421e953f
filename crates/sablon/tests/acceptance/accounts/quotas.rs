//! A team's quotas bind that team, and no other.

use futures::future::join_all;
use sablon_protocol::{
    Code,
    api::{Cause, NewProject, NewTemplate, ProjectChanges, State, TeamChanges, TeamQuota},
};
use sablon_testbed::Sablon;

use super::Team;
use crate::commands::refusal;

async fn set(sablon: &Sablon, quota: TeamQuota) {
    let changes = TeamChanges { quota: Some(quota), ..TeamChanges::default() };
    sablon.client.change_team("ours", &changes).await.unwrap();
}

#[tokio::test]
async fn the_last_place_of_a_team_goes_to_one_project_even_after_a_crash() {
    let sablon = Sablon::start().await;
    let ours =
        Team::with_quota(&sablon, "ours", TeamQuota { running: Some(1), ..Default::default() })
            .await;
    let projects = join_all(["a", "b", "c", "d", "e"].map(|name| ours.project(name))).await;
    let starts = join_all(projects.iter().map(|project| project.api.start())).await;
    let (first, refused) =
        (starts.iter().position(Result::is_ok).unwrap(), starts.into_iter().filter(Result::is_err));
    assert_eq!(Vec::from_iter(refused.map(refusal)), [Code::QuotaExceeded; 4]);
    sablon.project("other").await.run("true").await;

    sablon.crash("server").await;
    let (running, waiting) = (&projects[first], &projects[(first + 1) % 5]);
    assert_eq!(ours.operator.team().await.unwrap().used.running, 1);
    assert_eq!(refusal(waiting.api.start().await), Code::QuotaExceeded);
    running.api.pause().await.unwrap();
    waiting.run("true").await;
    assert_eq!(refusal(running.api.start().await), Code::QuotaExceeded);
    assert_eq!(running.state().await, State::Paused);
}

#[tokio::test]
async fn nothing_takes_a_team_past_its_disk() {
    let sablon = Sablon::start().await;
    let ours =
        Team::with_quota(&sablon, "ours", TeamQuota { disk_mb: Some(250), ..Default::default() })
            .await;
    let sized =
        |name: &str| NewProject { name: name.into(), disk_mb: Some(100), ..Default::default() };
    let wanted = ["a", "b", "c", "d"].map(sized);
    let made = join_all(wanted.iter().map(|new| ours.operator.create_project(new))).await;
    let [first, _] = &Vec::from_iter(made.into_iter().flatten())[..] else { panic!("not two") };
    let api = ours.operator.project(&first.id);
    api.start().await.unwrap();

    let resize = |disk_mb| ProjectChanges { disk_mb: Some(disk_mb), ..Default::default() };
    let renamed_too = ProjectChanges { name: Some("renamed".into()), ..resize(151) };
    assert_eq!(refusal(api.change(&renamed_too).await), Code::QuotaExceeded);
    assert_eq!(api.get().await.unwrap().name, first.name);
    assert_eq!(refusal(api.duplicate(None).await), Code::QuotaExceeded);
    let fork =
        NewProject { name: "fork".into(), fork: Some(first.name.clone()), ..Default::default() };
    assert_eq!(refusal(ours.operator.create_project(&fork).await), Code::QuotaExceeded);
    // It is refused before it is read.
    assert_eq!(
        refusal(ours.operator.import_zip(&sized("import"), "no zip").await),
        Code::QuotaExceeded
    );
    let snapshot = NewTemplate { name: None, image: None, project: Some(first.name.clone()) };
    assert_eq!(refusal(ours.operator.add_template(&snapshot).await), Code::QuotaExceeded);
    api.write_file("index.html", "Hello").await.unwrap();
    assert_eq!(refusal(api.publish(&Default::default(), true).await), Code::QuotaExceeded);
    api.change(&resize(150)).await.unwrap();
    assert_eq!(ours.operator.team().await.unwrap().used.disk_mb, 250);

    // A team that is over its quota can still make room.
    set(&sablon, TeamQuota { disk_mb: Some(10), ..Default::default() }).await;
    api.change(&resize(120)).await.unwrap();
}

#[tokio::test]
async fn a_team_whose_hours_run_out_is_paused_until_it_has_more() {
    let sablon = Sablon::start().await;
    let two_seconds = TeamQuota { monthly_hours: Some(2.0 / 3600.0), ..Default::default() };
    let ours = Team::with_quota(&sablon, "ours", two_seconds).await;
    let (shop, other) = (ours.project("shop").await, sablon.project("other").await);
    other.run("true").await;
    shop.run("sleep 600 >/dev/null 2>&1 &").await;

    assert_eq!(shop.reaches(State::Paused).await.cause, Cause::Quota);
    assert_eq!(other.state().await, State::Running);
    sablon.serve_again().await;
    assert_eq!(refusal(shop.api.start().await), Code::QuotaExceeded);
    set(&sablon, TeamQuota { monthly_hours: Some(1.0), ..Default::default() }).await;
    shop.run("pgrep -x sleep").await;
}

#[tokio::test]
async fn a_setup_command_uses_hours_too() {
    let sablon = Sablon::start().await;
    let two_seconds = TeamQuota { monthly_hours: Some(2.0 / 3600.0), ..Default::default() };
    let shop = Team::with_quota(&sablon, "ours", two_seconds).await.project("shop").await;
    let setup = ProjectChanges { setup: Some("sleep 600".into()), ..Default::default() };
    shop.api.change(&setup).await.unwrap();
    shop.api.start().await.unwrap_err();
    assert_eq!(shop.reaches(State::Off).await.cause, Cause::Quota);
    assert_eq!(refusal(shop.api.start().await), Code::QuotaExceeded);
}

#[tokio::test]
async fn no_sandbox_is_made_resized_or_started_past_the_memory_allowed() {
    let sablon = Sablon::start().await;
    let ours = Team::new(&sablon, "ours").await;
    let shop = ours.project("shop").await;
    set(&sablon, TeamQuota { memory_mb: Some(512), ..Default::default() }).await;
    assert_eq!(refusal(shop.api.start().await), Code::QuotaExceeded);
    let large = NewProject { name: "large".into(), memory_mb: Some(513), ..Default::default() };
    assert_eq!(refusal(ours.operator.create_project(&large).await), Code::QuotaExceeded);

    let resize = |memory_mb| ProjectChanges { memory_mb: Some(memory_mb), ..Default::default() };
    shop.api.change(&resize(512)).await.unwrap();
    shop.run("true").await;
    assert_eq!(refusal(shop.api.change(&resize(513)).await), Code::QuotaExceeded);
}
