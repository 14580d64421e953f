//! Apps with no Dockerfile. The test's network has no way out, so nothing can be fetched.

use sablon_protocol::{
    Code,
    api::{NewProject, Release, State},
};
use sablon_testbed::{Method, Sablon};
use serde_json::{Value, json};

use super::{App, refusal};

async fn starter(sablon: &Sablon, starter: &str) -> App {
    let new =
        NewProject { name: "Café".into(), starter: Some(starter.into()), ..Default::default() };
    let project = sablon.project_with(new).await;
    let answer = project.api.request(Method::POST, "/publish").send().await.unwrap();
    let (status, answer) = (answer.status(), answer.text().await.unwrap());
    let app = App::of(&project, "web").await;
    assert_eq!(status, 200, "{answer}\n{}", app.last_build_log().await);
    let release: Release = serde_json::from_str(&answer).unwrap();
    assert!(release.url.starts_with("http://cafe-") && release.url.ends_with(&app.host));
    assert_eq!(project.state().await, State::NotStarted);
    app
}

#[tokio::test]
async fn the_static_starter_is_served_without_its_hidden_files() {
    let sablon = Sablon::start().await;
    let app = starter(&sablon, "static").await;
    assert!(app.get("/").await.contains("Hello from a static site"));
    assert_eq!(app.status("/.gitignore").await, 404);

    app.project.run("mkdir 'à propos'; echo us >'à propos/index.html'; echo jobs >jobs.html; echo no >404.html; ln -s /etc/passwd out").await;
    app.publish(Value::Null).await;
    assert_eq!(app.get("/%C3%A0%20propos/").await + &app.get("/jobs").await, "us\njobs\n");
    assert_eq!([app.status("/nowhere").await, app.status("/out").await], [404, 404]);
}

#[tokio::test]
async fn the_vite_starter_is_built_and_then_built_again_with_no_install() {
    let sablon = Sablon::start().await;
    let app = starter(&sablon, "vite-react").await;
    let script = async || {
        app.get(app.get("/any/route").await.split('"').find(|it| it.ends_with(".js")).unwrap())
            .await
    };
    assert!(script().await.contains("Hello from Vite"));
    assert_eq!([app.status("/src/App.tsx").await, app.status("/assets/gone.js").await], [404, 404]);

    app.project
        .run("sed -i 's/Hello from Vite/{import.meta.env.VITE_GREETING}/' src/App.tsx")
        .await;
    app.change(json!({"env": {"VITE_GREETING": "Bonjour"}})).await.unwrap();
    assert!(app.publish(Value::Null).await.contains("The packages are unchanged"));
    assert!(script().await.contains("Bonjour"));
}

#[tokio::test]
async fn the_next_starter_is_built_and_answers() {
    let sablon = Sablon::start().await;
    assert!(starter(&sablon, "next").await.get("/").await.contains("<h1>Hello from Next.js</h1>"));
}

#[tokio::test]
async fn the_fastapi_starter_answers() {
    let sablon = Sablon::start().await;
    assert!(starter(&sablon, "fastapi").await.get("/").await.contains("Hello from FastAPI"));
}

#[tokio::test]
async fn an_install_runs_once_for_a_lock_file_and_its_setup_reaches_the_release() {
    let sablon = Sablon::start().await;
    let app = App::with_server(&sablon, "shop").await;
    app.project
        .run(r#"mkdir /tmp/word; echo '{"name": "word", "version": "1.0.0"}' >/tmp/word/package.json
            echo 'module.exports = "installed"' >/tmp/word/index.js; npm pack /tmp/word
            echo {} >package.json; npm install --offline --no-audit ./word-1.0.0.tgz; touch stale
            sed -i 's#=> edition,#=> [require("word"), ...["/opt/set-up", "built", "stale"].filter(fs.existsSync)].join(),#' server.js"#)
        .await;
    let plan = json!({"setup": "sudo touch /opt/set-up", "build": "touch built"});
    assert!(app.publish(plan).await.contains("added 1 package"));
    assert_eq!(app.get("/").await, "installed,/opt/set-up,built,stale");

    app.project.run("rm stale; npm pkg set version=2.0.0 scripts.lint=true").await;
    assert!(!app.publish(Value::Null).await.contains("npm ci"));
    assert_eq!(app.get("/").await, "installed,/opt/set-up,built");

    app.project.run("echo >>package-lock.json").await;
    assert!(app.publish(Value::Null).await.contains("added 1 package"));
    app.api.forget_builds().await.unwrap();
    assert_eq!(app.last_build_log().await, "");
    assert!(app.publish(Value::Null).await.contains("added 1 package"));
}

#[tokio::test]
async fn a_server_that_ignores_its_port_is_found_on_its_own() {
    let sablon = Sablon::start().await;
    let app = App::with_server(&sablon, "shop").await;
    app.publish_edition("stubborn").await.unwrap();
    app.change(json!({"env": {"A": "b"}})).await.unwrap();
    assert_eq!(app.get("/").await, "stubborn");
}

#[tokio::test]
async fn what_cannot_be_published_is_refused_with_its_cause() {
    let sablon = Sablon::start().await;
    let project = sablon.project("shop").await;
    let publish = async |plan: Value| {
        let new = serde_json::from_value(json!({ "plan": plan })).unwrap();
        refusal(project.api.publish(&new, true).await, Code::InvalidRequest)
    };
    assert!(publish(Value::Null).await.contains("no code"));
    project.run("touch main.go").await;
    for (plan, cause) in [
        (Value::Null, "cannot tell"),
        (json!({"folder": "api"}), "folder api"),
        (json!({"folder": "../data"}), "../data"),
        (json!({"output": "/etc"}), "/etc"),
        (json!({"dockerfile": "Dockerfile.prod"}), "Dockerfile.prod"),
        (json!({"start": "true", "health": "a b"}), "health"),
        (json!({"start": "true", "port": 0}), "port"),
    ] {
        assert!(publish(plan).await.contains(cause), "{cause}");
    }
    assert_eq!(project.api.apps().await.unwrap(), []);
}
