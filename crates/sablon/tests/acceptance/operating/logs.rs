//! The log as JSON lines.

use sablon_protocol::api::{NewMessage, NewProject};
use sablon_testbed::{
    Sablon,
    model::{KEY, ScriptedModel, refuses},
};
use serde_json::{Value, json};

use super::named;
use crate::commands::env;

#[tokio::test]
async fn every_process_writes_json_and_no_secret_even_when_it_says_all() {
    let sablon = Sablon::with(&[("SABLON_LOG", "trace"), ("SABLON_LOG_FORMAT", "json")]).await;
    let settings = NewProject { env: env([("PASSWORD", "hunter2")]), ..named("shop") };
    let shop = sablon.project_with(NewProject { memory_mb: Some(128), ..settings }).await;
    let model = ScriptedModel::start().await;
    model.connect_to(&sablon, &model.as_provided_by("anthropic")).await;
    model.will([refuses(402, "No credit")]);
    let message: NewMessage = serde_json::from_value(json!({ "text": "Use hunter2" })).unwrap();
    _ = shop.api.send(&message).await;
    let session = shop.api.create_terminal(&Default::default()).await.unwrap().id;
    let mut terminal = shop.api.attach_terminal(&session, 0).await.unwrap();
    terminal.input.write("echo $PASSWORD hunter2\r".to_owned()).await.unwrap();
    crate::commands::read_until(&mut terminal.output, "hunter2 hunter2").await;
    assert!(shop.exec("TOKEN=hunter2 tail /dev/zero").await.exit.out_of_memory);
    // Without its volume's folder, the machine has something to say too.
    std::fs::rename(sablon.data_dir().join("volumes"), sablon.data_dir().join("aside")).unwrap();
    sablon.project("other").await.api.start().await.unwrap_err();
    std::fs::rename(sablon.data_dir().join("aside"), sablon.data_dir().join("volumes")).unwrap();
    sablon.crash("server").await;
    shop.settled().await;
    let second = sablon.cli(&["serve"]).output().await.unwrap();
    sablon.terminate().await;

    let log = sablon.log() + &sablon.printed() + str::from_utf8(&second.stderr).unwrap();
    let parse = |line: &str| line.parse().unwrap_or_else(|_| panic!("not JSON: {line}"));
    let lines: Vec<Value> = log.lines().map(parse).collect();
    let has = |field: &str, text: &str| {
        lines.iter().any(|line| line[field].as_str().is_some_and(|it| it.contains(text)))
    };
    assert!(has("message", "server process ended") && has("message", "already serving"));
    assert!(has("target", "sablon_machine") && has("failure", "out_of_memory"));
    assert!(lines.iter().all(|line| line["timestamp"].is_string() && line["level"].is_string()));
    let key = std::fs::read_to_string(sablon.data_dir().join("secret-key")).unwrap();
    for secret in ["hunter2", KEY, &sablon.token, &key, "sign-in?"] {
        let leak = log.lines().find(|line| line.contains(secret));
        assert_eq!(leak, None, "{secret}");
    }
}
