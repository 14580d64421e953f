//! Builds a project's apps into images, and keeps them served.
//!
//! ```text
//! code ─► plan ─► review ─► build ─► release ─► handover ─► door ◄─ the gateway
//! (a zip)                 (a throwaway)      (a sandbox, around the app's /data)
//! ```
//!
//! An app has one sandbox that runs its live release, and one that never runs and only holds its
//! `/data`. During a handover two releases run, and share that `/data`.

mod app;
mod build;
mod changes;
mod data;
mod domains;
mod door;
mod export;
#[cfg(debug_assertions)]
pub mod fuzzing;
mod handover;
mod history;
mod log;
mod neighbours;
mod plan;
mod publishing;
mod readiness;
mod recovery;
mod review;
mod secrets;
mod source;
mod stock;
mod tidy;

use std::{collections::HashMap, path::PathBuf, sync::Arc};

use parking_lot::RwLock;
use sablon_projects::{Project, Projects};
use sablon_protocol::{Code, Id, Result, Slug};
use sablon_sandboxes::Sandboxes;
use sablon_store::Store;
use sablon_tls::Certificates;
use tokio::sync::{Mutex, Semaphore, watch};

pub use crate::{
    app::App,
    door::Visit,
    neighbours::NEIGHBOUR_PORT,
    publishing::Publishing,
    stock::{Stock, needed_images},
};

/// More would only slow one another. The others wait.
const BUILDS_AT_ONCE: usize = 4;

pub struct Config {
    /// For layers and build logs.
    pub dir: PathBuf,
    pub scratch_dir: PathBuf,
    pub machine_socket: PathBuf,
    /// Apps are its subdomains.
    pub studio_origin: String,
    pub domain: String,
    pub local_only: bool,
    /// None where HTTPS is off, or is a proxy's to do.
    pub certificates: Option<Certificates>,
}

#[derive(Clone)]
pub struct Publisher(Arc<Context>);

struct Context {
    store: Store,
    sandboxes: Sandboxes,
    config: Config,
    /// By subdomain.
    apps: RwLock<HashMap<String, Arc<App>>>,
    /// Tells that an app was made, or went live.
    roster: watch::Sender<()>,
    making_an_app: Mutex<()>,
    packing_a_base: Mutex<()>,
    builders: Semaphore,
    teams_builds: sablon_sandboxes::Lanes<{ BUILDS_AT_ONCE - 1 }>,
}

impl Publisher {
    /// Serves every published app again, and clears away what a crash left half done.
    pub async fn open(
        store: Store,
        sandboxes: Sandboxes,
        projects: &Projects,
        config: Config,
    ) -> Result<Self> {
        let this = Self(Arc::new(Context {
            store,
            sandboxes,
            config,
            apps: RwLock::default(),
            roster: watch::Sender::default(),
            making_an_app: Mutex::default(),
            packing_a_base: Mutex::default(),
            builders: Semaphore::new(BUILDS_AT_ONCE),
            teams_builds: Default::default(),
        }));
        this.recover().await?;
        let context = this.0.clone();
        projects.after_removal(move |project| {
            let apps = context.apps_of(&project);
            Box::pin(async move {
                for app in apps {
                    // Its row went with the project's, so the next start-up takes what is left.
                    _ = app.remove().await;
                }
            })
        });
        Ok(this)
    }

    /// In order of name.
    pub fn apps(&self, project: &Project) -> Vec<Arc<App>> {
        self.0.apps_of(project.id())
    }

    pub fn app(&self, project: &Project, name: &Slug) -> Result<Arc<App>> {
        self.0.app(project.id(), name).ok_or_else(|| {
            Code::NotFound
                .because(format!("The project has no app named {name}. Publish it first."))
        })
    }

    /// The app whose public address has that subdomain.
    pub fn at(&self, subdomain: &str) -> Option<Arc<App>> {
        self.0.apps.read().get(subdomain).cloned()
    }
}

impl Context {
    fn apps_of(&self, project: &Id) -> Vec<Arc<App>> {
        let mut apps: Vec<_> =
            self.apps.read().values().filter(|app| app.key.project == *project).cloned().collect();
        apps.sort_by(|a, b| a.key.name.cmp(&b.key.name));
        apps
    }

    fn app(&self, project: &Id, name: &Slug) -> Option<Arc<App>> {
        self.apps_of(project).into_iter().find(|app| app.key.name == *name)
    }
}

fn slug(name: &str) -> Slug {
    name.parse().expect("a valid name")
}
