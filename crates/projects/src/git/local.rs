//! What is done in the project's own repository, where its hooks run and no credential ever is.

use sablon_protocol::{
    Code, Error, Result,
    api::{FileStatus, GitChange, GitStatus},
    archive::MAX_LISTED,
};
use sablon_sandboxes::Sandbox;

use super::shell::{Shell, refusal};

pub(super) const HEADS: &str = "refs/heads/";
pub(super) const TRACKED: &str = "refs/remotes/origin/";

/// Takes the pathspecs on its input, and fails if they do not fit on one command line.
const UNTRACKED: &str = "xargs -0 -x -n 100000 -s 1000000 git ls-files -zo --exclude-standard --";

/// Takes paths that are to be written, and prints what is untracked and stands at or above them.
const IN_THE_WAY: &str = r#"xargs -0 sh -c 'for rest; do
    at=.
    while [ -n "$rest" ] && [ -d "$at" ] && [ ! -L "$at" ]; do
        at=$at/${rest%%/*}
        case $rest in */*) rest=${rest#*/} ;; *) rest= ;; esac
    done
    [ -e "$at" ] || [ -L "$at" ] || continue
    [ -z "$(git --literal-pathspecs ls-files -o -- "$at" | head -n1)" ] || printf "%s\n" "${at#./}"
done' sh | uniq"#;

/// Has Git compare the files with the commit `$1`, in an index that is not the repository's.
const ON_TRIAL: &str = r#"trial=$(mktemp -d) || exit; trap 'rm -r "$trial"' EXIT
    export GIT_INDEX_FILE="$trial/index"; git read-tree "$1" || exit"#;

const MISSING: &str = "git diff-files -z --name-only --diff-filter=D";

const ANONYMOUS: &str = "git config user.email >/dev/null || export GIT_AUTHOR_NAME=Sablon \
    GIT_AUTHOR_EMAIL=sablon@localhost GIT_COMMITTER_NAME=Sablon GIT_COMMITTER_EMAIL=sablon@localhost";

pub(super) struct Local(pub Shell);

pub(super) fn conflict(why: impl Into<String>) -> Error {
    Code::Conflict.because(why)
}

impl Local {
    pub(super) fn of(sandbox: Sandbox) -> Self {
        Self(Shell::new(sandbox, ".git"))
    }

    pub(super) async fn init(&self) -> Result<()> {
        self.0.run("test -e .git || git init -q", &[]).await.map(drop)
    }

    /// What is known of another `origin` goes, since it would make commits look pushed.
    pub(super) async fn set_origin(&self, url: &str) -> Result<()> {
        let set = r#"test "$(git config remote.origin.url)" = "$1" ||
            { git remote remove origin; git remote add origin -- "$1"; }"#;
        self.init().await?;
        self.0.run(set, &[url]).await.map(drop)
    }

    /// Whether nothing has ever been committed.
    pub(super) async fn is_new(&self) -> Result<bool> {
        Ok(self
            .0
            .run("git rev-list -n1 --ignore-missing HEAD --branches --", &[])
            .await?
            .is_empty())
    }

    /// Makes this commit the first. Files that are lacking are written, and those that are here
    /// stay, as changes.
    pub(super) async fn adopt(&self, branch: &str, commit: &str) -> Result<()> {
        let private = self.0.sandbox.uncommittable().await?;
        let private = String::from_iter(private.iter().map(|path| format!("{path}\0")));
        let differing = format!(
            r#"{ON_TRIAL}; git -c core.fileMode=false update-index -q --refresh >/dev/null
            {{ cat; git ls-files -zci --exclude-standard; }} | xargs -0r git -c core.fileMode=false \
                -c core.quotePath=false --literal-pathspecs diff-files --name-only \
                --diff-filter=MT -- >"$trial/list" && sort -u "$trial/list""#
        );
        if let Some(paths) = listed(&self.0.feed(&differing, &[commit], &private).await?) {
            return Err(conflict(format!(
                "The remote tracks files that are private here, so the next commit would take \
                 yours: {paths}. Move those, or remove them from the remote, then try again."
            )));
        }
        self.require_room(&format!("{ON_TRIAL}; {MISSING}"), commit).await?;
        // The branch moves last, or the next commit would delete whatever was not written. A file
        // that was written in part would pass for a change.
        let adopt = format!(
            r#"{ON_TRIAL}; {MISSING} >"$trial/list" || exit
            git checkout-index -fz --stdin <"$trial/list" ||
                {{ xargs -0 rm -f -- <"$trial/list"; exit 1; }}
            unset GIT_INDEX_FILE
            git symbolic-ref HEAD "refs/heads/$2" && git reset -q "$1" && git branch -qu "origin/$2""#
        );
        self.0.run(&adopt, &[commit, branch]).await.map(drop)
    }

    /// For the files of a commit that `list` prints. Git itself would replace what is ignored.
    async fn require_room(&self, list: &str, commit: &str) -> Result<()> {
        match listed(&self.0.run(&format!("{list} | {IN_THE_WAY}"), &[commit]).await?) {
            Some(paths) => Err(conflict(format!(
                "The remote has files that would replace untracked ones here: {paths}. Move those, \
                 then pull."
            ))),
            None => Ok(()),
        }
    }

    pub(super) async fn branch(&self) -> Result<String> {
        let adrift = || conflict("The repository is on no branch. Switch to one first.");
        self.branch_if_any().await?.ok_or_else(adrift)
    }

    async fn branch_if_any(&self) -> Result<Option<String>> {
        Ok(self.0.ask("git branch --show-current", &[]).await?.filter(|name| !name.is_empty()))
    }

    /// Commits of the remote's branch that the present one lacks.
    pub(super) async fn behind(&self, branch: &str) -> Result<u64> {
        self.count(&format!("{TRACKED}{branch}"), "HEAD").await
    }

    async fn count(&self, of: &str, without: &str) -> Result<u64> {
        let count = r#"git rev-list --count --ignore-missing "$1" --not "$2" --"#;
        Ok(self.0.run(count, &[of, without]).await?.parse().unwrap_or_default())
    }

    pub(super) async fn status(&self) -> Result<GitStatus> {
        if self.0.ask("test -e .git", &[]).await?.is_none() {
            return Ok(GitStatus::default());
        }
        let mut changes = self.tracked_changes().await?;
        let untracked = self.0.feed(UNTRACKED, &[], &self.pathspecs().await?).await?;
        let added = |path: &str| GitChange { path: path.into(), status: FileStatus::Added };
        changes.extend(untracked.split_terminator('\0').map(added));
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        let unlisted = changes.split_off(changes.len().min(MAX_LISTED)).len() as u64;

        let branch = self.branch_if_any().await?;
        let (here, there) = (self.0.references(HEADS).await?, self.0.references(TRACKED).await?);
        let all = here.into_iter().chain(there).map(|(name, _)| name).chain(branch.clone());
        let branches = Vec::from_iter(std::collections::BTreeSet::from_iter(all));
        let unpushed = "git rev-list --count --ignore-missing HEAD --branches --not --remotes --";
        let unpushed = self.0.run(unpushed, &[]).await?.parse().unwrap_or_default();
        let behind = match &branch {
            Some(branch) => self.behind(branch).await?,
            None => 0,
        };
        let has_stash = self.0.ask("git rev-parse -q --verify refs/stash", &[]).await?.is_some();
        let is_safe = changes.is_empty() && unpushed == 0 && !has_stash && !self.is_new().await?;
        Ok(GitStatus { branch, branches, changes, unlisted, unpushed, behind, is_safe })
    }

    async fn tracked_changes(&self) -> Result<Vec<GitChange>> {
        let lines = self.0.feed("git status --porcelain -z -uno --no-renames", &[], "").await?;
        let change = |line: &str| {
            let (letters, path) = line.split_at_checked(3)?;
            let status = match letters {
                _ if letters.contains('D') => FileStatus::Removed,
                _ if letters.contains('A') => FileStatus::Added,
                _ => FileStatus::Modified,
            };
            Some(GitChange { path: path.into(), status })
        };
        Ok(lines.split('\0').filter_map(change).collect())
    }

    /// Every untracked file that may be committed.
    async fn pathspecs(&self) -> Result<String> {
        let left_out = self.0.sandbox.uncommittable().await?;
        let excluded = left_out.iter().map(|path| format!(":(exclude,literal){path}\0"));
        Ok([".\0".to_owned()].into_iter().chain(excluded).collect())
    }

    pub(super) async fn commit(&self, message: &str) -> Result<()> {
        if let Some(paths) = self.unmerged().await? {
            return Err(conflict(format!(
                "These files have conflicts: {paths}. Settle them, and mark each with `git add`."
            )));
        }
        let pathspecs = self.pathspecs().await?;
        // Git lists a repository as a folder, and would pass over it.
        let nested = format!(r"{UNTRACKED} | tr '\0' '\n' | sed -n 's,/$,,p'");
        if let Some(paths) = listed(&self.0.feed(&nested, &[], &pathspecs).await?) {
            return Err(conflict(format!(
                "These folders are Git repositories of their own, and cannot be committed: \
                 {paths}. Remove the .git in each, or name the folder in .gitignore."
            )));
        }
        let add = format!(
            r#"list=$(mktemp); trap 'rm "$list"' EXIT
            {UNTRACKED} >"$list" && git add -u && git update-index --add -z --stdin <"$list""#
        );
        self.0.feed(&add, &[], &pathspecs).await?;
        if self.0.ask("git diff --cached --quiet", &[]).await?.is_some()
            && !self.is_merging().await?
        {
            return Err(conflict("There is nothing to commit."));
        }
        self.0.feed(&format!("{ANONYMOUS}; git commit -q -F -"), &[], message).await.map(drop)
    }

    pub(super) async fn switch(&self, branch: &str, create: bool) -> Result<()> {
        let check = r#"git check-ref-format "refs/heads/$1""#;
        if branch.starts_with('-') || self.0.ask(check, &[branch]).await?.is_none() {
            let invalid = format!("{branch:.80?} is not a valid name for a branch.");
            return Err(Code::InvalidRequest.because(invalid));
        }
        let switch = if create {
            r#"git switch -qc "$1""#
        } else {
            r#"git switch -q --no-overwrite-ignore "$1""#
        };
        self.0.run(switch, &[branch]).await.map(drop)
    }

    /// It merges cleanly, or changes nothing.
    pub(super) async fn merge(&self, branch: &str) -> Result<()> {
        let theirs = format!("{TRACKED}{branch}");
        if self.is_merging().await? {
            return Err(conflict("A merge is under way. Finish it with a commit first."));
        }
        // Undoing a merge that conflicts could take uncommitted work with it.
        if self.count("HEAD", &theirs).await? > 0 && !self.tracked_changes().await?.is_empty() {
            return Err(conflict("Both sides have new commits. Commit your changes, then pull."));
        }
        let added = r#"git diff -z --name-only --no-renames --diff-filter=A HEAD "$1" --"#;
        self.require_room(added, &theirs).await?;
        let merge = format!(
            r#"{ANONYMOUS}; git merge -q --ff --no-edit --no-autostash --no-overwrite-ignore \
                --allow-unrelated-histories -m "Merge origin/$2" "$1""#
        );
        let merged = self.0.attempt(&merge, &[&theirs, branch], "").await?;
        if merged.exit.exit_code == 0 {
            return Ok(());
        }
        let unmerged = self.unmerged().await?;
        if self.is_merging().await? {
            self.0.run("git merge --abort", &[]).await?;
        }
        Err(unmerged.map_or_else(|| refusal(&merged), |paths| {
            conflict(format!(
                "Both sides have changed the same lines of: {paths}. Nothing has been changed. Run \
                 `git merge origin/{branch}` in a terminal, settle the conflicts, then commit and push."
            ))
        }))
    }

    async fn is_merging(&self) -> Result<bool> {
        Ok(self.0.ask("git rev-parse -q --verify MERGE_HEAD", &[]).await?.is_some())
    }

    async fn unmerged(&self) -> Result<Option<String>> {
        let paths = self.0.run("git diff -z --name-only --diff-filter=U", &[]).await?;
        Ok(listed(&paths.replace('\0', "\n")))
    }
}

/// The first few lines, for a message.
fn listed(lines: &str) -> Option<String> {
    let more = lines.lines().nth(10).map(|_| "…");
    let all = Vec::from_iter(lines.lines().take(10).chain(more));
    (!all.is_empty()).then(|| all.join(", "))
}
