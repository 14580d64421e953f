//! The commands that talk to a server. Records go to stdout; hints and progress go to stderr.

mod account;
mod admin;
mod apps;
mod archive;
mod audit;
mod chat;
mod copy;
mod deploy;
mod download;
mod exec;
mod files;
mod git;
mod image;
mod import;
mod keys;
mod links;
mod mcp;
mod model;
mod narration;
mod output;
mod policies;
mod power;
mod projects;
mod publish;
mod relay;
mod server;
mod services;
mod settings;
mod shares;
mod shell;
mod status;
mod table;
mod tarball;
mod team;
mod templates;
mod usage;
mod values;
mod versions;
mod webhooks;

use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::{Args, Subcommand};
use sablon_client::Power;

#[cfg(all(feature = "server", target_os = "linux"))]
pub(crate) use self::values::megabytes;
use self::{
    output::{Format, OutputClosed, harmless},
    server::Remote,
};

/// What a shell reports of a program that SIGPIPE ended.
const OUTPUT_CLOSED: u8 = 128 + 13;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Print a fresh sign-in link
    Login(Remote<Format>),
    /// Create a project
    #[command(after_help = projects::NEW_EXAMPLES)]
    New(Remote<projects::New>),
    /// Copy a project, with its data, versions, settings, variables and services
    Duplicate(Remote<projects::Duplicate>),
    /// List the starters that a project can begin with
    Starters(Remote<Format>),
    /// Register images and snapshots for projects and E2B sandboxes to begin from
    #[command(after_help = templates::EXAMPLES)]
    Template(Remote<templates::Templates>),
    /// List projects
    #[command(alias = "ls", after_help = projects::LIST_EXAMPLES)]
    List(Remote<projects::List>),
    /// Show a project, without starting its sandbox
    Status(Remote<Target>),
    /// Open a project: start its sandbox unless it has failed, and show it
    Open(Remote<Target>),
    /// Change a project's settings
    #[command(after_help = settings::EXAMPLES)]
    Set(Remote<settings::Set>),
    /// Follow the changes of a sandbox's state
    Events(Remote<Target>),
    /// List the latest changes of a sandbox's state, and why each happened
    Timeline(Remote<status::Timeline>),
    /// Show running time and cost, by project, label or day
    #[command(after_help = usage::EXAMPLES)]
    Usage(Remote<usage::Report>),
    /// Show a sandbox's use of CPU, memory and disk
    Metrics(Remote<Target>),

    /// Start or resume a sandbox
    #[command(alias = "resume")]
    Start(Remote<Target>),
    /// Freeze a sandbox, keeping its processes
    Pause(Remote<Target>),
    /// Make a new container on the current image, around the same files
    Restart(Remote<Target>),
    /// Turn a sandbox off, keeping its files
    Stop(Remote<Target>),
    /// Write a sandbox's files to its archive now, and free its container and storage
    Archive(Remote<Target>),
    /// Keep a sandbox from being paused for a while
    KeepAlive(Remote<power::KeepAlive>),
    /// Save every file of a project as a zip, without starting its sandbox
    Export(Remote<archive::Export>),
    /// Bring back a project whose archive could not be restored
    #[command(after_help = archive::RECOVER_EXAMPLES)]
    Recover(Remote<archive::Recover>),
    /// Delete a sandbox and all its files; the project stays, and opens empty
    Delete(Remote<power::Doomed>),
    /// Remove a project and all its files
    Remove(Remote<power::Doomed>),

    /// Have the assistant work on a project
    #[command(after_help = chat::HELP)]
    Chat(Remote<chat::Chat>),
    /// Have the DevOps agent deploy Git repositories, and keep none of their code
    #[command(after_help = deploy::HELP)]
    Deploy(Remote<deploy::Deploy>),
    /// Show or change the assistant's model
    #[command(after_help = model::EXAMPLES)]
    Model(Remote<model::Model>),

    /// Run a command in a sandbox
    #[command(after_help = exec::HELP)]
    Exec(Remote<exec::Run>),
    /// Follow a command that runs in the background, and pass it input
    Attach(Remote<exec::Chosen>),
    /// Open a terminal in a sandbox
    #[command(after_help = shell::HELP)]
    Shell(Remote<shell::Shell>),
    /// List the commands and terminals that are running
    Ps(Remote<Target>),
    /// End a command or a terminal, with all that it started
    Kill(Remote<exec::Kill>),
    /// Copy a file or a folder to or from a workspace
    #[command(after_help = copy::HELP)]
    Cp(Remote<copy::Copy>),
    /// List, move, remove, search and watch a workspace's files
    #[command(after_help = files::HELP)]
    Files(Remote<files::Files>),

    /// List, save and compare versions of the code, and go back to one
    #[command(after_help = versions::EXAMPLES)]
    Versions(Remote<versions::Versions>),
    /// Save a project's code as a zip, without starting its sandbox
    #[command(after_help = download::EXAMPLES)]
    Download(Remote<download::Download>),
    /// Connect a Git repository; commit, push, pull and switch branch
    #[command(after_help = git::HELP)]
    Git(Remote<git::Git>),

    /// Manage the commands that Sablon keeps running
    #[command(after_help = services::EXAMPLES)]
    Service(Remote<services::Services>),
    /// Print a service's log
    #[command(after_help = services::LOGS_EXAMPLES)]
    Logs(Remote<services::Logs>),
    /// List the ports that a sandbox listens on
    Ports(Remote<Target>),
    /// Print a link to a project's live preview
    #[command(after_help = links::PREVIEW_EXAMPLES)]
    Preview(Remote<links::Preview>),
    /// Let people with no account into one port of a project
    #[command(after_help = shares::EXAMPLES)]
    Share(Remote<shares::Shares>),
    /// Build a project's code and deploy it at an address of its own
    #[command(after_help = publish::EXAMPLES)]
    Publish(Remote<publish::Publish>),
    /// Manage a published app: its releases, variables, log, data and image
    #[command(after_help = apps::EXAMPLES)]
    App(Remote<apps::Apps>),
    /// Serve MCP on standard input and output, for a coding agent
    #[command(after_help = mcp::EXAMPLES)]
    Mcp(Remote<mcp::Bridge>),
    /// Show or change the image that new containers are made from
    #[command(after_help = image::HELP)]
    Image(Remote<image::Image>),

    /// Show who you are, or choose an email address and a password
    #[command(after_help = account::EXAMPLES)]
    Account(Remote<account::Account>),
    /// Show the team's quota, and manage its members
    #[command(after_help = team::EXAMPLES)]
    Team(Remote<team::Team>),
    /// Make and revoke tokens for the API, E2B's SDKs and Prometheus
    #[command(after_help = keys::EXAMPLES)]
    Token(Remote<keys::Keys>),
    /// Have changes of state and usage sent to a server of yours
    Webhook(Remote<webhooks::Webhooks>),
    /// List who did what
    Audit(Remote<audit::Audit>),
    /// Manage the server's teams, quotas and users
    #[command(after_help = admin::EXAMPLES)]
    Admin(Remote<admin::Admin>),
}

