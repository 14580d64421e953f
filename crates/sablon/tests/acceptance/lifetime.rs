//! A lifetime ends a sandbox whatever it is doing.

use sablon_protocol::api::{Cause, Ending, NewLifetime, NewProject, ProjectChanges, State};
use sablon_testbed::{Project, Sablon, eventually};

fn lifetime(lasts: &str, then: Ending, kept_for: Option<&str>) -> Option<NewLifetime> {
    Some(NewLifetime { lasts: lasts.into(), then: Some(then), kept_for: kept_for.map(Into::into) })
}

async fn give(project: &Project, lifetime: Option<NewLifetime>) {
    project.api.change(&ProjectChanges { lifetime, ..Default::default() }).await.unwrap();
}

async fn is_removed(sablon: &Sablon) {
    let is_empty = async || sablon.client.projects(&Default::default()).await.unwrap().is_empty();
    eventually("the project is removed", is_empty).await;
    sablon.leaves_nothing().await;
}

#[tokio::test]
async fn it_pauses_or_stops_a_busy_sandbox_which_gets_more_time_when_it_starts_again() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run("true").await;
    for (then, state) in [(Ending::Pause, State::Paused), (Ending::Stop, State::Off)] {
        shop.api.keep_alive(600.0).await.unwrap();
        give(&shop, lifetime("1ms", then, None)).await;
        assert_eq!(shop.reaches(state).await.cause, Cause::Lifetime);
        let again = shop.api.start().await.unwrap();
        let left = again.lifetime.unwrap().ends_at.duration_since(jiff::Timestamp::now());
        assert!(left.as_secs() > 200, "{left}");
    }
    give(&shop, Some(NewLifetime::default())).await;
    assert_eq!(shop.api.get().await.unwrap().lifetime, None);
}

#[tokio::test]
async fn it_removes_a_project_that_never_ran_or_is_due_after_a_restart_or_was_left_paused() {
    let sablon = Sablon::start().await;
    let new = |lifetime| NewProject { name: "shop".into(), lifetime, ..Default::default() };
    sablon.project_with(new(lifetime("1ms", Ending::Remove, None))).await;
    is_removed(&sablon).await;

    sablon.project_with(new(lifetime("2s", Ending::Remove, None))).await;
    sablon.serve_again().await;
    is_removed(&sablon).await;

    let shop = sablon.project("shop").await;
    shop.run("true").await;
    give(&shop, lifetime("1h", Ending::Pause, Some("1s"))).await;
    shop.api.pause().await.unwrap();
    is_removed(&sablon).await;
}
