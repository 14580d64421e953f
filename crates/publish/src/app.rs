//! One app of a project: what is known of it, and the turn that each change to it takes.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
};

use parking_lot::Mutex;
use sablon_images::{Shelf, StoredLayer};
use sablon_projects::Project;
use sablon_protocol::{
    Code, Error, Id, Result, Slug,
    api::{self, DEFAULT_APP, Plan},
    machine::Limits,
};
use sablon_sandboxes::Spec;
use sablon_store::AppKey;
use serde::{Deserialize, Serialize};
use tokio::sync::{oneshot, watch};
use tokio_util::sync::CancellationToken;

use crate::{Context, Publisher, door::Door, publishing::Underway, tidy::Spent};

const MAX_APPS: usize = 16;

pub struct App {
    pub(crate) key: AppKey,
    pub(crate) context: Arc<Context>,
    record: Mutex<AppRecord>,
    saving: tokio::sync::Mutex<()>,
    pub(crate) door: watch::Sender<Door>,
    /// For whatever changes what is served. A build needs it only at its end.
    turn: tokio::sync::Mutex<()>,
    pub(crate) building: Arc<tokio::sync::Mutex<()>>,
    /// That of whoever has `building`.
    pub(crate) cancelled: Mutex<CancellationToken>,
    pub(crate) underway: Mutex<Option<Underway>>,
    pub(crate) spent: Mutex<Spent>,
    pub(crate) is_removed: AtomicBool,
}

/// It is stored as JSON, so new fields need defaults.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct AppRecord {
    pub(crate) owner: Id,
    pub(crate) edits: Plan,
    /// What every release has: its variables, its size and its idle clock.
    pub(crate) spec: Spec,
    /// The sandbox that holds its `/data`.
    pub(crate) data: Option<Id>,
    pub(crate) live: Option<Live>,
    /// The last install, with a hash of all that it depended on.
    pub(crate) installed: Option<(String, StoredLayer)>,
    /// The sandbox that holds the cache of its Dockerfile's steps.
    pub(crate) steps: Option<Id>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Live {
    pub(crate) release: u32,
    pub(crate) sandbox: Id,
}

impl AppRecord {
    pub(crate) fn first(project: &Project) -> Self {
        let sandbox = project.sandbox.record();
        let limits = Limits { disk_mb: Limits::default().disk_mb, ..sandbox.spec.limits };
        Self {
            owner: sandbox.owner.clone(),
            edits: Plan::default(),
            spec: Spec { limits, ..Spec::default() },
            data: None,
            live: None,
            installed: None,
            steps: None,
        }
    }

    pub(crate) fn sandboxes(&self) -> Vec<Id> {
        let live = self.live.as_ref().map(|live| live.sandbox.clone());
        [live, self.data.clone(), self.steps.clone()].into_iter().flatten().collect()
    }
}

impl Publisher {
    /// Makes the app if there is none, which fixes its address.
    pub(crate) async fn ensure(&self, project: &Project, name: &Slug) -> Result<Arc<App>> {
        let _one_at_a_time = self.0.making_an_app.lock().await;
        if let Some(app) = self.0.app(project.id(), name) {
            return Ok(app);
        }
        if self.apps(project).len() >= MAX_APPS {
            let full = format!("A project has at most {MAX_APPS} apps. Remove one first.");
            return Err(Code::InvalidRequest.because(full));
        }
        let id = Id::random();
        let subdomain = subdomain(&project.describe().name, name, &id);
        let key = AppKey { id, project: project.id().clone(), name: name.clone(), subdomain };
        let record = AppRecord::first(project);
        self.0.store.add_app(&record.owner, &key, &record).await?;
        Ok(App::new(&self.0, key, record).enlisted())
    }
}

impl App {
    pub(crate) fn new(context: &Arc<Context>, key: AppKey, record: AppRecord) -> Arc<Self> {
        Arc::new(Self {
            key,
            context: context.clone(),
            record: record.into(),
            saving: Default::default(),
            door: watch::Sender::new(Door::Closed),
            turn: Default::default(),
            building: Arc::default(),
            cancelled: Mutex::default(),
            underway: Mutex::default(),
            spent: Mutex::default(),
            is_removed: false.into(),
        })
    }