/// The arguments of most commands.
#[derive(Args)]
pub(crate) struct Target {
    /// The project's name or id
    project: String,
    #[command(flatten)]
    format: Format,
}

pub(crate) async fn run(command: Command) -> Result<ExitCode> {
    match dispatch(command).await {
        Err(error) if error.is::<OutputClosed>() => Ok(OUTPUT_CLOSED.into()),
        // A message may quote a name or a command that came from a sandbox.
        outcome => outcome.map_err(|error| anyhow!(harmless(&format!("{error:#}")))),
    }
}

async fn dispatch(command: Command) -> Result<ExitCode> {
    match command {
        Command::Login(it) => it.call(links::login).await,
        Command::New(it) => it.call(projects::new).await,
        Command::Duplicate(it) => it.call(projects::duplicate).await,
        Command::Starters(it) => it.call(projects::starters).await,
        Command::Template(it) => it.call(templates::templates).await,
        Command::Token(it) => it.call(keys::keys).await,
        Command::List(it) => it.call(projects::list).await,
        Command::Status(it) => it.call(status::status).await,
        Command::Open(it) => it.call(status::open).await,
        Command::Set(it) => it.call(settings::set).await,
        Command::Events(it) => it.call(status::events).await,
        Command::Timeline(it) => it.call(status::timeline).await,
        Command::Usage(it) => it.call(usage::usage).await,
        Command::Metrics(it) => it.call(usage::metrics).await,
        Command::Start(it) => it.call(power::switch(Power::Start, "Starting")).await,
        Command::Pause(it) => it.call(power::switch(Power::Pause, "Pausing")).await,
        Command::Restart(it) => it.call(power::switch(Power::Restart, "Restarting")).await,
        Command::Stop(it) => it.call(power::switch(Power::Stop, "Turning off")).await,
        Command::Archive(it) => it.call(power::switch(Power::Archive, "Archiving")).await,
        Command::KeepAlive(it) => it.call(power::keep_alive).await,
        Command::Export(it) => it.call(archive::export).await,
        Command::Recover(it) => it.call(archive::recover).await,
        Command::Delete(it) => it.call(power::delete).await,
        Command::Remove(it) => it.call(power::remove).await,
        Command::Chat(it) => it.call(chat::chat).await,
        Command::Deploy(it) => it.call(deploy::deploy).await,
        Command::Model(it) => it.call(model::model).await,
        Command::Exec(it) => it.call(exec::run).await,
        Command::Attach(it) => it.call(exec::attach).await,
        Command::Shell(it) => it.call(shell::shell).await,
        Command::Ps(it) => it.call(exec::ps).await,
        Command::Kill(it) => it.call(exec::kill).await,
        Command::Cp(it) => it.call(copy::copy).await,
        Command::Files(it) => it.call(files::files).await,
        Command::Versions(it) => it.call(versions::versions).await,
        Command::Git(it) => it.call(git::git).await,
        Command::Download(it) => it.call(download::download).await,
        Command::Service(it) => it.call(services::services).await,
        Command::Logs(it) => it.call(services::logs).await,
        Command::Ports(it) => it.call(links::ports).await,
        Command::Preview(it) => it.call(links::preview).await,
        Command::Share(it) => it.call(shares::shares).await,
        Command::Publish(it) => it.call(publish::publish).await,
        Command::App(it) => it.call(apps::apps).await,
        Command::Mcp(it) => it.call(mcp::serve).await,
        Command::Account(it) => it.call(account::account).await,
        Command::Team(it) => it.call(team::team).await,
        Command::Webhook(it) => it.call(webhooks::webhooks).await,
        Command::Audit(it) => it.call(audit::audit).await,
        Command::Admin(it) => it.call(admin::admin).await,
        Command::Image(it) => it.call(image::image).await,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_arguments_clash() {
        Command::augment_subcommands(clap::Command::new("sablon")).debug_assert();
    }
}
