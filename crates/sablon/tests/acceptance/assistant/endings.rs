//! What ends a turn, and what does not.

use sablon_client::Power;
use sablon_protocol::{
    Code,
    api::{State, TurnState},
};
use sablon_testbed::{
    eventually,
    model::{Reply, runs, says},
};

use super::{Following, Scene, message, outcomes};
use crate::commands::refusal;

impl Scene {
    /// A turn that is in the middle of a long command.
    async fn busy(&self) -> Following {
        let following = self.begin("Wait", [runs("echo begun >>log; sleep 600")]).await;
        let is_sleeping = async || self.shop.exec("pgrep -x sleep").await.exit.exit_code == 0;
        eventually("the command runs", is_sleeping).await;
        following
    }

    async fn nothing_sleeps(&self) {
        let is_gone = async || self.shop.exec("pgrep -x sleep").await.exit.exit_code == 1;
        eventually("the command has been killed", is_gone).await;
    }
}

#[tokio::test]
async fn a_turn_outlives_its_client_and_can_be_followed_by_another() {
    let scene = Scene::new().await;
    let mut first = scene.begin("Go", [Reply { goes_on: true, ..says("So far ") }]).await;
    first.until(|turn| turn.steps.iter().any(|step| step.text == "So far ")).await;
    drop(first);
    assert_eq!(refusal(scene.shop.api.send(&message("Another")).await), Code::Conflict);
    assert_eq!(refusal(scene.shop.api.clear_conversation().await), Code::Conflict);

    let mut second = Following::of(scene.shop.api.follow_turns().await.unwrap()).await;
    second.until(|turn| turn.steps.iter().any(|step| step.text == "So far ")).await;
    scene.model.will([says("so good.")]);
    second.until(|turn| !turn.is_running()).await;
    assert_eq!(second.turn.steps[0].text, "So far so good.");

    let next = scene.done("Next", [says("Yes.")]).await;
    second.until(|turn| *turn == next).await;
}

#[tokio::test]
async fn stopping_kills_the_command_and_leaves_a_turn_that_can_be_undone() {
    let scene = Scene::new().await;
    assert_eq!(refusal(scene.shop.api.stop_turn().await), Code::Conflict);
    let following = scene.busy().await;
    let before = scene.stored().await.status.before.unwrap();
    assert_eq!(refusal(scene.shop.api.restore_version(&before).await), Code::Conflict);
    let stopped = scene.shop.api.stop_turn().await.unwrap();
    assert_eq!((stopped.status.state, &stopped), (TurnState::Stopped, &following.end().await));
    scene.nothing_sleeps().await;

    let diff = scene.shop.api.diff(None, &stopped.status.after.unwrap()).await.unwrap();
    assert_eq!(diff.files[0].path, "log");
    scene.done("Go on", [says("Yes.")]).await;
    assert_eq!(scene.shop.api.save_version("Mine").await.unwrap().label, "Mine");
}

#[tokio::test]
async fn a_persons_pause_or_stop_ends_the_turn_and_is_not_undone() {
    let scene = Scene::new().await;
    for (power, state) in [(Power::Pause, State::Paused), (Power::Stop, State::Off)] {
        for is_thinking in [false, true] {
            let asked = scene.model.requests().len();
            let following =
                if is_thinking { scene.begin("Hm", []).await } else { scene.busy().await };
            scene.model.is_asked(asked + 1).await;
            scene.shop.api.power(power).await.unwrap();
            assert_eq!(following.end().await.status.state, TurnState::Stopped);
            assert_eq!(scene.shop.settled().await.state, state);
            scene.nothing_sleeps().await;
        }
    }
}

#[tokio::test]
async fn a_server_that_restarts_leaves_a_conversation_that_goes_on() {
    let scene = Scene::new().await;
    let _following = scene.busy().await;
    scene.sablon.crash("server").await;

    let turn = scene.stored().await;
    assert_eq!((turn.status.state, turn.steps[0].calls.len()), (TurnState::Interrupted, 1));
    assert!(turn.status.before.is_some() && outcomes(&turn).is_empty());
    scene.done("Continue", [says("Resumed.")]).await;
    assert!(scene.model.last_request().contains("may or may not have taken effect"));
    assert_eq!(scene.shop.run("cat log").await, "begun\n");
}

#[tokio::test]
async fn removing_the_project_ends_its_turn() {
    let scene = Scene::new().await;
    let following = scene.busy().await;
    scene.shop.api.remove("shop").await.unwrap();
    assert_eq!(following.end().await.status.state, TurnState::Stopped);
    scene.sablon.leaves_nothing().await;
}
