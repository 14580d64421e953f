//! A project's own Git repository, and its remote.
//!
//! Git obeys whoever can write the repository, so the project's sandbox never sees a credential. A
//! [`Courier`] gets them, and only commits pass between the two.

pub(crate) mod address;
mod cloner;
mod courier;
mod local;
mod shell;
mod transfer;

use sablon_accounts::Caller;
use sablon_protocol::{
    Code, Error, Id, Result,
    api::{self, GitAction, GitImport, GitStatus, NewRemote, Purpose, Remote},
};
use sablon_sandboxes::Sandbox;
use sablon_store::{GitAccess, RemoteRecord};

pub use self::cloner::Cloner;
use self::{
    address::Address,
    courier::Courier,
    local::{Local, conflict},
    transfer::Transfer,
};
use crate::{Project, Projects};

impl Projects {
    /// This starts nothing.
    pub async fn remote(&self, project: &Project) -> Result<Option<Remote>> {
        Ok(self.store.remote(project.id()).await?.map(describe))
    }

    /// In place of any other. Over HTTP it is fetched, and kept only if that works. Over SSH the
    /// answer has the key that the server has yet to be given.
    pub async fn connect(&self, project: &Project, new: NewRemote) -> Result<Remote> {
        project.sandbox.require_unconfined()?;
        let git = self.git(project);
        // A task of its own: a caller who leaves must not kill Git while it writes the files.
        tokio::spawn(async move { git.connect(new).await }).await.map_err(Error::internal)?
    }

    /// Forgets the credentials. The repository stays as it is.
    pub async fn disconnect(&self, project: &Project) -> Result<()> {
        self.store.remove_remote(project.id()).await
    }

    pub async fn git_status(&self, project: &Project) -> Result<GitStatus> {
        self.git(project).local.status().await
    }

    pub async fn act_on_git(&self, project: &Project, action: GitAction) -> Result<GitStatus> {
        let git = self.git(project);
        // A task of its own: a caller who leaves must not kill Git in the middle of a merge.
        tokio::spawn(async move { git.act(action).await }).await.map_err(Error::internal)?
    }

    /// The project is connected to the repository that it came from.
    pub async fn import_repository(
        &self,
        caller: &Caller,
        from: GitImport,
    ) -> Result<api::Project> {
        let Address::Http { url, login } = address::parse(from.remote)? else {
            return Err(Code::InvalidRequest.because(
                "Over SSH, the repository must first be given the project's key. Use its HTTPS \
                 address, or make an empty project, connect it, add its key, and pull.",
            ));
        };
        let remote = self.over_http(url, login)?;
        let mut draft = self.draft_to_fill(caller, from.project).await?;
        let _lane = self.sandboxes.room_to_fill(&draft.sandbox).await?;
        let mut courier = Courier::hire(&self.sandboxes, &draft.id, &draft.sandbox).await?;
        let job = courier.shell.sandbox.record().id.clone();
        let fetch = async {
            courier.entrust(&remote, self.sandboxes.vault()).await?;
            courier.clone_with_files(&remote.url, from.branch.as_deref()).await?;
            self.sandboxes.seed_from(&mut draft.sandbox, &courier.shell.sandbox).await
        };
        let seed = fetch.await;
        courier.dismiss().await;
        let (projects, seed) = (self.clone(), seed?);
        // One task: a caller who leaves must not be left with a project that is not connected.
        let adding = tokio::spawn(async move {
            let project = projects.add_imported(draft, seed).await?;
            projects.store.set_remote(&project.id, &remote).await?;
            projects.store.bill_to(&job, &project.id, Purpose::Job).await.map(|()| project)
        });
        adding.await.map_err(Error::internal)?
    }

    fn over_http(&self, url: String, login: Option<(String, String)>) -> Result<RemoteRecord> {
        let Some((username, token)) = login else {
            return Ok(RemoteRecord { url, access: GitAccess::Public });
        };
        let vault = self.sandboxes.vault();
        let (username, token) = (vault.seal(&username)?, vault.seal(&token)?);
        Ok(RemoteRecord { url, access: GitAccess::Token { username, token } })
    }

    fn git(&self, project: &Project) -> Git {
        let local = Local::of(Sandbox::clone(&project.sandbox));
        Git { projects: self.clone(), project: project.id().clone(), local }
    }
}

