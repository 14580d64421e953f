//! Sablon's processes are killed, or the machine reboots, and the records come to match reality.

use std::time::Duration;

use futures::future::join_all;
use rustix::process::{Signal, kill_process};
use sablon_client::Power;
use sablon_protocol::{
    Code,
    api::{Cause, State},
};
use sablon_testbed::Sablon;
use tokio::time::sleep;

use crate::power::{count, start_counter};

#[tokio::test]
async fn killing_either_process_leaves_sandboxes_as_they_are() {
    let sablon = Sablon::start().await;
    let (running, paused) = (sablon.project("running").await, sablon.project("paused").await);
    start_counter(&running).await;
    start_counter(&paused).await;
    for (round, role) in [("1", "server"), ("2", "machine"), ("3", "serve")] {
        paused.api.pause().await.unwrap();
        if role == "serve" {
            sablon.kill();
            sablon.serve_again().await;
        } else {
            sablon.crash(role).await;
        }
        assert_eq!(
            (running.settled().await.state, paused.state().await),
            (State::Running, State::Paused)
        );
        assert_eq!([count(&running).await, count(&paused).await], [round; 2]);
    }
    running.api.stop().await.unwrap();
    running.is_billed_for_running_alone(&sablon).await;
}

#[tokio::test]
async fn a_crash_in_a_pause_a_resume_or_a_stop_is_finished() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    start_counter(&shop).await;
    shop.run("(trap '' TERM; sleep 600) >/dev/null 2>&1 &").await;
    for (power, state) in
        [(Power::Pause, State::Paused), (Power::Start, State::Running), (Power::Stop, State::Off)]
    {
        // The machine cannot answer, so the transition is certain to be under way.
        kill_process(sablon.child("machine"), Signal::STOP).unwrap();
        shop.api.power_without_waiting(power).await.unwrap();
        sablon.crash("machine").await;
        assert_eq!(shop.reaches(state).await.cause, Cause::Recovery);
        if state == State::Running {
            assert_eq!(count(&shop).await, "1");
        }
    }
}

#[tokio::test]
async fn after_a_reboot_the_files_are_there_and_the_time_since_is_not_billed() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.api.write_file("note", "kept").await.unwrap();
    sleep(Duration::from_millis(2500)).await;
    let billed = async || {
        sablon.client.usage(Some("shop"), &Default::default()).await.unwrap().total.running_ms
    };
    let began = shop.timeline().await.pop().unwrap().at;

    sablon.kill();
    kill_process(sablon.containers()[0], Signal::KILL).unwrap();
    let ran = jiff::Timestamp::now().duration_since(began).as_millis() as u64;
    sleep(Duration::from_secs(2)).await;
    sablon.serve_again().await;

    assert_eq!(shop.reaches(State::Failed).await.failure.unwrap().reason, Code::UnexpectedStop);
    assert!(
        (1..=ran + 100).contains(&billed().await),
        "{} ms are billed for {ran}",
        billed().await
    );
    assert_eq!(shop.run("cat note").await, "kept");
    shop.api.remove("shop").await.unwrap();
    sablon.leaves_nothing().await;
}

#[tokio::test]
async fn five_hundred_cycles_leave_nothing_on_the_host() {
    let sablon = Sablon::start().await;
    let cycles = async |name: &str| {
        let shop = sablon.project(name).await;
        for cycle in 0..125 {
            shop.api.start().await.unwrap();
            match cycle % 5 {
                0 => shop.api.archive().await,
                1 => shop.api.delete(name).await,
                2 => shop.api.pause().await.and(shop.api.restart().await),
                _ => shop.api.stop().await,
            }
            .unwrap();
        }
        shop.api.remove(name).await.unwrap();
    };
    join_all(["a", "b", "c", "d"].map(cycles)).await;
    sablon.leaves_nothing().await;
}
