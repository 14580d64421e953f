//! Putting repositories into folders of a workspace, with no remote and no credential.

use sablon_protocol::{
    Code, Result, Slug,
    api::{NewRemote, Repository},
};

use super::{
    address::{self, Address},
    courier::Courier,
    shell::Shell,
};
use crate::{Project, Projects};

pub struct Cloner {
    projects: Projects,
    courier: Courier,
    workspace: Shell,
}

impl Projects {
    pub async fn cloner(&self, into: &Project) -> Result<Cloner> {
        let courier = Courier::hire(&self.sandboxes, into.id(), &into.sandbox.record()).await?;
        Ok(Cloner {
            projects: self.clone(),
            courier,
            workspace: Shell::new(into.sandbox.clone(), "."),
        })
    }
}

impl Cloner {
    /// Returns its address, without any token.
    pub fn check(repository: &Repository) -> Result<String> {
        let is_plain = |name: &str| {
            (1..=250).contains(&name.len())
                && !name.starts_with(['-', '+', '^'])
                && !name
                    .contains(|it: char| it.is_whitespace() || it.is_control() || ":*".contains(it))
        };
        if !repository.reference.as_deref().is_none_or(is_plain) {
            return Err(Code::InvalidRequest.because("`ref` must be a branch, a tag or a commit."));
        }
        over_http(repository).map(|(url, _)| url)
    }

    /// Returns the commit.
    pub async fn clone_into(&mut self, folder: &Slug, repository: Repository) -> Result<String> {
        let (url, login) = over_http(&repository)?;
        let remote = self.projects.over_http(url, login)?;
        self.courier.entrust(&remote, self.projects.sandboxes.vault()).await?;
        let (wanted, ours) =
            (repository.reference.unwrap_or("HEAD".into()), format!("refs/clones/{folder}"));
        let commit = self.courier.fetch_one(&remote.url, &wanted, &ours).await?;

        let place = [("GIT_DIR", format!("{folder}/.git")), ("GIT_WORK_TREE", folder.to_string())];
        self.workspace
            .env
            .extend(place.map(|(name, path)| (name.into(), format!("/workspace/{path}"))));
        self.workspace.run(r#"mkdir "$GIT_WORK_TREE" && git init -q"#, &[]).await?;
        self.courier.shell.send(&ours, &[], &self.workspace).await?;
        self.workspace.run(r#"git checkout -q --detach "$1""#, &[&commit]).await.map(|_| commit)
    }

    /// Returns once its copy of the repositories is gone.
    pub async fn dismiss(self) {
        self.courier.dismiss().await;
    }
}

fn over_http(repository: &Repository) -> Result<(String, Option<(String, String)>)> {
    let (url, token) = (repository.url.clone(), repository.token.clone());
    match address::parse(NewRemote { url, token, username: None })? {
        Address::Http { url, login } => Ok((url, login)),
        Address::Ssh { .. } => Err(Code::InvalidRequest
            .because("A job has no SSH key. Use the repository's HTTPS address, with a token.")),
    }
}
