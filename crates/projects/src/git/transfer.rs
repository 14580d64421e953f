//! Fetching, pulling and pushing. Commits cross between the project and the courier as bundles.

use sablon_protocol::Result;

use super::{
    courier::Courier,
    local::{HEADS, Local, TRACKED, conflict},
};

/// The courier holds a bare clone of the remote.
pub(super) struct Transfer<'a> {
    pub local: &'a Local,
    pub courier: &'a Courier,
}

impl Transfer<'_> {
    pub(super) async fn fetch(&self) -> Result<()> {
        let (here, there) = (&self.local.0, &self.courier.shell);
        let (heads, tracked) = (there.references(HEADS).await?, here.references(TRACKED).await?);
        let known = tracked.iter().cloned().chain(here.references(HEADS).await?);
        there.send("--branches", &Vec::from_iter(known.map(|(_, commit)| commit)), here).await?;

        let gone = tracked.iter().filter(|(name, _)| heads.iter().all(|head| head.0 != *name));
        let deletions = gone.map(|(name, _)| format!("delete {TRACKED}{name}\n"));
        let updates =
            heads.iter().map(|(name, commit)| format!("update {TRACKED}{name} {commit}\n"));
        // Apart, since `a/b` may take the place of `a`.
        for orders in [String::from_iter(deletions), String::from_iter(updates)] {
            here.feed("git update-ref --stdin", &[], &orders).await?;
        }
        if self.local.is_new().await? { self.begin_from(&heads).await } else { Ok(()) }
    }

    /// A repository with no commits carries on from the remote's own branch.
    async fn begin_from(&self, heads: &[(String, String)]) -> Result<()> {
        let usual = self.courier.shell.run("git branch --show-current", &[]).await?;
        let head = heads.iter().find(|(name, _)| *name == usual).or(heads.first());
        if let Some((branch, commit)) = head {
            return self.local.adopt(branch, commit).await;
        }
        // An empty remote names the branch once, so that the user can choose another.
        let name = r#"git config sablon.named >/dev/null ||
            { git symbolic-ref HEAD "refs/heads/$1" && git config sablon.named true; }"#;
        self.local.0.run(name, &[&usual]).await.map(drop)
    }

    pub(super) async fn pull(&self) -> Result<()> {
        self.fetch().await?;
        let branch = self.local.branch().await?;
        if self.local.behind(&branch).await? == 0 {
            Ok(())
        } else {
            self.local.merge(&branch).await
        }
    }

    pub(super) async fn push(&self) -> Result<()> {
        self.fetch().await?;
        let (here, there) = (&self.local.0, &self.courier.shell);
        let branch = self.local.branch().await?;
        let ours = format!("{HEADS}{branch}");
        let commit = here.ask(r#"git rev-parse -q --verify "$1""#, &[&ours]).await?;
        let commit = commit.ok_or_else(|| conflict("There is nothing to push. Commit first."))?;
        if self.local.behind(&branch).await? > 0 {
            return Err(conflict(format!(
                "The remote's {branch} has commits that are not here, so nothing was pushed. Pull, \
                 then push again."
            )));
        }
        let known = there.references(HEADS).await?.into_iter().map(|(_, commit)| commit);
        here.send(&ours, &Vec::from_iter(known), there).await?;
        self.courier.push(&commit, &branch).await?;
        let note =
            r#"git update-ref "refs/remotes/origin/$1" "$2" && git branch -qu "origin/$1" "$1""#;
        here.run(note, &[&branch, &commit]).await.map(drop)
    }
}
