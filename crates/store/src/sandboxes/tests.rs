use futures::TryStreamExt;
use jiff::{SignedDuration, Timestamp};
use sablon_lifecycle::Spec;
use sablon_protocol::{
    api::{Cause, State},
    machine::Files,
};

use super::*;

async fn running() -> (tempfile::TempDir, Store, SandboxRecord) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(&folder.path().join("sablon.db")).await.unwrap();
    let owner = store.admin().await.unwrap();
    let mut sandbox = SandboxRecord::new(owner, "here".into(), Spec::default(), Files::Volume);
    sandbox.generation = 2;
    sandbox.revise(State::Running.into(), Cause::Request);
    store.save_sandbox(&sandbox, &[]).await.unwrap();
    (folder, store, sandbox)
}

/// Moves to a state `millis` after the last, with the wall clock set back an hour meanwhile.
fn step(sandbox: &mut SandboxRecord, state: State, millis: i64) -> Revision {
    let (at, tick) = (sandbox.latest.at, sandbox.latest.tick);
    sandbox.revise(state.into(), Cause::Request);
    (sandbox.latest.at, sandbox.latest.tick) = (at - SignedDuration::from_hours(1), tick + millis);
    sandbox.latest.clone()
}

async fn billed(store: &Store, sandbox: &SandboxRecord) -> Vec<u64> {
    let intervals = store.intervals(&sandbox.id, Timestamp::UNIX_EPOCH..Timestamp::MAX);
    intervals.map_ok(|interval| interval.millis).try_collect().await.unwrap()
}

#[tokio::test]
async fn a_write_from_an_earlier_generation_or_another_machine_is_dropped() {
    let (_folder, store, current) = running().await;
    let mut next = current.clone();
    next.revise(State::Off.into(), Cause::Request);
    let late = SandboxRecord { generation: 1, ..next.clone() };
    let foreign = SandboxRecord { machine: "there".into(), ..next };
    assert!(store.save_sandbox(&late, &[]).await.is_err());
    assert!(store.save_sandbox(&foreign, &[]).await.is_err());

    assert_eq!(store.sandbox(&current.id).await.unwrap().as_ref(), Some(&current));
    assert_eq!(store.revisions_after(&current.id, 0).await.unwrap(), [current.latest]);
}

#[tokio::test]
async fn running_is_billed_once_whatever_the_wall_clock_and_however_late_it_is_saved() {
    let (_folder, store, mut sandbox) = running().await;
    let unsaved = [(State::Running, 400), (State::Paused, 600), (State::Running, 9000)]
        .map(|(state, millis)| step(&mut sandbox, state, millis));
    step(&mut sandbox, State::Off, 70);
    for _ in 0..2 {
        store.save_sandbox(&sandbox, &unsaved).await.unwrap();
    }
    assert_eq!(billed(&store, &sandbox).await, [1000, 70]);
}
