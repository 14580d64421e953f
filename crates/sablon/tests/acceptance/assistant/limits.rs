//! The model's window, and the caps on a turn.

use sablon_protocol::api::{NewMessage, NewModel, NewProject, TeamChanges, TeamQuota, TurnState};
use sablon_testbed::{
    Method,
    model::{refuses, runs, says},
};

use super::Scene;

#[tokio::test]
async fn a_long_conversation_is_fitted_to_the_window_and_keeps_what_was_said() {
    let scene = Scene::new().await;
    scene.connect(NewModel { window: Some(16_000), ..scene.model.as_provided_by("openai") }).await;
    for number in 0..6 {
        let flood = runs(&format!("seq 200000; echo end-{number}"));
        scene.done(&format!("wish-{number}"), [flood.clone(), flood, says("Granted.")]).await;
    }
    for request in scene.model.requests() {
        assert!(request.to_string().len() < 16_000 * 3, "{request}");
    }
    let last = scene.model.last_request();
    assert!(last.contains("wish-0") && last.contains(r"200000\nend-5"), "{last}");
}

#[tokio::test]
async fn a_window_that_is_smaller_than_it_was_said_to_be_is_found() {
    let scene = Scene::new().await;
    let too_long = refuses(400, "prompt is too long: 9000 tokens > 8000 maximum");
    let script = [runs("seq 200000")].into_iter().chain(vec![too_long; 4]).chain([says("Fits.")]);
    scene.done("Count", script).await;
    let sizes = Vec::from_iter(scene.model.requests().iter().map(|it| it.to_string().len()));
    assert!(sizes[5] * 2 < sizes[1], "{sizes:?}");
}

#[tokio::test]
async fn steps_and_tokens_are_capped() {
    // A reply costs 67 tokens that are not cached.
    for (cap, steps) in [(("SABLON_TURN_STEPS", "3"), 3), (("SABLON_TURN_TOKENS", "100"), 2)] {
        let scene = Scene::with(&[cap], NewProject::default()).await;
        let turn = scene.turn("Loop", vec![runs("true"); 9]).await;
        assert_eq!((turn.status.state, turn.steps.len()), (TurnState::Capped, steps));
    }
}

#[tokio::test]
async fn no_turn_begins_once_the_team_has_used_its_tokens() {
    let scene = Scene::new().await;
    let quota = Some(TeamQuota { monthly_tokens: Some(60), ..TeamQuota::default() });
    let (client, hello) =
        (&scene.sablon.client, NewMessage { text: "More".into(), ..Default::default() });
    client.change_team("admin", &TeamChanges { name: None, quota }).await.unwrap();
    scene.done("Hello", [says("Hello.")]).await;
    assert_eq!(client.team().await.unwrap().used.monthly_tokens, 67);
    let refused =
        scene.sablon.request(Method::POST, &format!("/projects/{}/messages", scene.shop.id));
    assert_eq!(refused.json(&hello).send().await.unwrap().status(), 429);
}
