//! Versions of the code. A worker keeps their files on the volume, and the store their list.

use sablon_lifecycle::Request::Work;
use std::time::Instant;

use sablon_protocol::{
    Code, Error, Id, Result,
    api::{Cause, Diff, Restored, Version, VersionKind},
    code::{Job, Saved, Tree},
    guest, step,
};
use serde::de::DeserializeOwned;

use crate::{Guest, Sandbox, worker::Worker};

/// Of those saved on request, and again of the others, whose oldest go by themselves.
const MAX_VERSIONS: usize = 500;
/// Freeing their files takes a look at every version, so several go at once.
const REMOVED_TOGETHER: usize = 50;

impl Sandbox {
    /// The newest first. This starts nothing.
    pub async fn versions(&self) -> Result<Vec<Version>> {
        Ok(self.saved().await?.into_iter().map(|saved| saved.version).collect())
    }

    /// By default from its parent. This starts nothing.
    pub async fn diff(&self, from: Option<&Id>, to: &Id) -> Result<Diff> {
        let all = self.saved().await?;
        let to = find(&all, to)?;
        let from = from.or(to.version.parent.as_ref()).map(|id| find(&all, id)).transpose()?;
        let job = Job::Diff { from: from.map(|it| it.tree.clone()), to: to.tree.clone() };
        Worker::read(self, job).await
    }

    /// If no file has changed since the current version, this gives that one.
    pub async fn save_version(&self, kind: VersionKind, label: String) -> Result<Version> {
        self.require_unconfined()?;
        self.in_turn(async move |turn| {
            let saved = turn.save(kind, label).await?;
            // The version is saved, whatever becomes of this.
            _ = turn.remove_oldest().await;
            Ok(saved.version)
        })
        .await
    }

    /// Saves the present first.
    pub async fn restore_version(&self, id: Id) -> Result<Restored> {
        find(&self.saved().await?, &id)?;
        let alone = self.live.editing.clone().try_write_owned().map_err(|_| {
            Code::Conflict.because("The code is being changed. Wait for the assistant, or stop it.")
        })?;
        self.in_turn(async move |turn| {
            let (sandbox, _alone) = (&turn.sandbox, alone);
            let all = sandbox.saved().await?;
            let (wanted, undone) = (find(&all, &id)?.clone(), undone_since(&all, &id));
            let present = turn.save(VersionKind::BeforeRestore, String::new()).await?;
            step("version-present-saved")?;
            let began = Instant::now();
            let kept = turn
                .work(Job::Restore { from: present.tree, to: wanted.clone().into(), undone })
                .await;
            let within_ms = began.elapsed().as_millis() as u64;
            // An older guest does not know this, and has no need of it.
            _ = turn.guest.ask::<()>(&guest::Request::Announce { within_ms }).await;
            let kept = kept?;
            step("version-restored")?;
            sandbox.context.store.set_current_version(&sandbox.id, &id).await?;
            let previous = Version { current: present.version.id == id, ..present.version };
            Ok(Restored { version: Version { current: true, ..wanted.version }, previous, kept })
        })
        .await
    }

    /// For as long as this is held, no version is restored.
    pub async fn editing(&self) -> impl Send + use<> {
        self.live.editing.clone().read_owned().await
    }

    /// With the files that no other version holds.
    pub async fn remove_version(&self, id: Id) -> Result<()> {
        find(&self.saved().await?, &id)?;
        self.in_turn(async move |turn| turn.remove(&[id]).await).await
    }

    async fn saved(&self) -> Result<Vec<Saved>> {
        self.context.store.versions(&self.id).await
    }

