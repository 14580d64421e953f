//! The DevOps agent's jobs.

use reqwest::Method;
use sablon_protocol::api::{Answers, Job, NewDeployment, Project};

use crate::{
    Client, ProjectClient, Result, Stream,
    request::{done, events, json, parse},
};

impl Client {
    /// Answers once the job has begun.
    pub async fn deploy(&self, new: &NewDeployment) -> Result<Project> {
        json(self.request(Method::POST, "/deployments").json(new)).await
    }
}

impl ProjectClient {
    /// Ends with the job.
    pub async fn follow_job(&self) -> Result<Stream<Job>> {
        let read = |name: &str, data: &str| (name == "job").then(|| parse(data));
        events(self.request(Method::GET, "/job/events"), read).await
    }

    pub async fn cancel_job(&self) -> Result<Job> {
        json(self.request(Method::POST, "/job/cancel")).await
    }

    pub async fn answer_job(&self, answers: &Answers) -> Result<()> {
        done(self.request(Method::POST, "/job/answers").json(answers)).await
    }
}
