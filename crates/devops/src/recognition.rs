//! The services that can be found with no model, and how they are then told of each other.

use sablon_protocol::{
    Code, Result, Slug,
    api::{EntryKind, NewRelease, ObstacleKind, Plan, PlanKind},
};
use sablon_publish::NEIGHBOUR_PORT;

use crate::{clones::unique_name, deploying::Wanted, job::Running};

/// In a repository whose top is no app. Each is a look at the code.
const MOST_FOLDERS: usize = 24;
/// These hold apps, and are none.
const GROUPS: [&str; 2] = ["apps", "services"];
const NOT_APPS: [&str; 7] = ["docs", "example", "examples", "fixtures", "scripts", "test", "tests"];

pub(crate) struct Found {
    pub(crate) name: Slug,
    pub(crate) folder: String,
    /// Nothing, for a repository in which no app was found.
    pub(crate) plan: Option<Plan>,
}

impl Running {
    pub(crate) async fn recognise(&self) -> Result<Vec<Found>> {
        let (clones, mut found) = (self.job.borrow().clones.clone(), Vec::<Found>::new());
        for top in clones.iter().map(|clone| clone.folder.to_string()) {
            let mut apps = vec![(top.clone(), self.plan_for(&top).await?)];
            if apps[0].1.is_none() {
                for folder in self.candidates(&top).await? {
                    apps.push((folder.clone(), self.plan_for(&folder).await?));
                }
            }
            if apps.iter().any(|(_, plan)| plan.is_some()) {
                apps.retain(|(_, plan)| plan.is_some());
            } else {
                apps.truncate(1);
            }
            for (folder, plan) in apps {
                let name = unique_name(&folder, found.iter().map(|it| &it.name));
                found.push(Found { name, folder, plan });
            }
        }
        Ok(found)
    }

    async fn plan_for(&self, folder: &str) -> Result<Option<Plan>> {
        let plan = Some(Plan { folder: Some(folder.into()), ..Plan::default() });
        let new = NewRelease { plan, ..NewRelease::default() };
        let review = self.devops.publisher.review(&self.project, &new).await?;
        let is_known = review.obstacles.iter().all(|it| it.kind != ObstacleKind::Unrecognised);
        Ok(is_known.then_some(review.plan))
    }

    async fn candidates(&self, top: &str) -> Result<Vec<String>> {
        let mut candidates = Vec::new();
        for folder in self.folders_in(top).await? {
            match GROUPS.iter().any(|group| folder == format!("{top}/{group}")) {
                true => candidates.extend(self.folders_in(&folder).await?),
                false => candidates.push(folder),
            }
        }
        candidates.truncate(MOST_FOLDERS);
        Ok(candidates)
    }

    async fn folders_in(&self, parent: &str) -> Result<Vec<String>> {
        let entries = self.project.sandbox.list_folder(parent.into(), String::new()).await?.items;
        let names = entries.into_iter().filter(|it| it.kind == EntryKind::Folder).map(|it| it.name);
        let names = names.filter(|name| !name.starts_with('.') && !NOT_APPS.contains(&&**name));
        Ok(names.map(|name| format!("{parent}/{name}")).collect())
    }

    /// Each service gets every variable that was given, and `NAME_URL` for each of the others.
    pub(crate) fn wire(&self, found: Vec<Found>) -> Result<Vec<Wanted>> {
        if let Some(Found { folder, .. }) = found.iter().find(|it| it.plan.is_none()) {
            return Err(Code::NoModel.because(format!(
                "Sablon cannot tell how {folder} runs. Add a Dockerfile to it, or connect a model."
            )));
        }
        let given = self.project.describe().env;
        let wire = |service: &Found| {
            let mut wanted = Wanted::new(service.name.to_string(), service.folder.clone());
            for Found { name, .. } in found.iter().filter(|other| other.name != service.name) {
                let variable = format!("{}_URL", name.as_str().to_uppercase().replace('-', "_"));
                let for_browsers = match service.plan.as_ref().and_then(|plan| plan.kind) {
                    Some(PlanKind::Vite) => Some(format!("VITE_{variable}")),
                    Some(PlanKind::Next) => Some(format!("NEXT_PUBLIC_{variable}")),
                    _ => None,
                };
                wanted
                    .env
                    .extend(for_browsers.map(|variable| (variable, format!("{{{{{name}}}}}"))));
                wanted.env.insert(variable, format!("http://{name}:{NEIGHBOUR_PORT}"));
            }
            wanted.env.retain(|name, _| {
                !given.contains(name) && !name.starts_with(|it: char| it.is_ascii_digit())
            });
            Wanted { variables: given.clone(), ..wanted }
        };
        // A page is what people open, and the last in a plan is the one whose address is given.
        let mut found: Vec<_> = found.iter().collect();
        found.sort_by_key(|service| {
            let kind = service.plan.as_ref().and_then(|plan| plan.kind);
            let is_page = matches!(kind, Some(PlanKind::Static | PlanKind::Vite | PlanKind::Next));
            let says =
                |words: &[&str]| words.iter().any(|word| service.name.as_str().contains(word));
            (is_page, says(&["front", "web", "site"]), !says(&["api", "back", "server"]))
        });
        Ok(found.into_iter().map(wire).collect())
    }
}
