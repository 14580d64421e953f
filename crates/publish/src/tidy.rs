//! Removing what an app no longer needs, and the app itself.

use std::{
    mem,
    path::Path,
    sync::{Arc, atomic::Ordering::SeqCst},
    time::Duration,
};

use sablon_protocol::{Code, Id, OrInternal, Result, api::Cause};
use sablon_sandboxes::Request;
use tokio::time::timeout;

use crate::{
    App, Context,
    door::{Door, Running},
};

/// How long a release that has been replaced may go on with the requests that it has.
const DRAIN: Duration = Duration::from_mins(1);
const IMAGES_KEPT: usize = 10;
const RELEASES_KEPT: usize = 100;

/// What a change has made useless.
#[derive(Default)]
pub(crate) struct Spent {
    pub(crate) releases: Vec<Arc<Running>>,
    pub(crate) volumes: Vec<Id>,
}

impl App {
    /// What cannot be undone is confirmed with the app's name.
    pub fn require_confirmation(&self, confirm: Option<&str>) -> Result<()> {
        let name = &self.key.name;
        (confirm == Some(name.as_str())).then_some(()).ok_or_else(|| {
            Code::ConfirmationRequired.because(format!(
                "This deletes the data of the app {name} and cannot be undone. To go ahead, \
                 confirm with the app's name."
            ))
        })
    }

    /// With its address, its releases, its variables and its `/data`.
    pub async fn remove(self: &Arc<Self>) -> Result<()> {
        let app = self.clone();
        let removal = tokio::spawn(async move {
            // A build that has only just been asked for cannot be cancelled yet.
            let _no_build = loop {
                app.cancel();
                if let Ok(lock) = timeout(Duration::from_millis(50), app.building.lock()).await {
                    break lock;
                }
            };
            app.in_turn(async |app| {
                let context = &app.context;
                context.store.remove_app(&app.key.id).await?;
                app.is_removed.store(true, SeqCst);
                context.apps.write().remove(&app.key.subdomain);
                app.door.send_replace(Door::Closed);
                for sandbox in app.record().sandboxes() {
                    context.sandboxes.discard(&sandbox).await;
                }
                context.remove_files_of(&app.key.id).await
            })
            .await
        });
        removal.await.or_internal("removing an app")?
    }

    /// Removes all that builds have left beside the images: their caches and their logs.
    pub async fn forget_builds(self: &Arc<Self>) -> Result<()> {
        let building = self.building.clone().lock_owned().await;
        self.in_turn(async move |app| {
            let steps = app.record().steps;
            app.edit(|record| (record.installed, record.steps) = (None, None)).await?;
            if let Some(steps) = steps {
                app.context.sandboxes.remove(&steps).await?;
            }
            remove_folder(&app.logs_dir()).await?;
            app.prune().await.map(|()| drop(building))
        })
        .await
    }

    /// The caller has the turn. What fails here is logged, and tried again after the next change.
    pub(crate) async fn tidy(&self) {
        let Spent { releases, mut volumes } = mem::take(&mut *self.spent.lock());
        for release in releases {
            release.drain(DRAIN).await;
            _ = release.sandbox.request(Request::Stop, Cause::Request).await;
            self.context.sandboxes.discard(release.sandbox.id()).await;
        }
        volumes.retain(|volume| !self.record().sandboxes().contains(volume));
        for volume in volumes {
            self.context.sandboxes.discard(&volume).await;
        }
        // A build has layers that no record names yet. One that begins now waits for the turn.
        if !self.is_publishing() && self.require_presence().is_ok() {
            _ = self.prune().await;
        }
    }

    async fn prune(&self) -> Result<()> {
        let record = self.record();
        let mut layers = Vec::from_iter(record.installed.map(|(_, layer)| layer));
        let mut unpacked: Vec<_> = layers.iter().map(|layer| layer.diff_id.clone()).collect();
        let mut images = 0;
        for (age, mut release) in self.history().await?.into_iter().enumerate() {
            let is_live = record.live.as_ref().is_some_and(|live| live.release == release.number);
            images += usize::from(release.built.is_some());
            match release.built.take() {
                Some(built) if is_live || images <= IMAGES_KEPT => {
                    let (image, over) = built.stack();
                    unpacked.extend(over.into_iter().chain([image]).filter(|_| is_live));
                    layers.extend(built.layers);
                }
                Some(_) => self.save_release(&release).await?,
                None if age >= RELEASES_KEPT => {
                    _ = tokio::fs::remove_file(self.log_path(release.number)).await;
                    self.context.store.remove_release(&self.key.id, release.number).await?;
                }
                None => {}
            }
        }
        self.shelf().keep_only(&layers, unpacked).await
    }
}

impl Context {
    pub(crate) async fn remove_files_of(&self, app: &Id) -> Result<()> {
        let dir = self.config.dir.join(app.as_str());
        // The folder goes last, since it is what the next start-up would find.
        self.shelf(app.clone(), dir.join("layers")).keep_only(&[], Vec::new()).await?;
        remove_folder(&dir).await
    }
}

async fn remove_folder(dir: &Path) -> Result<()> {
    match tokio::fs::remove_dir_all(dir).await {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
        removed => removed.or_internal("removing an app's files"),
    }
}
