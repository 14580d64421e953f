//! Runs the suites in `tests/e2b`, which drive the real SDKs, on a host with no way out.

use std::path::Path;

use sablon_protocol::api::{NewProject, NewTemplate};
use sablon_testbed::Sablon;
use tokio::process::Command;

use super::new_key;
use crate::network::{
    stand_ins::ECHO,
    world::{PUBLIC, World},
};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

async fn passes(suite: &mut Command) {
    let _world = World::enter();
    let sablon = Sablon::here(&[("SABLON_MAX_RUNNING", "4")]).await;
    let small = NewProject { name: "small".into(), disk_mb: Some(64), ..NewProject::default() };
    let (small, name) = (sablon.project_with(small).await, Some("small".to_owned()));
    let template = NewTemplate { name: name.clone(), project: name, image: None };
    sablon.client.add_template(&template).await.unwrap();
    small.api.remove("small").await.unwrap();

    suite.env("PATH", std::env::var_os("PATH").unwrap());
    suite.env("E2B_API_URL", &sablon.url).env("E2B_SANDBOX_URL", &sablon.url);
    suite.env("E2B_DOMAIN", "sablon.localhost").env("E2B_API_KEY", new_key(&sablon).await);
    suite.env("STAND_IN_SERVER", format!("{PUBLIC}:{ECHO}")).kill_on_drop(true);
    assert!(suite.status().await.unwrap().success(), "the suite failed");

    sablon.client.remove_template("small").await.unwrap();
    sablon.leaves_nothing().await;
}

fn installed(path: &str) -> String {
    let path = format!("{ROOT}/{path}");
    assert!(Path::new(&path).exists(), "the SDKs are not installed: run tests/e2b/install");
    path
}

async fn python(version: &str, arguments: &[&str]) {
    let mut pytest = Command::new(installed(&format!("target/e2b-{version}/bin/python")));
    pytest
        .args(["-B", "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider"])
        .args(arguments);
    passes(pytest.env_clear().current_dir(format!("{ROOT}/tests/e2b/python"))).await;
}

async fn javascript(package: &str) {
    let mut node = Command::new("node");
    node.args(["--test-reporter=spec", "../main.js"]).env_clear().env("SDK_PACKAGE", package);
    passes(node.current_dir(installed("tests/e2b/javascript/node_modules"))).await;
}

#[tokio::test]
async fn the_python_sdk_works() {
    python("current", &["--sdk=Sandbox", "--every-method"]).await;
}

#[tokio::test]
async fn the_async_python_sdk_works() {
    python("current", &["--sdk=AsyncSandbox", "--every-method"]).await;
}

#[tokio::test]
async fn an_older_python_sdk_works() {
    python("older", &["older_sdk.py"]).await;
}

#[tokio::test]
async fn the_javascript_sdk_works() {
    javascript("e2b-current").await;
}

#[tokio::test]
async fn an_older_javascript_sdk_works() {
    javascript("e2b-older").await;
}
