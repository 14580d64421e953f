//! A secret reaches the app, and neither the model nor the stored conversation.

use sablon_protocol::api::{NewMessage, TurnState};
use sablon_testbed::model::{calls, runs, says};
use serde_json::json;

use super::{Scene, message, models::is_stored, outcomes};

const VALUE: &str = "sk_live_51Hq9xZ";

#[tokio::test]
async fn a_secret_is_asked_for_in_a_form_and_is_masked_from_then_on() {
    let scene = Scene::new().await;
    let ask = |name| calls("ask_for_secret", json!({"name": name, "purpose": "To take payments."}));
    let turn = scene.done("Add payments", [ask("not a name"), ask("STRIPE_KEY")]).await;
    assert_eq!(Vec::from_iter(turn.status.secrets.iter().map(|it| &it.name)), ["STRIPE_KEY"]);

    let leak = runs(&format!("echo $STRIPE_KEY; test $STRIPE_KEY = {VALUE}"));
    scene.model.will([leak, says(&format!("It is {VALUE}."))]);
    let env = [("STRIPE_KEY".into(), VALUE.into())].into();
    let given = NewMessage { env, ..message(&format!("Here: {VALUE}")) };
    let turn = scene.shop.api.send(&given).await.unwrap();
    assert_eq!(turn.status.state, TurnState::Done);
    assert_eq!(outcomes(&turn), ["[secret STRIPE_KEY]\n[Exit code 0]"]);

    let rewrite = runs("echo 'STRIPE_KEY=[secret STRIPE_KEY]' >.env");
    let turn = scene.done("Write it down", [rewrite, says("No.")]).await;
    assert!(outcomes(&turn)[0].contains("cannot be written"));

    assert!(!json!(scene.model.requests()).to_string().contains(VALUE));
    assert!(!is_stored(&scene.sablon, VALUE));
    assert!(is_stored(&scene.sablon, "It is [secret STRIPE_KEY]."));
}
