//! An app's `/data`. It is on the volume of a sandbox that does nothing else, which every release
//! borrows, so it outlives them all.

use std::sync::Arc;

use bytes::Bytes;
use futures::{Stream, TryStreamExt};
use sablon_protocol::{
    Code, Error, Id, Result,
    api::{Cause, Exec, Purpose},
    archive::Reading,
    machine::Files,
};
use sablon_sandboxes::{Quota, Request, Retention, Sandbox, Spec};
use tokio_util::io::ReaderStream;

use crate::{App, app::AppRecord, door::Holding, handover::Wanted, source::spool};

/// Our zips unpack into `/data`. Any other unpacks into the workspace, and names no owner that an
/// image would know.
const GATHER: &str = r#"[ -n "$(ls -A /data 2>&1)" ] || { chmod -R go+rwX . && cp -a . /data && chmod 755 /data; } &&
{ find . -mindepth 1 -delete || true; }"#;

/// A volume's holder, which is removed when this is dropped unless the app's record names it.
struct Unclaimed(Arc<App>, Sandbox);

impl App {
    /// A zip of one moment: the app is paused while it is written, and requests wait.
    pub async fn download_data(
        self: &Arc<Self>,
    ) -> Result<impl Stream<Item = Result<Bytes>> + use<>> {
        let zip = self.in_turn(async |app| {
            let none = || Code::Conflict.because("The app has no data, since it has never run.");
            let holder = app.context.sandboxes.get(&app.record().data.ok_or_else(none)?).await?;
            let (holding, mut paused) = (app.hold_door().await, None);
            if let Some(Holding { sandbox, .. }) = &holding {
                sandbox.settled().await;
                if sandbox.record().latest.status.is_ready() {
                    paused.insert(sandbox).request(Request::Pause, Cause::Request).await?;
                }
            }
            let scratch = &app.context.config.scratch_dir;
            let zip = async { spool(holder.zip_of_all().await?, scratch).await }.await;
            // Its open connections would otherwise hang until the next visitor. One that cannot be
            // resumed now is tried again for that visitor.
            if let Some(sandbox) = paused {
                _ = sandbox.request(Request::Look, Cause::Activity).await;
            }
            zip
        });
        let file = zip.await?.reopen().map_err(Error::internal)?;
        Ok(ReaderStream::with_capacity(tokio::fs::File::from_std(file), 256 << 10)
            .map_err(Error::internal))
    }

    /// Makes a zip's files the app's `/data`. They go on a new volume, and the old one is removed
    /// only once the live release answers on that, so a restore that fails changes nothing.
    pub async fn restore_data(
        self: &Arc<Self>,
        zip: impl Stream<Item = Result<Bytes>> + Unpin,
    ) -> Result<()> {
        let holder = Unclaimed(self.clone(), self.new_holder(Purpose::App).await?);
        holder.1.supply(zip, Reading::Whole).await.map_err(unreadable)?;
        let gather = Exec { command: GATHER.into(), ..Exec::default() };
        let gathered = holder.1.exec(gather).await?;
        if gathered.exit.exit_code != 0 {
            let why =
                format!("The files could not be put in /data: {:.300}", gathered.stderr.trim());
            return Err(Code::InvalidRequest.because(why));
        }
        let data = holder.1.request(Request::Stop, Cause::Request).await?.id.clone();
        self.in_turn(async move |app| {
            let (_until_recorded, before) = (holder, app.record());
            if let Some(live) = before.live {
                let release = app.release_record(live.release).await?;
                app.relaunch(Wanted { release, spec: before.spec, data: Some(data.clone()) })
                    .await?;
            }
            app.edit(|record| record.data = Some(data)).await?;
            app.spent.lock().volumes.extend(before.data);
            Ok(())
        })
        .await
    }

    pub(crate) async fn ensure_data(self: &Arc<Self>) -> Result<Id> {
        if let Some(data) = self.record().data {
            return Ok(data);
        }
        self.add_volume(Purpose::App, |record| &mut record.data).await
    }

    /// An empty one, recorded in that field. A sandbox gets its volume when it first starts.
    pub(crate) async fn add_volume(
        self: &Arc<Self>,
        purpose: Purpose,
        field: fn(&mut AppRecord) -> &mut Option<Id>,
    ) -> Result<Id> {
        let holder = Unclaimed(self.clone(), self.new_holder(purpose).await?);
        holder.1.request(Request::Work, Cause::Request).await?;
        let id = holder.1.request(Request::Stop, Cause::Request).await?.id.clone();
        self.edit(|record| *field(record) = Some(id.clone())).await.map(|()| id)
    }

    async fn new_holder(&self, purpose: Purpose) -> Result<Sandbox> {
        // Nothing is installed for a zip that happens to hold a package.json.
        let spec = Spec {
            retention: Retention::Keep,
            quota: Quota::Jobs,
            install: Some("true".into()),
            ..Spec::default()
        };
        let owner = self.record().owner;
        self.context.sandboxes.add(&owner, &self.key.project, purpose, spec, Files::Empty).await
    }
}

impl Drop for Unclaimed {
    fn drop(&mut self) {
        let (app, id) = (self.0.clone(), self.1.id().clone());
        if !app.record().sandboxes().contains(&id) {
            tokio::spawn(async move { app.context.sandboxes.discard(&id).await });
        }
    }
}

/// Without the advice for a project whose archive is damaged.
fn unreadable(error: Error) -> Error {
    match error.message.split_once("Nothing has been changed.") {
        Some((found, _)) => {
            Code::InvalidRequest.because(format!("{found}Nothing has been changed."))
        }
        None => error,
    }
}
