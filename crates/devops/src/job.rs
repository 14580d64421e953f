//! One job, from its clones to its end.

use std::{sync::Arc, time::Duration};

use sablon_projects::Project;
use sablon_protocol::{
    Code, Result,
    api::{Cause, Job, JobState, Repository},
};
use sablon_sandboxes::Request;
use tokio::{
    sync::{Mutex, watch},
    time::{Instant, sleep, sleep_until},
};
use tokio_util::sync::CancellationToken;

use crate::{Devops, deploying::Wanted};

const RETRY: Duration = Duration::from_secs(5);

pub(crate) struct Running {
    pub(crate) devops: Devops,
    pub(crate) project: Project,
    pub(crate) job: watch::Sender<Job>,
    pub(crate) cancelled: CancellationToken,
    /// What is live, so that a corrected plan does not build it again.
    pub(crate) deployed: Mutex<Vec<Wanted>>,
    saving: Mutex<()>,
}

impl Running {
    pub(crate) fn enlist(devops: &Devops, project: Project) -> Arc<Self> {
        let this = Arc::new(Self {
            devops: devops.clone(),
            job: watch::Sender::new(project.describe().job.unwrap_or_default()),
            project,
            cancelled: CancellationToken::new(),
            deployed: Mutex::default(),
            saving: Mutex::default(),
        });
        devops.running.lock().insert(this.project.id().clone(), this.clone());
        this
    }

    pub(crate) async fn run(self: Arc<Self>, from: Vec<Repository>, instructions: Option<String>) {
        let (_hold, deadline) =
            (self.project.sandbox.in_use(), Instant::now() + self.devops.time_limit);
        let job = async {
            let mut cloner = self.devops.projects.cloner(&self.project).await?;
            let cloned = self.unless_ended(deadline, self.clone_all(&mut cloner, from)).await;
            cloner.dismiss().await;
            let Some(()) = cloned? else { return Ok(JobState::Cancelled) };
            Ok(self
                .unless_ended(deadline, self.work(instructions))
                .await?
                .unwrap_or(JobState::Cancelled))
        };
        let outcome = job.await;
        self.end(outcome).await;
    }

    /// Nothing, if somebody cancels the job or puts its sandbox away.
    async fn unless_ended<T>(
        &self,
        deadline: Instant,
        work: impl Future<Output = Result<T>>,
    ) -> Result<Option<T>> {
        tokio::select! {
            biased;
            () = self.cancelled.cancelled() => Ok(None),
            () = self.project.sandbox.put_away(0) => Ok(None),
            () = sleep_until(deadline) => Err(Code::Interrupted.because(format!(
                "The job was not finished after {}.",
                humantime::format_duration(self.devops.time_limit)
            ))),
            outcome = work => outcome.map(Some),
        }
    }

    async fn work(self: &Arc<Self>, instructions: Option<String>) -> Result<JobState> {
        self.update(|job| job.state = JobState::Planning).await?;
        let found = self.recognise().await?;
        if self.devops.assistant.models.require().is_err() {
            self.deploy(self.wire(found)?).await?;
        } else if !self.consult(&found, instructions).await? {
            return Ok(JobState::Cancelled);
        }
        let services = self.job.borrow().services.clone();
        match services.iter().find(|service| !service.live) {
            None if services.is_empty() => {
                Err(Code::BuildFailed.because("The agent deployed nothing. Its report says why."))
            }
            None => Ok(JobState::Succeeded),
            Some(down) => {
                Err(Code::BuildFailed.because(format!("The service {} is not live.", down.name)))
            }
        }
    }

    /// The end is recorded last, so that a crash before it has the next server delete the code.
    pub(crate) async fn end(self: Arc<Self>, outcome: Result<JobState>) {
        while let Err(error) = self.delete_code().await {
            tracing::error!(project = %self.project.id(), "cannot delete a job's code yet: {error}");
            sleep(RETRY).await;
        }
        let end = |job: &mut Job| {
            job.questions.clear();
            (job.state, job.failure) = match outcome {
                Ok(state) => (state, None),
                Err(error) => (JobState::Failed, Some(error.into())),
            };
        };
        // The cause is logged, and the next server ends the job again.
        _ = self.update(end).await;
        self.devops.running.lock().remove(self.project.id());
    }

    async fn delete_code(&self) -> Result<()> {
        let apps = self.devops.publisher.apps(&self.project);
        apps.iter().for_each(|app| app.cancel());
        unless_removed(self.devops.assistant.clear(&self.project).await)?;
        unless_removed(self.project.sandbox.request(Request::Delete, Cause::Job).await.map(drop))?;
        for app in apps {
            unless_removed(app.forget_builds().await)?;
            if app.describe().release.is_none() {
                unless_removed(app.remove().await)?;
            }
        }
        Ok(())
    }

    /// Followers hear of a change once it is stored, or has failed to be.
    pub(crate) async fn update(&self, change: impl FnOnce(&mut Job)) -> Result<()> {
        let _one_at_a_time = self.saving.lock().await;
        let mut job = self.job.borrow().clone();
        change(&mut job);
        let saved = self.devops.store.save_job(self.project.id(), &job).await;
        self.job.send_replace(job);
        saved
    }
}

fn unless_removed(outcome: Result<()>) -> Result<()> {
    outcome.or_else(|error| if error.code == Code::NotFound { Ok(()) } else { Err(error) })
}