    /// Starts the sandbox. The change is a task of its own, so a caller who leaves cuts nothing short.
    async fn in_turn<T, F>(&self, change: impl FnOnce(Turn) -> F + Send + 'static) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send,
    {
        let sandbox = self.clone();
        let task = tokio::spawn(async move {
            let (_hold, lock) = (sandbox.in_use(), sandbox.live.versioning.clone());
            let _turn = lock.lock().await;
            let guest = sandbox.guest_for(Work, Cause::File).await?;
            change(Turn { sandbox, guest }).await
        });
        task.await.map_err(Error::internal)?
    }
}

/// The right to change the versions, for as long as this container lasts.
struct Turn {
    sandbox: Sandbox,
    guest: Guest,
}

impl Turn {
    async fn save(&self, kind: VersionKind, label: String) -> Result<Saved> {
        let Sandbox { id, context, .. } = &self.sandbox;
        let all = self.sandbox.saved().await?;
        if kind == VersionKind::Manual && all.iter().filter(is_manual).count() >= MAX_VERSIONS {
            return Err(Code::InvalidRequest.because(format!(
                "A project has at most {MAX_VERSIONS} versions saved on request. Remove one first."
            )));
        }
        let current = all.into_iter().find(|saved| saved.version.current);
        let version = Version {
            id: Id::random(),
            kind,
            label,
            created_at: sablon_store::now(),
            parent: current.as_ref().map(|current| current.version.id.clone()),
            current: true,
            files: 0,
            changed: 0,
            too_large: Vec::new(),
        };
        let parent = current.as_ref().map(|current| current.tree.clone());
        // One that was asked for must outlast the automatic version that it may be the same as.
        let anyway =
            kind == VersionKind::Manual && !current.as_ref().is_some_and(|it| is_manual(&it));
        let Some(saved): Option<Saved> = self.work(Job::Save { version, parent, anyway }).await?
        else {
            return current.ok_or_else(|| Error::internal("a first version was not saved"));
        };
        step("version-written")?;
        context.store.add_version(id, &saved).await?;
        // A delete may have cleared the list just before that.
        if let Err(error) = self.require_same_files() {
            context.store.remove_versions(id, &[saved.version.id]).await?;
            return Err(error);
        }
        Ok(saved)
    }

    async fn remove_oldest(&self) -> Result<()> {
        let all = self.sandbox.saved().await?;
        let may_go = all.iter().filter(|saved| !is_manual(saved) && !saved.version.current);
        let oldest: Vec<_> = may_go.skip(MAX_VERSIONS).map(|it| it.version.id.clone()).collect();
        if oldest.len() < REMOVED_TOGETHER { Ok(()) } else { self.remove(&oldest).await }
    }

    async fn remove(&self, versions: &[Id]) -> Result<()> {
        self.sandbox.context.store.remove_versions(&self.sandbox.id, versions).await?;
        let keep = self.sandbox.saved().await?.into_iter().map(|it| (it.version.id, it.tree));
        self.work(Job::Prune { keep: keep.collect() }).await
    }

    async fn work<T: DeserializeOwned>(&self, job: Job) -> Result<T> {
        self.require_same_files()?;
        let done = Worker::on_code(&self.sandbox, job).await?.outcome().await?;
        self.require_same_files().map(|()| done)
    }

    /// What is written to a volume that is being archived or deleted may be lost with it.
    fn require_same_files(&self) -> Result<()> {
        let now = self.sandbox.snapshots.borrow();
        let is_same = now.guest.as_ref() == Some(&self.guest)
            && now.record.latest.status.operation.is_none()
            && !now.record.is_archived();
        is_same.then_some(()).ok_or_else(|| {
            Code::Interrupted.because(
                "The sandbox was stopped, archived or deleted while its versions were being \
                 changed. Try again.",
            )
        })
    }
}

/// The latest of the newer versions that nothing follows, and that the code is not at.
fn undone_since(all: &[Saved], id: &Id) -> Vec<Tree> {
    let is_followed = |id: &Id| all.iter().any(|it| it.version.parent.as_ref() == Some(id));
    let newer = all.iter().take_while(|saved| saved.version.id != *id);
    let ends = newer.filter(|saved| !saved.version.current && !is_followed(&saved.version.id));
    ends.take(50).map(|saved| saved.tree.clone()).collect()
}

fn is_manual(saved: &&Saved) -> bool {
    saved.version.kind == VersionKind::Manual
}

fn find<'a>(all: &'a [Saved], id: &Id) -> Result<&'a Saved> {
    let found = all.iter().find(|saved| saved.version.id == *id);
    found.ok_or_else(|| Code::NotFound.because(format!("There is no version {id}.")))
}
