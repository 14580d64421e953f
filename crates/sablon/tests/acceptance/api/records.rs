//! Projects as records: their shape, repeated requests, paging, and surviving the server.

use futures::future::join_all;
use sablon_protocol::{
    Code,
    api::{NewProject, ProjectFilter, State},
};
use sablon_testbed::{Method, Sablon, eventually};
use serde_json::{Value, json};

use super::named;

#[tokio::test]
async fn a_project_has_the_documented_shape() {
    let sablon = Sablon::start().await;
    let new = json!({"name": "shop", "env": {"KEY": "secret"}, "pause_after": "5m"});
    let response = sablon.request(Method::POST, "/projects").json(&new).send().await.unwrap();
    assert_eq!(response.status(), 201);
    let project: Value = response.json().await.unwrap();
    assert!(project["name"] == "shop" && project["kind"] == "studio", "{project}");
    assert!(!project.to_string().contains("secret"));
    let sandbox = &project["sandbox"];
    assert_eq!(
        json!([sandbox["state"], sandbox["operation"], sandbox["archived"], sandbox["failure"]]),
        json!(["not_started", null, false, null])
    );

    let start = sablon.request(Method::POST, "/projects/shop/sandbox/start?wait=false");
    assert_eq!(start.send().await.unwrap().status(), 202);
    let shop = sablon.client.project(project["id"].as_str().unwrap());
    eventually("it runs", async || shop.get().await.unwrap().sandbox.state == State::Running).await;
}

#[tokio::test]
async fn an_idempotency_key_makes_one_project() {
    let sablon = Sablon::start().await;
    let (client, shop) = (&sablon.client, named("shop"));
    let answers = join_all((0..10).map(|_| client.create_project_once(&shop, "key"))).await;
    let first = answers[0].clone().unwrap();
    assert!(answers.iter().all(|answer| answer.as_ref().unwrap().id == first.id));

    let other_key = client.create_project_once(&shop, "other").await;
    assert_eq!(other_key.unwrap_err().code(), Some(Code::AlreadyExists));
    let other_body = client.create_project_once(&named("blog"), "key").await;
    assert_eq!(other_body.unwrap_err().code(), Some(Code::Conflict));

    sablon.serve_again().await;
    assert_eq!(client.create_project_once(&shop, "key").await.unwrap().id, first.id);
    assert_eq!(client.projects(&ProjectFilter::default()).await.unwrap(), [first]);
}

#[tokio::test]
async fn pages_and_filters_miss_and_repeat_nothing() {
    let sablon = Sablon::start().await;
    for number in 0..7 {
        let mut new = named(&format!("p{number}"));
        new.labels.insert("parity".into(), ["even", "odd"][number % 2].into());
        new.labels.extend((number > 4).then(|| ("a.b/late".into(), "x=1 %".into())));
        sablon.project_with(new).await;
    }
    for name in ["p1", "p6"] {
        sablon.client.project(name).start().await.unwrap();
    }

    for (state, label, expected) in [
        (None, None, "p0 p1 p2 p3 p4 p5 p6"),
        (None, Some("parity=odd"), "p1 p3 p5"),
        (None, Some("a.b/late"), "p5 p6"),
        (None, Some("a.b/late=x=1 %"), "p5 p6"),
        (None, Some("parity=%"), ""),
        (Some(State::Running), None, "p1 p6"),
        (Some(State::Running), Some("parity=even"), "p6"),
        (Some(State::Failed), None, ""),
    ] {
        let filter =
            ProjectFilter { state, label: label.map(Into::into), after: None, limit: Some(2) };
        let projects = sablon.client.projects(&filter).await.unwrap();
        let mut names: Vec<_> = projects.into_iter().map(|project| project.name).collect();
        names.sort();
        assert_eq!(names.join(" "), expected, "{filter:?}");
    }

    // A page's `next` holds even when the project that ended the page is gone.
    let filter = ProjectFilter { limit: Some(3), ..ProjectFilter::default() };
    let page = sablon.client.projects_page(&filter).await.unwrap();
    let [.., last] = &page.items[..] else { panic!("the page is empty") };
    sablon.client.project(&last.id).remove(&last.name).await.unwrap();
    let rest = sablon.client.projects(&ProjectFilter { after: page.next, ..filter }).await.unwrap();
    assert_eq!((page.items.len(), rest.len()), (3, 4));
    assert!(rest.iter().all(|project| !page.items.contains(project)));
}

#[tokio::test]
async fn a_later_server_finds_its_projects() {
    let sablon = Sablon::start().await;
    let env = [("KEY".to_owned(), "kept".to_owned())].into();
    let shop = sablon.project_with(NewProject { env, ..named("shop") }).await;
    shop.run("echo work > file").await;
    let blog = sablon.project("blog").await;
    blog.run("echo draft > file").await;
    blog.api.stop().await.unwrap();
    sablon.project("unused").await;
    // The idle clocks are saved once a second, and have a test of their own.
    let projects = async || {
        let mut all = sablon.client.projects(&ProjectFilter::default()).await.unwrap();
        all.iter_mut().for_each(|it| (it.sandbox.pauses_at, it.sandbox.archives_at) = (None, None));
        all
    };
    let before = projects().await;

    assert!(sablon.terminate().await.success());
    sablon.serve_again().await;
    assert_eq!(projects().await, before);
    assert_eq!(shop.run("echo $KEY; cat file").await, "kept\nwork\n");
    assert_eq!(blog.run("cat file").await, "draft\n");
}
