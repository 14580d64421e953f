//! Jobs with no model.

use sablon_protocol::{
    Code,
    api::{JobState, NewDeployment, ProjectKind, Repository},
};

use super::{Scene, both, reaches};
use crate::commands::refusal;

#[tokio::test]
async fn a_front_end_and_its_api_are_recognised_deployed_and_reach_each_other() {
    let scene = Scene::with(&[]).await;
    scene.forge.sh("git -C shop.git -c user.name=a -c user.email=a@b tag -am one v1 trunk");
    scene.forge.colleague("shop", "echo broken >server/server.js");
    let mut new = NewDeployment { env: [("CUSTOMER".into(), "two".into())].into(), ..both("shop") };
    new.repositories[1].reference = Some("v1".into());
    let project = scene.deploy(new).await;

    let job = reaches(&project, JobState::Succeeded).await;
    assert_eq!(Vec::from_iter(job.services.iter().map(|it| it.name.as_str())), ["server", "site"]);
    assert_eq!(
        job.clones[1].commit.as_deref(),
        Some(scene.forge.sh("git -C shop.git rev-parse v1^{}").trim())
    );
    assert_eq!(scene.visit(job.url.as_ref().unwrap()).await, "<p>tea for two");
    scene.keeps_nothing();

    scene.sablon.serve_again().await;
    let kept = project.get().await.unwrap();
    assert_eq!((kept.kind, kept.job.as_ref()), (ProjectKind::Devops, Some(&job)));
    assert_eq!(scene.visit(&job.url.unwrap()).await, "<p>tea for two");
    project.remove("shop").await.unwrap();
    scene.sablon.leaves_nothing().await;
}

#[tokio::test]
async fn what_cannot_be_cloned_recognised_or_started_fails_the_job_with_its_cause() {
    let scene = Scene::with(&[]).await;
    let fails = async |new: NewDeployment, cause: &str| {
        let job = reaches(&scene.deploy(new).await, JobState::Failed).await;
        assert!(job.to_string().contains(cause), "{job}");
    };
    let mut without_token = both("one");
    without_token.repositories[1].token = None;
    fails(without_token, "shop.git. The repository does not exist, or needs a token").await;
    scene.forge.colleague("shop", "echo 'process.exit(3)' >server/server.js");
    fails(both("two"), "server failed").await;
    scene.forge.colleague("shop", "rm -r server");
    fails(both("three"), "cannot tell how shop runs").await;
    scene.keeps_nothing();

    let only = |url| NewDeployment { repositories: vec![Repository::typed(url)], ..both("bad") };
    for (bad, code) in [
        (only("file:///etc"), Code::InvalidRequest),
        (only("http://forge.test/public.git#--upload-pack=x"), Code::InvalidRequest),
        (NewDeployment { repositories: vec![], ..both("bad") }, Code::InvalidRequest),
        (NewDeployment { instructions: Some("Quickly".into()), ..both("bad") }, Code::NoModel),
        (both("one"), Code::AlreadyExists),
    ] {
        assert_eq!(refusal(scene.sablon.client.deploy(&bad).await), code);
    }
}

#[tokio::test]
async fn a_dockerfiles_discarded_stage_is_not_kept_and_an_app_on_port_80_has_neighbours() {
    const IMAGE: &str = r#"cp /bin/busybox .; mkdir www; echo tea >www/index.html
        printf '%s\n' 'FROM scratch AS all' 'COPY . /src' 'FROM scratch' 'EXPOSE 80' \
        'COPY --from=all /src/busybox /' 'COPY --from=all /src/www /www' \
        'CMD ["/busybox", "sh", "-c", "/busybox wget -qO /www/api $SERVER_URL && /busybox httpd -fh /www"]' >Dockerfile"#;
    let scene = Scene::with(&[]).await;
    scene.forge.colleague("public", IMAGE);
    let job = reaches(&scene.deploy(both("shop")).await, JobState::Succeeded).await;
    let url = job.url.unwrap();
    assert_eq!(scene.visit_at(&url, "/api").await, "tea for undefined");
    scene.keeps_nothing();
}
