//! What is said before building, and what stops a publish.

use sablon_protocol::{Code, api::ObstacleKind};
use sablon_testbed::{Method, Sablon};
use serde_json::{Value, from_value, json};

use super::{App, refusal};

const SECRET: &str = "sk-4f9a1c77e2b0";

#[tokio::test]
async fn variables_that_the_app_lacks_are_named_and_copied_on_request() {
    let sablon = Sablon::start().await;
    let app = App::with_server(&sablon, "shop").await;
    app.project
        .api
        .change(&from_value(json!({"env": {"SET": "a", "PORT": "1"}})).unwrap())
        .await
        .unwrap();
    app.write(".env", "\u{feff}FILED=\"b c\"\r\n").await;
    app.write(".env.example", "SAMPLE=").await;

    let mut new = app.request_with(Value::Null);
    assert_eq!(app.project.api.review(&new).await.unwrap().missing_variables, ["FILED", "SET"]);
    assert!(app.publish(Value::Null).await.contains("lacks: FILED, SET."));
    assert_eq!(app.get("/env?SET").await, "");

    new.copy_variables = vec!["UNKNOWN".into()];
    assert!(
        refusal(app.project.api.publish(&new, true).await, Code::InvalidRequest)
            .contains("UNKNOWN")
    );
    new.copy_variables = vec!["FILED".into()];
    assert_eq!(app.project.api.publish(&new, true).await.unwrap().missing_variables, ["SET"]);
    app.change(json!({"copy_variables": ["SET"]})).await.unwrap();
    assert_eq!([app.get("/env?SET").await, app.get("/env?FILED").await], ["a", "b c"]);
}

#[tokio::test]
async fn a_secret_that_browsers_would_get_stops_it() {
    let sablon = Sablon::start().await;
    let app = App::of(&sablon.project("shop").await, "web").await;
    app.write("index.html", "safe").await;
    let stopped = async |plan| {
        let why = refusal(app.try_publish(plan).await, Code::UnsafeToPublish);
        assert!(!why.contains(SECRET) && !app.last_build_log().await.contains(SECRET));
        why
    };

    app.change(json!({"env": {"VITE_MODEL_KEY": SECRET}})).await.unwrap();
    assert!(stopped(Value::Null).await.starts_with("VITE_MODEL_KEY looks like a secret"));
    app.publish(json!({"allow": ["VITE_MODEL_KEY"]})).await;

    app.change(json!({"env": {"VITE_MODEL_KEY": null, "MODEL_KEY": SECRET}, "plan": {}}))
        .await
        .unwrap();
    app.write("chat.js", &format!("ask('{SECRET}')")).await;
    assert!(stopped(Value::Null).await.starts_with("The value of MODEL_KEY is in chat.js"));
    assert_eq!(app.history().await, "live");

    app.project.run("rm chat.js").await;
    let long = "a".repeat(120);
    let bundler = format!("mkdir dist; echo $MODEL_KEY | tee dist/{long}.js");
    assert!(
        stopped(json!({"build": bundler, "output": "dist"}))
            .await
            .contains(&format!("is in {long}.js"))
    );
    assert!(app.last_build_log().await.contains("\n[MODEL_KEY]\n"));
    assert_eq!(app.get("/").await, "safe");
}

#[tokio::test]
async fn a_database_that_the_image_would_hold_stops_it() {
    let sablon = Sablon::start().await;
    let app = App::with_server(&sablon, "shop").await;
    app.project.run("mkdir db; sqlite3 db/orders 'pragma journal_mode = wal; create table t (a)'; touch db/orders-wal").await;
    let obstacles = async |plan| {
        let review = app.project.api.review(&app.request_with(plan)).await.unwrap();
        Vec::from_iter(review.obstacles.into_iter().map(|it| (it.kind, it.subject)))
    };
    assert_eq!(obstacles(Value::Null).await, [(ObstacleKind::Database, "db/orders".into())]);
    assert!(
        refusal(app.try_publish(Value::Null).await, Code::UnsafeToPublish).contains("$DATA_DIR")
    );
    assert_eq!(obstacles(json!({"allow": ["db/orders"]})).await, []);

    app.project.run("touch Dockerfile; echo orders >.dockerignore").await;
    assert_eq!(obstacles(Value::Null).await.len(), 1);
    app.project.run(r"printf '# data\r\n./db/\r\n' >.dockerignore").await;
    assert_eq!(obstacles(Value::Null).await, []);
    app.project.run("rm Dockerfile; echo db >.gitignore").await;
    app.publish(Value::Null).await;
}

#[tokio::test]
async fn an_app_sees_nothing_of_ours_and_sets_no_cookie_beyond_its_host() {
    let sablon = Sablon::start().await;
    let app = App::published(&sablon, "shop").await;
    let request = app.request(Method::GET, "/headers").header("x-sablon-preview-token", "ours");
    let response =
        request.header("cookie", "__Host-sablon-session=ours; cart=2").send().await.unwrap();
    assert_eq!(Vec::from_iter(response.headers().get_all("set-cookie")), ["cart=1"]);
    let seen: Value = response.json().await.unwrap();
    assert!(!seen.to_string().contains("ours"), "{seen}");
    assert_eq!((&seen["cookie"], &seen["host"]), (&json!("cart=2"), &json!(app.host)));
}
