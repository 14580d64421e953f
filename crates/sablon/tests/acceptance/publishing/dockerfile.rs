//! A Dockerfile of several stages, from `scratch`, since there is no registry to reach.

use sablon_protocol::Code;
use sablon_testbed::Sablon;
use serde_json::{Value, json};

use super::{App, files_of_apps, refusal};

pub(super) const SIGNING_KEY: &str = "9c1d7e55a0b3";

pub(crate) async fn with_dockerfile(sablon: &Sablon) -> App {
    let app = App::of(&sablon.project("shop").await, "web").await;
    app.project.api.write_file("busybox", std::fs::read("/bin/busybox").unwrap()).await.unwrap();
    app.write("Dockerfile", include_str!("Dockerfile")).await;
    app.project.run("chmod +x busybox; echo 1 >lock; echo one >page").await;
    app.change(json!({"env": {"GREETING": "Hello", "SIGNING_KEY": SIGNING_KEY}})).await.unwrap();
    app
}

#[tokio::test]
async fn a_multi_stage_dockerfile_is_built_cached_and_run_as_it_says() {
    let sablon = Sablon::start().await;
    let app = with_dockerfile(&sablon).await;
    assert!(app.publish(Value::Null).await.contains("SIGNING_KEY looks like a secret"));
    assert_eq!(app.get("/").await, "Hello one [] 12\n");
    // A user namespace of gVisor's is none of the host's.
    let confined = if sablon_testbed::on_gvisor() { "" } else { "confined\n" };
    assert_eq!(app.get("/facts").await, format!("70\n71\n/workspace\n{confined}"));
    assert!(app.api.log(None, false).await.unwrap().text().await.unwrap().contains("\nup\n"));

    let installed = app.get("/installed").await;
    let layers = || files_of_apps(&sablon).lines().filter(|it| it.contains("/layers/")).count();
    let before = layers();
    app.write("page", "two").await;
    app.publish(Value::Null).await;
    assert_eq!(layers(), before + 1);
    assert_eq!([app.get("/").await, app.get("/runs").await], ["Hello two [] 12\n", "run\nrun\n"]);
    assert_eq!(app.get("/installed").await, installed);
    app.write("lock", "2").await;
    app.publish(Value::Null).await;
    assert_ne!(app.get("/installed").await, installed);

    app.api.roll_back(Some(1)).await.unwrap();
    app.project.run("echo 'RUN echo broken\"\" step; exit 4' >>Dockerfile").await;
    refusal(app.try_publish(Value::Null).await, Code::BuildFailed);
    assert!(app.last_build_log().await.contains("broken step"));
    app.write("Dockerfile", "FROM scratch\r\nCOPY lock /\r\n").await;
    assert!(refusal(app.try_publish(Value::Null).await, Code::ReleaseFailed).contains("CMD"));
    assert_eq!(app.get("/").await, "Hello one [] 12\n");

    app.project.api.remove("shop").await.unwrap();
    sablon.leaves_nothing().await;
}
