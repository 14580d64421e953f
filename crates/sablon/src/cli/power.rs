//! The power menu, and the two commands that destroy files.

use std::{
    io::{self, IsTerminal},
    time::Duration,
};

use anyhow::{Result, ensure};
use clap::Args;
use sablon_client::{Client, Power, ProjectClient};
use sablon_protocol::api::Project;

use super::{
    Target,
    output::{harmless, hint, waiting, write},
    status::{badge, following, warn},
    values,
};

pub(super) fn switch(power: Power, doing: &str) -> impl AsyncFnOnce(Client, Target) -> Result<()> {
    async move |client: Client, Target { project, format }| {
        let handle = client.project(&project);
        let project = following(&handle, format!("{doing} {project}"), handle.power(power)).await?;
        warn(&project);
        let name = harmless(&project.name);
        format.record(&project, format_args!("{name} is {}.", badge(&project.sandbox)))
    }
}

#[derive(Args)]
pub(crate) struct KeepAlive {
    #[command(flatten)]
    target: Target,
    /// For how long, up to 4h
    #[arg(value_parser = values::duration)]
    duration: Duration,
}

pub(super) async fn keep_alive(
    client: Client,
    KeepAlive { target, duration }: KeepAlive,
) -> Result<()> {
    let project = client.project(target.project).keep_alive(duration.as_secs_f64()).await?;
    let (name, duration) = (harmless(&project.name), humantime::format_duration(duration));
    target.format.record(&project, format_args!("{name} counts as in use for {duration}."))
}

#[derive(Args)]
pub(crate) struct Doomed {
    #[command(flatten)]
    target: Target,
    /// Do not ask for confirmation
    #[arg(short, long)]
    yes: bool,
    /// Go ahead only if this is the project's name
    #[arg(long, value_name = "NAME", conflicts_with = "yes")]
    confirm: Option<String>,
}

pub(super) async fn delete(client: Client, args: Doomed) -> Result<()> {
    let (project, handle, confirmation) = args.confirm(&client, "deletes every file of").await?;
    let name = harmless(&project.name);
    let project = waiting(format!("Deleting {name}"), handle.delete(&confirmation)).await?;
    args.target
        .format
        .record(&project, format_args!("Deleted the files of {name}. It opens empty."))
}

pub(super) async fn remove(client: Client, args: Doomed) -> Result<()> {
    let (project, handle, confirmation) =
        args.confirm(&client, "removes, with every file, the project").await?;
    let name = harmless(&project.name);
    waiting(format!("Removing {name}"), handle.remove(&confirmation)).await?;
    args.target.format.record(&project, format_args!("Removed {name}."))
}

impl Doomed {
    /// The handle goes by id, since the name may pass to another project while the user thinks.
    async fn confirm(
        &self,
        client: &Client,
        effect: &str,
    ) -> Result<(Project, ProjectClient, String)> {
        let project = client.project(&self.target.project).get().await?;
        let confirmation = match &self.confirm {
            Some(name) => name.clone(),
            None if self.yes => project.name.clone(),
            None => ask(&project.name, effect)?,
        };
        let handle = client.project(&project.id);
        Ok((project, handle, confirmation))
    }
}

pub(super) fn ask(name: &str, effect: &str) -> Result<String> {
    let warning = format!("This {effect} {}, and cannot be undone.", harmless(name));
    ensure!(io::stdin().is_terminal(), "{warning} To confirm, pass --yes or --confirm NAME.");
    hint(warning);
    write(io::stderr(), b"Type its name to confirm: ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    ensure!(answer.trim() == name, "That is not its name. Nothing was deleted.");
    Ok(name.to_owned())
}
