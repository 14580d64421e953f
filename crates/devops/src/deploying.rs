//! Carrying out a plan, through publishing.

use std::collections::BTreeMap;

use sablon_protocol::{
    Code, Result, Slug,
    api::{AppChanges, JobService, JobState, NewRelease, Plan},
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::job::Running;

/// One service. Whatever is left out is worked out from its folder's files.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Wanted {
    /// Lower-case letters, digits and dashes. The others reach it at NAME:7421, whatever its port.
    pub(crate) name: String,
    /// Relative to /workspace. The build sees nothing outside it.
    pub(crate) folder: String,
    /// Relative to the folder. An empty one ignores the Dockerfile that is there.
    pub(crate) dockerfile: Option<String>,
    /// A shell line that adds system packages, with sudo.
    pub(crate) setup: Option<String>,
    pub(crate) install: Option<String>,
    pub(crate) build: Option<String>,
    /// For a site with no server: the folder to serve.
    pub(crate) output: Option<String>,
    /// The shell line that runs the server.
    pub(crate) start: Option<String>,
    /// It is given as $PORT.
    pub(crate) port: Option<u16>,
    /// A path that must answer before it counts as live. Empty, if it does not speak HTTP.
    pub(crate) health: Option<String>,
    /// It has no public address.
    #[serde(default)]
    pub(crate) private: bool,
    /// For a database server, of which two must never run on the same $DATA_DIR.
    #[serde(default)]
    pub(crate) exclusive: bool,
    /// For a worker, which must not sleep. If it listens on no port, make it private with no `health`.
    #[serde(default)]
    pub(crate) always_on: bool,
    /// For its build and its run. In a value, {{NAME}} stands for that service's public address.
    #[serde(default)]
    pub(crate) env: BTreeMap<String, String>,
    /// The names of variables that the person has given, and that it needs.
    #[serde(default)]
    pub(crate) variables: Vec<String>,
}

impl Wanted {
    pub(crate) fn new(name: String, folder: String) -> Self {
        Self { name, folder, ..Self::default() }
    }

    fn plan(&self) -> Plan {
        let Self { folder, dockerfile, setup, install, build, output, start, health, .. } =
            self.clone();
        let (folder, port, private) = (Some(folder), self.port, self.private);
        Plan {
            folder,
            dockerfile,
            setup,
            install,
            build,
            output,
            start,
            port,
            health,
            private,
            exclusive: self.exclusive,
            ..Plan::default()
        }
    }
}

impl Running {
    /// In order, up to the first that fails. Any service that the plan no longer has is removed.
    pub(crate) async fn deploy(&self, plan: Vec<Wanted>) -> Result<()> {
        let names = names_in(&plan)?;
        let (publisher, mut deployed) = (&self.devops.publisher, self.deployed.lock().await);
        deployed.retain(|live| plan.contains(live));
        for app in publisher.apps(&self.project) {
            if !names.contains(&app.describe().name) {
                app.remove().await?;
            }
        }
        // Every address is fixed first, since a build may need another service's.
        let (mut services, mut urls) = (Vec::new(), Vec::new());
        for (name, wanted) in names.iter().zip(&plan) {
            let app =
                publisher.change(&self.project, name, AppChanges::default()).await?.describe();
            let before = self.job.borrow().services.iter().find(|it| it.name == *name).cloned();
            let url = Some(app.url.clone()).filter(|_| !wanted.private);
            let fresh =
                JobService { name: app.name, plan: wanted.plan(), live: false, url, failure: None };
            services.push(before.filter(|_| deployed.contains(wanted)).unwrap_or(fresh));
            urls.push((format!("{{{{{name}}}}}"), app.url));
        }
        self.update(|job| {
            (job.state, job.url, job.services) = (JobState::Deploying, None, services)
        })
        .await?;

        for (index, wanted) in plan.into_iter().enumerate() {
            if deployed.contains(&wanted) {
                continue;
            }
            match self.publish(&names[index], &wanted, &urls).await {
                Ok(plan) => {
                    deployed.push(wanted);
                    self.update(|job| {
                        (job.services[index].plan, job.services[index].live) = (plan, true)
                    })
                    .await?;
                }
                Err(error) => {
                    self.update(|job| job.services[index].failure = Some(error.into())).await?;
                    break;
                }
            }
        }
        self.update(|job| {
            let main = job.services.iter().rfind(|service| service.url.is_some());
            job.url = main.filter(|main| main.live).and_then(|main| main.url.clone());
            job.state = JobState::Planning;
        })
        .await
    }

    /// Returns the plan with all that was worked out.
    async fn publish(
        &self,
        name: &Slug,
        wanted: &Wanted,
        urls: &[(String, String)],
    ) -> Result<Plan> {
        let publisher = &self.devops.publisher;
        let stale = publisher.app(&self.project, name)?.describe().env.into_iter();
        let mut env: BTreeMap<_, _> = stale
            .filter(|name| !wanted.variables.contains(name))
            .map(|name| (name, None))
            .collect();
        for (name, value) in &wanted.env {
            let value =
                urls.iter().fold(value.clone(), |text, (mark, url)| text.replace(mark, url));
            env.insert(name.clone(), Some(value));
        }
        let (copy_variables, always_on) = (wanted.variables.clone(), Some(wanted.always_on));
        let changes = AppChanges { env, copy_variables, always_on, ..AppChanges::default() };
        publisher.change(&self.project, name, changes).await?;
        let new =
            NewRelease { app: Some(name.clone()), plan: Some(wanted.plan()), ..Default::default() };
        Ok(publisher.publish(&self.project, new).await?.live().await?.plan)
    }
}

fn names_in(plan: &[Wanted]) -> Result<Vec<Slug>> {
    let mut names = Vec::new();
    for wanted in plan {
        let name = wanted.name.parse()?;
        if names.contains(&name) {
            return Err(Code::InvalidRequest.because(format!("Two services are named {name}.")));
        }
        names.push(name);
    }
    Ok(names)
}