struct Git {
    projects: Projects,
    project: Id,
    local: Local,
}

#[derive(Clone, Copy)]
enum Errand {
    Fetch,
    Pull,
    Push,
}

impl Git {
    async fn connect(&self, new: NewRemote) -> Result<Remote> {
        let remote = match address::parse(new)? {
            Address::Http { url, login } => {
                let remote = self.projects.over_http(url, login)?;
                self.with_remote(&remote, Errand::Fetch).await?;
                remote
            }
            Address::Ssh { url } => {
                let remote = RemoteRecord { url, access: self.key().await? };
                self.local.set_origin(&remote.url).await.map(|()| remote)?
            }
        };
        self.projects.store.set_remote(&self.project, &remote).await?;
        Ok(describe(remote))
    }

    async fn act(&self, action: GitAction) -> Result<GitStatus> {
        let remote = self.projects.store.remote(&self.project).await?;
        let connected = || remote.as_ref().ok_or_else(|| conflict("No repository is connected."));
        match action {
            GitAction::Fetch => self.with_remote(connected()?, Errand::Fetch).await?,
            GitAction::Pull => self.with_remote(connected()?, Errand::Pull).await?,
            GitAction::Push => self.with_remote(connected()?, Errand::Push).await?,
            GitAction::Commit { message } if message.trim().is_empty() => {
                return Err(Code::InvalidRequest.because("A commit needs a message."));
            }
            GitAction::Commit { message } => {
                self.begin(remote.as_ref()).await?;
                self.local.commit(&message).await?;
            }
            GitAction::Switch { branch, create } => {
                self.begin(remote.as_ref()).await?;
                self.local.switch(&branch, create).await?;
            }
        }
        self.local.status().await
    }

    /// A first commit follows the remote's, on the branch that the remote names.
    async fn begin(&self, remote: Option<&RemoteRecord>) -> Result<()> {
        self.local.init().await?;
        match remote {
            Some(remote) if self.local.is_new().await? => {
                self.with_remote(remote, Errand::Fetch).await
            }
            _ => Ok(()),
        }
    }

    async fn hire(&self) -> Result<Courier> {
        Courier::hire(&self.projects.sandboxes, &self.project, &self.local.0.sandbox.record()).await
    }

    /// The one that the project has already, which its servers may know. The server's is forgotten.
    async fn key(&self) -> Result<GitAccess> {
        let Projects { store, sandboxes, .. } = &self.projects;
        if let Some(GitAccess::Key { private, public, .. }) =
            store.remote(&self.project).await?.map(|remote| remote.access)
            && sandboxes.vault().open(&private).is_some()
        {
            return Ok(GitAccess::Key { private, public, known_host: None });
        }
        let courier = self.hire().await?;
        let key = courier.make_key(sandboxes.vault()).await;
        courier.dismiss().await;
        key
    }

    async fn with_remote(&self, remote: &RemoteRecord, errand: Errand) -> Result<()> {
        let (_hold, mut courier) = (self.local.0.sandbox.in_use(), self.hire().await?);
        let run = async {
            courier.entrust(remote, self.projects.sandboxes.vault()).await?;
            courier.clone_bare(&remote.url).await?;
            let mut met = remote.clone();
            if let GitAccess::Key { known_host: known_host @ None, .. } = &mut met.access {
                *known_host = courier.known_host().await?;
                self.projects.store.amend_remote(&self.project, remote, &met).await?;
            }
            self.local.set_origin(&remote.url).await?;
            let transfer = Transfer { local: &self.local, courier: &courier };
            match errand {
                Errand::Fetch => transfer.fetch().await,
                Errand::Pull => transfer.pull().await,
                Errand::Push => transfer.push().await,
            }
        };
        let outcome = run.await;
        courier.dismiss().await;
        outcome
    }
}

fn describe(RemoteRecord { url, access }: RemoteRecord) -> Remote {
    let has_token = matches!(access, GitAccess::Token { .. });
    let (public_key, host_key) = match access {
        GitAccess::Key { public, known_host, .. } => (Some(public), known_host),
        _ => (None, None),
    };
    Remote { url, has_token, public_key, host_key }
}
