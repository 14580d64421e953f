//! Connecting a model, and keeping its key.

use std::process::Command;

use sablon_protocol::{Code, api::NewModel};
use sablon_testbed::{
    Sablon, enter_new_network,
    model::{KEY, ScriptedModel, runs, says},
};

use super::{Scene, message, outcomes};
use crate::commands::refusal;

/// In the database, as it is on the disk.
pub(super) fn is_stored(sablon: &Sablon, text: &str) -> bool {
    let mut grep = Command::new("grep");
    grep.args(["-rqaF", text]).arg(sablon.data_dir().join("server")).status().unwrap().success()
}

#[tokio::test]
async fn a_model_is_connected_only_if_it_answers_and_its_key_is_never_shown() {
    let scene = Scene::new().await;
    let (client, good) = (&scene.sablon.client, scene.model.as_provided_by("openai"));
    let wrong_key = NewModel { key: Some("not-the-key".into()), ..good.clone() };
    let complaint = client.connect_model(&wrong_key).await.unwrap_err().to_string();
    assert!(complaint.ends_with("401: Incorrect API key provided: [the key]"), "{complaint}");
    for (bad, code) in [
        (NewModel { url: Some("http://127.0.0.1:1".into()), ..good.clone() }, Code::ModelFailed),
        (NewModel { name: "scripted".into(), ..good.clone() }, Code::InvalidRequest),
        (NewModel { key: Some("a\nb: c".into()), ..good.clone() }, Code::InvalidRequest),
    ] {
        assert_eq!(refusal(client.connect_model(&bad).await), code);
    }

    scene.sablon.serve_again().await;
    assert_eq!(scene.done("Hello", [says("Hello.")]).await.status.model, "anthropic/scripted");
    assert!(!is_stored(&scene.sablon, KEY) && !scene.sablon.log().contains("not-the-key"));

    client.disconnect_model().await.unwrap();
    assert_eq!(refusal(scene.shop.api.send(&message("Hello")).await), Code::NoModel);
    scene.shop.run("true").await;
}

#[tokio::test]
async fn a_model_from_the_settings_is_fixed_and_its_key_never_enters_a_sandbox() {
    enter_new_network();
    let model = ScriptedModel::start().await;
    let url = format!("{}/v1", model.url);
    let settings = [
        ("SABLON_MODEL", "openai/scripted-max"),
        ("SABLON_MODEL_URL", &url),
        ("SABLON_MODEL_KEY", KEY),
    ];
    let sablon = Sablon::here(&settings).await;
    assert_eq!(refusal(sablon.client.disconnect_model().await), Code::Conflict);

    let scene = Scene { shop: sablon.project("shop").await, sablon, model };
    let search = runs("sudo sh -c 'cat /proc/*/environ /proc/*/cmdline' | tr '\\0' '\\n'");
    let turn = scene.done("Look", [search, says("Nothing.")]).await;
    assert_eq!(scene.model.requests()[0]["model"], "scripted-max");
    assert!(outcomes(&turn)[0].contains("DATA_DIR=") && !outcomes(&turn)[0].contains(KEY));
}
