//! Getting the code, and making it read-only before anything looks at it.

use sablon_projects::Cloner;
use sablon_protocol::{
    Code, Result, Slug,
    api::{Cause, ClonedRepository, Repository},
};
use sablon_sandboxes::{Request, Spec};

use crate::job::Running;

const MOST_REPOSITORIES: usize = 8;

/// Where each will be. Their addresses are checked, and have lost any token.
pub(crate) fn planned(repositories: &[Repository]) -> Result<Vec<ClonedRepository>> {
    if !(1..=MOST_REPOSITORIES).contains(&repositories.len()) {
        return Err(Code::InvalidRequest.because("Name from 1 to 8 repositories."));
    }
    let mut clones = Vec::<ClonedRepository>::new();
    for repository in repositories {
        let url = Cloner::check(repository)?;
        let path = url.trim_end_matches('/').trim_end_matches(".git");
        let folder = unique_name(path, clones.iter().map(|clone| &clone.folder));
        clones.push(ClonedRepository { url, folder, commit: None });
    }
    Ok(clones)
}

/// From a path's last part, and fit to be a host's name.
pub(crate) fn unique_name<'a>(path: &str, taken: impl Iterator<Item = &'a Slug> + Clone) -> Slug {
    let last = format!("{:.30}", path.rsplit('/').next().unwrap_or_default().to_ascii_lowercase());
    let words = last.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let stem = Some(Vec::from_iter(words).join("-")).filter(|stem| !stem.is_empty());
    let stem = stem.unwrap_or("app".into());
    let names = (1..).map(|n| if n == 1 { stem.clone() } else { format!("{stem}-{n}") });
    let mut free =
        names.flat_map(|name| name.parse()).filter(|it| !taken.clone().any(|other| other == it));
    free.next().expect("there is no end to them")
}

impl Running {
    pub(crate) async fn clone_all(&self, cloner: &mut Cloner, from: Vec<Repository>) -> Result<()> {
        for (index, repository) in from.into_iter().enumerate() {
            let ClonedRepository { url, folder, .. } = self.job.borrow().clones[index].clone();
            let commit = cloner.clone_into(&folder, repository).await;
            let commit = commit
                .map_err(|error| error.code.because(format!("Cannot clone {url}. {error}")))?;
            self.update(|job| job.clones[index].commit = Some(commit)).await?;
        }
        let lock = |spec: &mut Spec| {
            spec.fittings.read_only = true;
            Ok(())
        };
        self.project.sandbox.change(lock).await?;
        self.project.sandbox.request(Request::Restart, Cause::Job).await.map(drop)
    }
}
