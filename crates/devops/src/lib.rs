//! The DevOps agent. A job clones repositories into a project of its own, plans their services,
//! publishes them, and deletes the code.
//!
//! ```text
//! clone ─► mount read-only ─► recognise ─► deploy ◄─► the model, if there is one
//!                     however any of it ends ─► delete the code ─► record the end
//! ```

mod agent;
mod clones;
mod deploying;
mod job;
mod recognition;

use std::{collections::HashMap, sync::Arc, time::Duration};

use async_stream::stream;
use futures::Stream;
use parking_lot::Mutex;
use sablon_accounts::Caller;
use sablon_assistant::Assistant;
use sablon_projects::{Project, Projects};
use sablon_protocol::{
    Code, Id, OrInternal, Result,
    api::{self, Answers, Job, JobState, NewDeployment, NewProject, ProjectChanges},
};
use sablon_publish::Publisher;
use sablon_store::Store;

use self::job::Running;

const LONGEST_INSTRUCTIONS: usize = 20_000;

#[derive(Clone)]
pub struct Devops {
    store: Store,
    projects: Projects,
    publisher: Publisher,
    assistant: Assistant,
    time_limit: Duration,
    running: Arc<Mutex<HashMap<Id, Arc<Running>>>>,
}

impl Devops {
    /// Ends the jobs that an earlier server left, which deletes their code.
    pub async fn open(
        store: Store,
        projects: Projects,
        publisher: Publisher,
        assistant: Assistant,
        time_limit: Duration,
    ) -> Result<Self> {
        let this =
            Self { store, projects, publisher, assistant, time_limit, running: Arc::default() };
        for project in this.projects.with_unfinished_jobs().await? {
            let cut =
                Code::Interrupted.because("Sablon was restarted during the job. Deploy again.");
            tokio::spawn(Running::enlist(&this, project).end(Err(cut)));
        }
        Ok(this)
    }

    /// Returns once the job has begun.
    pub async fn deploy(&self, caller: &Caller, new: NewDeployment) -> Result<api::Project> {
        let NewDeployment { name, repositories, instructions, env } = new;
        let instructions = instructions.filter(|text| !text.trim().is_empty());
        if let Some(instructions) = &instructions {
            self.assistant.models.require()?;
            if instructions.len() > LONGEST_INSTRUCTIONS {
                return Err(Code::TooLarge.because("Instructions are at most 20 kB."));
            }
        }
        let job = Job { clones: clones::planned(&repositories)?, ..Job::default() };
        let (this, caller) = (self.clone(), caller.clone());
        // In a task, so that a caller who hangs up leaves no job that nobody runs.
        let begin = tokio::spawn(async move {
            let new = NewProject { name, env, ..NewProject::default() };
            let project = this.projects.create_for_job(&caller, new, job).await?;
            let described = project.describe();
            tokio::spawn(Running::enlist(&this, project).run(repositories, instructions));
            Ok(described)
        });
        begin.await.or_internal("beginning a job")?
    }

    /// The job as it is, and then each change of it until it ends.
    pub async fn follow(&self, project: &Project) -> Result<impl Stream<Item = Job> + use<>> {
        let changes = self.running(project).ok().map(|running| running.job.subscribe());
        // Read after that, since the job may just have ended.
        let stored = self.store.project(project.id()).await?.and_then(|record| record.job);
        let stored = stored.ok_or(Code::NotFound.because("The project has no job."))?;
        Ok(stream! {
            let Some(mut changes) = changes else { yield stored; return };
            changes.mark_changed();
            while changes.changed().await.is_ok() {
                let job = changes.borrow_and_update().clone();
                let has_ended = job.state.has_ended();
                yield job;
                if has_ended {
                    break;
                }
            }
        })
    }

    /// Returns once the code has been deleted. Services that are live stay so.
    pub async fn cancel(&self, project: &Project) -> Result<Job> {
        let running = self.running(project)?;
        running.cancelled.cancel();
        let mut job = running.job.subscribe();
        let ended = job.wait_for(|job| job.state.has_ended()).await;
        Ok(ended.or_internal("cancelling a job")?.clone())
    }

    pub async fn answer(&self, mut project: Project, Answers { env }: Answers) -> Result<()> {
        let running = self.running(&project)?;
        if running.job.borrow().state != JobState::Waiting {
            return Err(Code::Conflict.because("The job is not waiting for variables."));
        }
        self.projects.change(&mut project, ProjectChanges::setting(env)).await?;
        running.update(|job| (job.state, job.questions) = (JobState::Planning, Vec::new())).await
    }

    fn running(&self, project: &Project) -> Result<Arc<Running>> {
        let running = self.running.lock().get(project.id()).cloned();
        running.ok_or(Code::Conflict.because("The project has no job that is running."))
    }
}
