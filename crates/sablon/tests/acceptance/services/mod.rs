//! Services: started, supervised and stopped.

mod logs;
mod ports;
mod setup;

use sablon_protocol::{
    Code,
    api::{NewService, ProjectChanges, ServiceState, ServiceStatus},
};
use sablon_testbed::{Project, Sablon, eventually};

use crate::commands::{count, refusal};

async fn declare(project: &Project, name: &str, command: &str) -> ServiceStatus {
    let service = NewService { command: command.into(), port: Some(8000) };
    project.api.put_service(name, &service).await.unwrap().status
}

async fn status(project: &Project, name: &str) -> ServiceStatus {
    let mut services = project.api.services().await.unwrap().into_iter();
    services.find(|service| service.status.name.as_str() == name).unwrap().status
}

async fn log(project: &Project, name: &str) -> String {
    project.api.log(name, 0, false).await.unwrap().text().await.unwrap()
}

/// Waits until the log holds `line` so many times.
async fn logged(project: &Project, name: &str, line: &str, times: usize) {
    let seen = async || log(project, name).await.lines().filter(|seen| *seen == line).count();
    eventually(&format!("{name} has logged {line:?}"), async || seen().await == times).await;
}

#[tokio::test]
async fn a_service_is_stopped_started_restarted_and_removed() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let command = "echo up as $USER on $PORT in $PWD >&2; sleep 600";
    let greeting = "up as user on 8000 in /workspace";

    assert_eq!(declare(&shop, "web", command).await.state, ServiceState::Running);
    logged(&shop, "web", greeting, 1).await;
    assert_eq!(shop.api.stop_service("web").await.unwrap().status.state, ServiceState::Stopped);
    assert_eq!(count(&shop, "sleep").await, 0);
    assert_eq!(shop.api.start_service("web").await.unwrap().status.state, ServiceState::Running);
    logged(&shop, "web", greeting, 2).await;
    shop.api.restart_service("web").await.unwrap();
    logged(&shop, "web", greeting, 3).await;

    shop.api.remove_service("web").await.unwrap();
    assert_eq!(shop.api.services().await.unwrap(), []);
    assert_eq!(count(&shop, "sleep").await, 0);

    assert_eq!(refusal(shop.api.restart_service("web").await), Code::NotFound);
    for (name, command) in [("../web", "true"), ("setup", "true"), ("web", " "), ("web", "\0")] {
        let service = NewService { command: command.into(), port: None };
        assert_eq!(refusal(shop.api.put_service(name, &service).await), Code::InvalidRequest);
    }
    assert_eq!(shop.api.services().await.unwrap(), []);
}

#[tokio::test]
async fn only_a_change_restarts_a_service() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let command = "echo color=$COLOR; sleep 600";
    declare(&shop, "web", command).await;
    logged(&shop, "web", "color=", 1).await;
    let before = log(&shop, "web").await;

    declare(&shop, "web", command).await;
    declare(&shop, "other", "sleep 600").await;
    shop.api.pause().await.unwrap();
    assert_eq!(status(&shop, "web").await.state, ServiceState::Paused);
    sablon.serve_again().await;
    shop.run("true").await;
    assert_eq!(log(&shop, "web").await, before);

    let env = [("COLOR".into(), Some("red".into()))].into();
    shop.api.change(&ProjectChanges { env, ..Default::default() }).await.unwrap();
    logged(&shop, "web", "color=red", 1).await;
    declare(&shop, "web", "echo replaced; sleep 600").await;
    logged(&shop, "web", "replaced", 1).await;
    eventually("each service has one sleep", async || count(&shop, "sleep").await == 2).await;
}

#[tokio::test]
async fn a_crash_is_retried_after_its_leftovers_are_killed() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    // Each run can bind the port only if the server of the run before is gone.
    let command = "curl -so /dev/null localhost:$PORT && echo taken
        setsid python3 -m http.server $PORT &
        until curl -so /dev/null localhost:$PORT; do sleep 0.05; done
        echo >> runs; [ $(wc -l < runs) = 3 ] || exit 5
        echo steady; wait";
    declare(&shop, "web", command).await;

    logged(&shop, "web", "steady", 1).await;
    let web = status(&shop, "web").await;
    assert_eq!((web.state, web.restarts, web.exit_code), (ServiceState::Running, 2, Some(5)));
    let log = log(&shop, "web").await;
    assert!(!log.contains("\ntaken\n"), "{log}");
    assert!(log.contains("code 5.\n[sablon] Starting again in 500ms.\n"), "{log}");

    declare(&shop, "broken", "no-such-program").await;
    let waits = async || status(&shop, "broken").await.state == ServiceState::Restarting;
    eventually("it waits to start again", waits).await;
    assert_eq!(shop.api.stop_service("broken").await.unwrap().status.state, ServiceState::Stopped);
}

#[tokio::test]
async fn a_service_that_goes_to_the_background_is_told_not_to() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    declare(&shop, "daemon", "setsid sleep 600 &").await;

    let ended = async || status(&shop, "daemon").await.state == ServiceState::Exited;
    eventually("it has exited", ended).await;
    assert!(log(&shop, "daemon").await.contains("must stay in the foreground"));
    assert_eq!(count(&shop, "sleep").await, 0);
}

#[tokio::test]
async fn stopping_asks_first_and_then_insists() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    // The outer shell dies at once, and the inner one needs a moment.
    let polite = r#"sh -c 'trap "sleep 0.2; echo saved; exit" TERM; echo up; sleep 600 & wait'; :"#;
    declare(&shop, "polite", polite).await;
    declare(&shop, "deaf", "trap '' TERM; echo up; setsid sleep 600 & wait").await;

    for name in ["polite", "deaf"] {
        logged(&shop, name, "up", 1).await;
        shop.api.stop_service(name).await.unwrap();
    }
    assert!(log(&shop, "polite").await.ends_with("\nsaved\n[sablon] Stopped.\n"));
    assert_eq!(count(&shop, "sleep").await, 0);

    shop.api.start_service("polite").await.unwrap();
    logged(&shop, "polite", "up", 2).await;
    shop.run("pkill -STOP -x sh").await;
    shop.api.stop().await.unwrap();
    assert_eq!(log(&shop, "polite").await.matches("\nsaved\n").count(), 2);
}
