//! Snapshots and forks.

use reqwest::{Method, RequestBuilder};
use sablon_protocol::{
    Code,
    api::{NewProject, NewTemplate, State},
};
use sablon_testbed::{Project, Sablon};

use crate::{
    archives::steps::at_every_step,
    commands::{env, refusal},
};

fn named(name: &str) -> NewProject {
    NewProject { name: name.into(), ..NewProject::default() }
}

#[tokio::test]
async fn a_copy_has_the_files_and_settings_in_whatever_state_the_original_is() {
    let sablon = Sablon::start().await;
    let original = NewProject { env: env([("A", "1")]), disk_mb: Some(128), ..named("shop") };
    let shop = sablon.project_with(original).await;
    for state in ["running", "paused", "off", "archived"] {
        shop.run(&format!("echo {state} > note; echo data > /data/note")).await;
        match state {
            "running" => shop.api.get().await,
            "paused" => shop.api.pause().await,
            "off" => shop.api.stop().await,
            _ => shop.api.archive().await,
        }
        .unwrap();
        let fork = NewProject { fork: Some("shop".into()), disk_mb: Some(256), ..named(state) };
        let fork = sablon.project_with(fork).await;
        assert_eq!(fork.state().await, State::Off);
        assert_eq!(fork.run("cat note /data/note; echo $A").await, format!("{state}\ndata\n1\n"));
        fork.api.remove(state).await.unwrap();
    }
    shop.api.remove("shop").await.unwrap();
    sablon.leaves_nothing().await;
}

#[tokio::test]
async fn a_copy_that_is_refused_or_replaced_leaves_no_disk() {
    let sablon = Sablon::start().await;
    let (client, shop) = (&sablon.client, sablon.project("shop").await);
    let snapshot =
        NewTemplate { name: Some("a/b".into()), project: Some("shop".into()), image: None };
    let first = client.add_template(&snapshot).await.unwrap();
    assert_eq!(client.add_template(&snapshot).await.unwrap().id, first.id);

    let from = |name| NewProject { template: Some("a/b".into()), ..named(name) };
    assert_eq!(refusal(client.create_project(&from("shop")).await), Code::AlreadyExists);
    let with_starter = NewProject { starter: Some("static".into()), ..from("blog") };
    assert_eq!(refusal(client.create_project(&with_starter).await), Code::InvalidRequest);
    let badly_named = NewTemplate { name: Some("a b".into()), ..snapshot };
    assert_eq!(refusal(client.add_template(&badly_named).await), Code::InvalidRequest);

    client.remove_template("a/b").await.unwrap();
    assert_eq!(refusal(client.create_project(&from("blog")).await), Code::NotFound);
    shop.api.remove("shop").await.unwrap();
    sablon.leaves_nothing().await;
}

#[tokio::test]
async fn a_fault_at_any_step_of_a_copy_leaves_the_original_writable_and_no_disk() {
    let fork = async |shop: &Project| {
        let (http, request) = shop.api.request(Method::POST, "").build_split();
        let mut request = request.unwrap();
        request.url_mut().set_path("/api/v1/projects");
        let new = NewProject { fork: Some("shop".into()), ..named("fork") };
        let sent = RequestBuilder::from_parts(http, request).json(&new).send().await;
        sent.is_ok_and(|answer| answer.status().is_success())
    };
    let check = async |sablon: &Sablon, shop: &Project| {
        assert_eq!(shop.run("echo more >> code; sync; cat code").await, "code\nmore\n");
        _ = sablon.client.project("fork").remove("fork").await;
    };
    at_every_step(2, async |_| {}, fork, check).await;
}
