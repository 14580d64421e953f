//! The DevOps agent, on two repositories of a real Git server: a front end and its API.

mod agent;
mod endings;
mod recognition;

use std::process::Command;

use futures::TryStreamExt;
use sablon_client::ProjectClient;
use sablon_protocol::api::{Job, JobState, NewDeployment, Repository};
use sablon_testbed::{PATIENCE, Sablon, model::ScriptedModel};
use tokio::time::timeout;

use crate::git::forge::{Forge, TOKEN};

/// In a file of each repository that is beside the app, and so in no image.
const MARKER: &str = "marker-5e1c77d0";
const API: &str = r#"mkdir server; echo 'require("http").createServer((_, response) =>
    response.end(`tea for ${process.env.CUSTOMER}`)).listen(process.env.PORT)' >server/server.js"#;
const FRONT: &str = r#"mkdir site; echo 'require("http").createServer(async (_, response) =>
    response.end(`<p>${await (await fetch(process.env.SERVER_URL)).text()}`)
    ).listen(process.env.PORT)' >site/server.js"#;

struct Scene {
    sablon: Sablon,
    forge: Forge,
}

impl Scene {
    async fn with(settings: &[(&str, &str)]) -> Self {
        let forge = Forge::open().await;
        for (repository, app) in [("shop", API), ("public", FRONT)] {
            forge.colleague(repository, &format!("{app}; echo {MARKER} >NOTES"));
        }
        Self { sablon: Sablon::here(settings).await, forge }
    }

    async fn with_model(settings: &[(&str, &str)]) -> (Self, ScriptedModel) {
        let (scene, model) = (Self::with(settings).await, ScriptedModel::start().await);
        model.connect_to(&scene.sablon, &model.as_provided_by("anthropic")).await;
        (scene, model)
    }

    async fn deploy(&self, new: NewDeployment) -> ProjectClient {
        self.sablon.client.project(self.sablon.client.deploy(&new).await.unwrap().id)
    }

    async fn visit(&self, url: &str) -> String {
        self.visit_at(url, "/").await
    }

    async fn visit_at(&self, url: &str, path: &str) -> String {
        let client = reqwest::Client::builder().no_proxy().timeout(PATIENCE).build().unwrap();
        let request = client
            .get(format!("{}{path}", self.sablon.url))
            .header("host", url.replace("http://", ""));
        request.send().await.unwrap().text().await.unwrap()
    }

    /// The files that hold the text, as it is or compressed. Volumes are read without their holes.
    fn files_with(&self, text: &str) -> String {
        let search = r#"sync; find . -type f | while read -r file; do
            { tar -cSf - "$file"; unzip -p "$file"; gzip -dc "$file"; } 2>/dev/null | grep -qaF "$0" && echo "$file"
            done"#;
        let mut shell = Command::new("sh");
        shell.args(["-c", search, text]).current_dir(self.sablon.data_dir());
        String::from_utf8(shell.output().unwrap().stdout).unwrap()
    }

    fn keeps_nothing(&self) {
        assert_eq!([self.files_with(MARKER), self.files_with(TOKEN)], ["", ""]);
        assert!(!self.sablon.log().contains(MARKER));
    }
}

fn both(name: &str) -> NewDeployment {
    let private =
        Repository { token: Some(TOKEN.into()), ..Repository::typed("http://forge.test/shop.git") };
    let repositories = vec![Repository::typed("http://forge.test/public.git"), private];
    NewDeployment { name: name.into(), repositories, ..NewDeployment::default() }
}

/// The job must not end in another state first.
async fn reaches(project: &ProjectClient, state: JobState) -> Job {
    let mut changes = project.follow_job().await.unwrap();
    loop {
        let job = timeout(2 * PATIENCE, changes.try_next()).await.unwrap().unwrap().unwrap();
        if job.state == state {
            return job;
        }
        assert!(!job.state.has_ended(), "{job:#?}");
    }
}
