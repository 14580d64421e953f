//! Start-up: the records say what is served, and anything else is a leftover.

use std::collections::HashSet;

use sablon_protocol::{Code, Id, Result, api::ReleaseState};
use tokio::task::JoinSet;

use crate::{App, Publisher, app::AppRecord};

impl Publisher {
    pub(crate) async fn recover(&self) -> Result<()> {
        let context = &self.0;
        let apps = context.store.apps::<AppRecord>().await?;
        let needs =
            apps.iter().map(|(key, record)| record.sandboxes().into_iter().chain([key.id.clone()]));
        let needed: HashSet<_> = needs.flatten().collect();
        // First, since a release that was being tried has the same `/data` as the live one.
        for sandbox in context.store.sandboxes_of_apps().await? {
            if !needed.contains(&sandbox) {
                context.sandboxes.discard(&sandbox).await;
            }
        }
        for (key, record) in apps {
            let live = record.live.clone();
            let app = App::new(context, key, record).enlisted();
            for release in app.history().await? {
                if matches!(release.state, ReleaseState::Building | ReleaseState::Starting) {
                    let cut = "Sablon was restarted while this was being published. Publish again.";
                    // On a full disk it is tried again at the next start-up.
                    _ = app.record_failure(release, Code::Interrupted.because(cut)).await;
                } else if let Some(live) = live.as_ref().filter(|it| it.release == release.number) {
                    // A backup brings only the packed layers.
                    if let Err(error) = async { app.shelf().unpack(release.image()?).await }.await {
                        tracing::error!(app = %app.key.id, "cannot unpack a release: {error}");
                    }
                    let sandbox = context.sandboxes.get(&live.sandbox).await?;
                    let links = app.clone().link_neighbours(sandbox.clone(), release.port);
                    app.open_door(
                        sandbox,
                        release.port,
                        &release.plan,
                        JoinSet::from_iter([links]),
                    );
                }
            }
        }
        for entry in std::fs::read_dir(&context.config.dir).into_iter().flatten().flatten() {
            let app = entry.file_name().to_string_lossy().parse::<Id>().ok();
            if let Some(app) = app.filter(|app| !needed.contains(app)) {
                _ = context.remove_files_of(&app).await;
            }
        }
        // Each turn ends by removing the layers that nothing needs.
        for app in Vec::from_iter(context.apps.read().values().cloned()) {
            tokio::spawn(async move { app.in_turn(async |_| Ok(())).await });
        }
        Ok(())
    }
}
