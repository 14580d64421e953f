//! Sablon, through its HTTP API.

use futures::{FutureExt, future::ok};
use sablon_protocol::{
    api::{Exec, NewProject},
    machine::Limits,
};
use sablon_testbed::Sablon;
use tokio::process::Command;

use crate::product::{Product, Work};

impl Product for Sablon {
    fn name(&self) -> String {
        "Sablon".into()
    }

    fn create<'a>(&'a self, sandbox: &'a str, limits: Limits) -> Work<'a> {
        let new = NewProject {
            name: sandbox.into(),
            memory_mb: Some(limits.memory_mb),
            cpus: Some(limits.cpus),
            ..NewProject::default()
        };
        Box::pin(async move { Ok(self.client.create_project(&new).await.map(drop)?) })
    }

    fn exec<'a>(&'a self, sandbox: &'a str, line: &'a str) -> Work<'a, String> {
        let exec = Exec { command: line.into(), ..Exec::default() };
        Box::pin(async move { Ok(self.client.project(sandbox).exec(&exec).await?.stdout) })
    }

    fn cli_exec(&self, sandbox: &str) -> Command {
        self.cli(&["exec", sandbox, "--"])
    }

    fn pause<'a>(&'a self, sandbox: &'a str) -> Work<'a> {
        Box::pin(async move { Ok(self.client.project(sandbox).pause().await.map(drop)?) })
    }

    /// The command itself wakes it.
    fn wake<'a>(&'a self, _: &'a str) -> Work<'a> {
        ok(()).boxed_local()
    }

    fn restart<'a>(&'a self, sandbox: &'a str) -> Work<'a> {
        Box::pin(async move { Ok(self.client.project(sandbox).restart().await.map(drop)?) })
    }

    fn remove<'a>(&'a self, sandbox: &'a str) -> Work<'a> {
        Box::pin(async move { Ok(self.client.project(sandbox).remove(sandbox).await?) })
    }
}
