//! Projects and their settings. Every door comes in here, with a caller.

mod checks;
mod create;
mod dotenv;
mod expiry;
#[cfg(debug_assertions)]
pub mod fuzzing;
mod git;
mod import;
mod jobs;
mod kinds;
mod project;
mod settings;
mod shares;
mod teams;
mod templates;
mod usage;
mod versions;

use std::{collections::HashMap, sync::Arc};

use futures::future::{BoxFuture, join_all};
use parking_lot::RwLock;
use sablon_accounts::Caller;
use sablon_protocol::{
    Id, Result,
    api::{self, Page, ProjectFilter},
};
use sablon_sandboxes::{Sandbox, Sandboxes};
use sablon_store::{ProjectQuery, Store, no_project};

pub use dotenv::parse as parse_dotenv;
pub use git::Cloner;
pub use project::Project;
pub use settings::apply as change_spec;
pub use usage::Prices;

#[derive(Clone)]
pub struct Projects {
    store: Store,
    sandboxes: Sandboxes,
    prices: Prices,
    /// Spares previews a query for each request.
    sandbox_ids: Arc<RwLock<HashMap<Id, Id>>>,
    dependents: Arc<RwLock<Vec<Dependent>>>,
}

/// Removes what a feature has made for a project that is gone.
type Dependent = Box<dyn Fn(Id) -> BoxFuture<'static, ()> + Send + Sync>;

impl Projects {
    pub fn new(store: Store, sandboxes: Sandboxes, prices: Prices) -> Self {
        Self { store, sandboxes, prices, sandbox_ids: Arc::default(), dependents: Arc::default() }
    }

    pub fn after_removal(
        &self,
        clear: impl Fn(Id) -> BoxFuture<'static, ()> + Send + Sync + 'static,
    ) {
        self.dependents.write().push(Box::new(clear));
    }

    pub async fn find(&self, caller: &Caller, id_or_name: &str) -> Result<Project> {
        let record = self.store.project_named(caller.owner(), id_or_name).await?;
        if caller.only_project().is_some_and(|only| *only != record.id) {
            return Err(no_project(id_or_name));
        }
        self.open(record).await
    }

    /// In order of name.
    pub async fn list(&self, caller: &Caller, filter: ProjectFilter) -> Result<Page<api::Project>> {
        caller.require_whole_team()?;
        let Page { items, next } = self.page(Some(caller.owner()), filter).await?;
        Ok(Page { items: items.into_iter().map(|(_, project)| project).collect(), next })
    }

    /// Each with its team. Across teams, a page begins after `TEAM/NAME`.
    async fn page(
        &self,
        team: Option<&Id>,
        filter: ProjectFilter,
    ) -> Result<Page<(Id, api::Project)>> {
        let (limit, after) = (checks::limit(filter.limit)?, filter.after.unwrap_or_default());
        let (after_team, after_name) = after.split_once('/').unwrap_or(("", &after));
        let mut label = filter.label.iter().flat_map(|label| label.splitn(2, '='));
        let query = ProjectQuery {
            state: filter.state,
            label: label.next(),
            label_value: label.next(),
            after_team,
            after_name,
            limit: limit + 1,
        };
        let mut items = Vec::new();
        for record in self.store.projects(team, query).await? {
            let view = self.sandboxes.view_of(&record.sandbox).await;
            items.push((
                record.sandbox.owner.clone(),
                project::describe(&record, &record.sandbox, view),
            ));
        }
        Ok(Page::of(items, limit, |(owner, last)| match team {
            Some(_) => last.name.clone(),
            None => format!("{owner}/{}", last.name),
        }))
    }

    /// Removes the project with its sandbox and every file.
    pub async fn remove(&self, project: Project, confirm: Option<&str>) -> Result<()> {
        project.require_confirmation(confirm)?;
        let (this, record) = (self.clone(), project.record);
        // A task of its own, so that a caller who leaves does not leave an app published.
        let removal = tokio::spawn(async move {
            this.sandboxes.remove(&record.sandbox.id).await?;
            this.sandbox_ids.write().remove(&record.id);
            let rest =
                join_all(this.dependents.read().iter().map(|clear| clear(record.id.clone())));
            rest.await;
            Ok(())
        });
        removal.await.map_err(sablon_protocol::Error::internal)?
    }

    /// For a door that has checked access in its own way, as previews do.
    pub async fn sandbox_of(&self, project: &Id) -> Result<Sandbox> {
        let known = self.sandbox_ids.read().get(project).cloned();
        let id = match known {
            Some(id) => id,
            None => {
                let record = self.store.project(project).await?;
                let id = record.ok_or_else(|| no_project(project.as_str()))?.sandbox.id;
                self.sandbox_ids.write().insert(project.clone(), id.clone());
                id
            }
        };
        self.sandboxes.get(&id).await
    }
}
