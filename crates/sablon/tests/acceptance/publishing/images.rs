//! Images leave as standard ones, with no secret in them. skopeo is the judge.

use std::fs;

use sablon_protocol::{Code, api::Push};
use sablon_testbed::Sablon;
use serde_json::{Value, json};

use super::{
    App,
    dockerfile::{SIGNING_KEY, with_dockerfile},
    refusal, whole,
};
use crate::{
    images::registry::{ADDRESS, Registry},
    network::world::sh,
};

/// Has skopeo check every digest, and gives the configuration and the names of the files in the
/// last `layers`, in none of which any of the secrets may be.
fn inspect(image: &str, layers: usize, secrets: &[&str]) -> (Value, String) {
    let folder = tempfile::tempdir_in("/var/tmp").unwrap();
    let here = |script: &str| sh(&format!("cd {}; {script}", folder.path().display()));
    here(&format!(
        "skopeo --insecure-policy --tmpdir $PWD copy --quiet --src-tls-verify=false {image} dir:image"
    ));
    let configuration = here("skopeo inspect --config dir:image");
    let manifest: Value = here("cat image/manifest.json").parse().unwrap();
    let mut names = String::new();
    for layer in manifest["layers"].as_array().unwrap().iter().rev().take(layers) {
        let blob = layer["digest"].as_str().unwrap().replace("sha256:", "image/");
        names += &here(&format!("gzip -d <{blob} | tee -a all | tar -t"));
    }
    let all = String::from_utf8_lossy(&fs::read(folder.path().join("all")).unwrap()).into_owned()
        + &configuration;
    assert_eq!(secrets.iter().find(|secret| all.contains(**secret)), None);
    (configuration.parse().unwrap(), names)
}

#[tokio::test]
async fn a_recognised_apps_image_is_whole_and_holds_no_secret() {
    let sablon = Sablon::start().await;
    let app = App::with_server(&sablon, "shop").await;
    app.project.run("echo FILED=0f3b8a61d4 >.env; echo 77c0e19ab2 >/data/notes; git init -q").await;
    app.change(json!({"env": {"API_TOKEN": "b81f02c6de"}})).await.unwrap();
    app.publish(json!({"setup": "echo token=$API_TOKEN >~/.npmrc", "build": "env | grep -v API_TOKEN >seen"})).await;
    app.get("/notes?5d20c4e8f1").await;

    let _registry = Registry::start().await;
    let pushed = app
        .api
        .push(1, &Push { reference: format!("{ADDRESS}/acme/shop:1"), ..Push::default() })
        .await
        .unwrap();
    let key = fs::read_to_string(sablon.data_dir().join("secret-key")).unwrap();
    let secrets =
        ["0f3b8a61d4", "77c0e19ab2", "b81f02c6de", "5d20c4e8f1", &sablon.token, key.trim()];
    let (configuration, names) =
        inspect(&format!("docker://{ADDRESS}/acme/shop@{}", pushed.digest), 2, &secrets);
    assert!(
        names.contains("workspace/seen\n") && !names.contains(".git") && !names.contains(".sablon"),
        "{names}"
    );
    assert_eq!(configuration["rootfs"]["diff_ids"].as_array().unwrap().len(), 3);
    assert!(!configuration.to_string().contains(".sablon"), "{configuration}");
}

#[tokio::test]
async fn a_dockerfiles_image_is_exported_and_pushed() {
    let sablon = Sablon::start().await;
    let app = with_dockerfile(&sablon).await;
    app.publish(Value::Null).await;
    let tar = tempfile::NamedTempFile::new().unwrap();
    fs::write(&tar, whole(app.api.export(1).await).await).unwrap();

    let to = |reference: &str| Push {
        reference: reference.into(),
        username: Some("me".into()),
        password: Some("hunter22".into()),
    };
    refusal(app.api.push(1, &to("Not A Reference")).await, Code::InvalidRequest);
    let reference = format!("{ADDRESS}/shop:1");
    let why = refusal(app.api.push(1, &to(&reference)).await, Code::PushFailed);
    assert!(why.contains("cannot be reached") && !why.contains("hunter22"), "{why}");
    let _registry = Registry::start().await;
    app.api.push(1, &to(&reference)).await.unwrap();

    let file = tar.path().display();
    for image in [format!("oci-archive:{file}"), format!("docker://{reference}")] {
        let (configuration, names) = inspect(&image, 9, &[SIGNING_KEY, &sablon.token]);
        assert_eq!(configuration["config"]["User"], "70:71");
        assert!(
            names.contains("workspace/index.html") && !names.contains("left-behind"),
            "{names}"
        );
    }
    assert!(sh(&format!("skopeo inspect docker-archive:{file}")).contains("Layers"));
}
