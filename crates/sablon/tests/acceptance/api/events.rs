//! The stream of a sandbox's states, and resuming it.

use futures::TryStreamExt;
use sablon_client::Stream;
use sablon_protocol::api::{State, StateEvent};
use sablon_testbed::{Method, PATIENCE, Sablon};
use tokio::time::timeout;

use super::refused;

async fn next(events: &mut Stream<StateEvent>) -> Option<StateEvent> {
    timeout(PATIENCE, events.try_next()).await.expect("an event comes").unwrap()
}

async fn until(events: &mut Stream<StateEvent>, state: State) -> Vec<StateEvent> {
    let mut seen: Vec<StateEvent> = Vec::new();
    while seen.last().is_none_or(|event| event.sandbox.state != state) {
        seen.push(next(events).await.unwrap());
    }
    seen
}

fn states(events: &[StateEvent]) -> String {
    let mut states: Vec<_> = events.iter().map(|event| event.sandbox.state.to_string()).collect();
    states.dedup();
    states.join(" ")
}

#[tokio::test]
async fn events_tell_every_change_and_resume_without_a_gap() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let mut events = shop.api.events(None).await.unwrap();
    sablon.project("blog").await.run("true").await;
    assert_eq!(shop.state().await, State::NotStarted, "listening starts nothing");

    shop.api.start().await.unwrap();
    shop.api.pause().await.unwrap();
    shop.api.start().await.unwrap();
    shop.api.stop().await.unwrap();
    let seen = until(&mut events, State::Off).await;
    assert_eq!(states(&seen), "not_started starting running pausing paused waking running off");
    assert!(seen.is_sorted_by(|a, b| a.id < b.id));
    assert!(seen.iter().all(|event| event.project == shop.id));

    let mut resumed = shop.api.events(Some(seen[2].id)).await.unwrap();
    let ids = |events: &[StateEvent]| Vec::from_iter(events.iter().map(|it| (it.id, it.at)));
    assert_eq!(ids(&until(&mut resumed, State::Off).await), ids(&seen[3..]));
    let mut fresh = shop.api.events(None).await.unwrap();
    assert_eq!(next(&mut fresh).await.as_ref(), seen.last());
    let garbled = shop.api.request(Method::GET, "/events").header("last-event-id", "latest");
    refused(garbled, 400, "invalid_request").await;

    shop.api.remove("shop").await.unwrap();
    while let Some(event) = next(&mut fresh).await {
        assert_eq!(event.sandbox.state, State::Off);
    }
}

#[tokio::test]
async fn a_listener_catches_up_with_a_later_server() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.api.start().await.unwrap();
    let mut events = shop.api.events(None).await.unwrap();
    let last_seen = next(&mut events).await.unwrap().id;
    shop.api.pause().await.unwrap();

    // The open stream must not hold the server up.
    sablon.serve_again().await;
    let mut resumed = shop.api.events(Some(last_seen)).await.unwrap();
    let seen = until(&mut resumed, State::Paused).await;
    assert!(seen.iter().all(|event| event.id > last_seen));
}
