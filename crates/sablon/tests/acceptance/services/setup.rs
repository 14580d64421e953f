//! The setup command, which is logged and listed like a service.

use sablon_protocol::api::{NewProject, ServiceState};
use sablon_testbed::{Project, Sablon, eventually};

use super::{declare, logged, status};
use crate::commands::count;

async fn set_up(sablon: &Sablon, setup: &str, outcome: ServiceState) -> Project {
    let new =
        NewProject { name: "shop".into(), setup: Some(setup.into()), ..NewProject::default() };
    let shop = sablon.project_with(new).await;
    shop.api.start().await.unwrap();
    eventually("the setup has ended", async || status(&shop, "setup").await.state == outcome).await;
    shop
}

#[tokio::test]
async fn what_the_setup_leaves_in_the_background_lives_on_and_is_logged() {
    let sablon = Sablon::start().await;
    let shop = set_up(&sablon, "mkfifo news; (cat news; sleep 600) &", ServiceState::Exited).await;

    declare(&shop, "web", "tail -f /dev/null").await;
    shop.run("echo later > news").await;
    logged(&shop, "setup", "later", 1).await;
    eventually("it still runs", async || count(&shop, "sleep").await == 1).await;
    assert_eq!(status(&shop, "setup").await.exit_code, Some(0));
}

#[tokio::test]
async fn a_setup_that_fails_says_why_and_is_not_retried() {
    let sablon = Sablon::start().await;
    let shop = set_up(&sablon, "echo >> runs; echo broken >&2; exit 3", ServiceState::Failed).await;

    logged(&shop, "setup", "broken", 1).await;
    assert_eq!(status(&shop, "setup").await.exit_code, Some(3));
    assert_eq!(shop.run("sleep 0.5; wc -l < runs").await, "1\n");
}
