//! Jobs with a model.

use sablon_protocol::{
    Code,
    api::{Answers, JobState, NewMessage, NewTemplate},
};
use sablon_testbed::model::{calls, runs, says};
use serde_json::json;

use super::{MARKER, Scene, both, reaches};
use crate::commands::{line, refusal};

#[tokio::test]
async fn the_agent_reads_asks_corrects_its_plan_and_reports() {
    let (scene, model) = Scene::with_model(&[]).await;
    let deploy = |start: &str| {
        let api = json!({"name": "api", "folder": "shop/server", "start": start, "private": true, "variables": ["CUSTOMER"]});
        let web =
            json!({"name": "web", "folder": "public/site", "env": {"SERVER_URL": "http://api"}});
        calls("deploy", json!({"services": [api, web]}))
    };
    model.will([
        calls("read_file", json!({"path": "shop/NOTES"})),
        calls("ask_for_variables", json!({"variables": [{"name": "CUSTOMER", "purpose": "Who?"}]})),
    ]);
    let project = scene.deploy(both("shop")).await;
    assert_eq!(reaches(&project, JobState::Waiting).await.questions[0].name, "CUSTOMER");
    assert!(
        model.last_request().contains(MARKER) && model.last_request().contains("in shop/server")
    );

    model.will([
        deploy("cat /etc/hostname; node missing.js"),
        deploy("node server.js"),
        says("It **runs**."),
    ]);
    let env = [("CUSTOMER".into(), "Guest-4711".into())].into();
    project.answer_job(&Answers { env }).await.unwrap();
    let job = reaches(&project, JobState::Succeeded).await;
    assert_eq!((job.report.as_deref(), &job.services[0].url), (Some("It **runs**."), &None));
    assert_eq!(scene.visit(&job.url.unwrap()).await, "<p>tea for Guest-4711");
    let told = model.last_request();
    assert!(told.contains("Cannot find module") && !told.contains("Guest-4711"), "{told}");

    assert_eq!(project.turns(9).await.unwrap().items, []);
    assert!(
        scene.sablon.client.usage(None, &Default::default()).await.unwrap().total.tokens.input > 0
    );
    scene.keeps_nothing();
}

#[tokio::test]
async fn the_code_is_read_only_even_for_root_and_is_never_copied() {
    let (scene, model) = Scene::with_model(&[]).await;
    model.will([runs("sudo touch shop/new")]);
    let project = scene.deploy(both("shop")).await;
    model.is_asked(2).await;
    assert!(model.last_request().contains("Read-only file system"));
    let undo = "sudo mount -o remount,rw /workspace || sudo unshare -m true || sudo rm shop/NOTES";
    assert_ne!(project.exec(&line(undo)).await.unwrap().exit.exit_code, 0);
    assert!(project.write_file("shop/NOTES", "").await.is_err());
    assert_ne!(scene.files_with(MARKER), "");

    let message = NewMessage { text: "Hello".into(), ..Default::default() };
    let id = project.get().await.unwrap().id.to_string();
    let snapshot = NewTemplate { project: Some(id), ..Default::default() };
    let refusals = [
        refusal(project.download_code().await.map(drop)),
        refusal(project.download_all().await.map(drop)),
        refusal(project.archive().await),
        refusal(project.save_version("").await),
        refusal(project.duplicate(None).await),
        refusal(scene.sablon.client.add_template(&snapshot).await),
        refusal(project.send(&message).await),
    ];
    assert_eq!(refusals, [Code::Conflict; 7]);
}