    pub(crate) fn enlisted(self: Arc<Self>) -> Arc<Self> {
        self.context.apps.write().insert(self.key.subdomain.clone(), self.clone());
        self.context.roster.send_replace(());
        self
    }

    pub fn describe(&self) -> api::App {
        let record = self.record();
        let view = self.door.borrow().running().map(|running| running.sandbox.view());
        api::App {
            name: self.key.name.clone(),
            url: self.url(),
            local_only: self.context.config.local_only,
            release: record.live.map(|live| live.release),
            state: view.as_ref().map(|view| view.state),
            failure: view.and_then(|view| view.failure),
            plan: record.edits,
            env: record.spec.env.into_keys().collect(),
            always_on: record.spec.stays_awake,
            limits: record.spec.limits,
            has_data: record.data.is_some(),
        }
    }

    pub(crate) fn url(&self) -> String {
        self.context.config.studio_origin.replacen("//", &format!("//{}.", self.key.subdomain), 1)
    }

    pub(crate) fn record(&self) -> AppRecord {
        self.record.lock().clone()
    }

    /// It happens on disk, or not at all.
    pub(crate) async fn edit(&self, edit: impl FnOnce(&mut AppRecord)) -> Result<()> {
        let _one_at_a_time = self.saving.lock().await;
        let mut edited = self.record();
        edit(&mut edited);
        self.require_presence()?;
        self.context.store.save_app(&self.key, &edited).await?;
        *self.record.lock() = edited;
        Ok(())
    }

    pub(crate) fn require_presence(&self) -> Result<()> {
        let removed = || Code::NotFound.because("The app has been removed.");
        (!self.is_removed.load(SeqCst)).then_some(()).ok_or_else(removed)
    }

    /// In a task of its own, which goes on if the caller leaves. What the change has made useless
    /// is cleared away after the answer, and before the next change.
    pub(crate) async fn in_turn<T, F>(
        self: &Arc<Self>,
        change: impl FnOnce(Arc<Self>) -> F + Send + 'static,
    ) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send,
    {
        let (app, (reply, answer)) = (self.clone(), oneshot::channel());
        tokio::spawn(async move {
            let _turn = app.turn.lock().await;
            _ = reply.send(change(app.clone()).await);
            app.tidy().await;
        });
        answer.await.map_err(Error::internal)?
    }

    pub(crate) fn dir(&self) -> PathBuf {
        self.context.config.dir.join(self.key.id.as_str())
    }

    pub(crate) fn shelf(&self) -> Shelf {
        self.context.shelf(self.key.id.clone(), self.dir().join("layers"))
    }
}

impl Context {
    pub(crate) fn shelf(&self, id: Id, dir: PathBuf) -> Shelf {
        Shelf { id, dir, machine_socket: self.config.machine_socket.clone() }
    }
}

/// Its last part is shorter than an id, so it never reads as a preview's `PORT-ID`.
fn subdomain(project: &str, app: &Slug, id: &Id) -> String {
    let app = if app.as_str() == DEFAULT_APP { "" } else { app.as_str() };
    let text = format!("{project:.24} {app:.24}").to_lowercase();
    let text = deunicode::deunicode(&text).to_ascii_lowercase();
    let words = format!("{text:.50} {:.8}", id.as_str());
    let words = words.split(|letter: char| !letter.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::slug;

    #[test]
    fn any_name_gives_one_label_of_a_host_name() {
        let of = |project, app| subdomain(project, &slug(app), &"k3v9x2m7q1ab".parse().unwrap());
        assert_eq!(of("Shop", "web"), "shop-k3v9x2m7");
        assert_eq!(of("L’été à Paris", "my_api"), "l-ete-a-paris-my-api-k3v9x2m7");
        assert_eq!(of("8080", "web"), "8080-k3v9x2m7");
        assert!(of(&"店".repeat(64), &"a".repeat(40)).len() <= 63);
    }
}
