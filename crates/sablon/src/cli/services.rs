//! Services and their logs.

use std::io;

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use console::Style;
use futures::TryStreamExt;
use sablon_client::{Client, Log, ProjectClient};
use sablon_protocol::api::{NewService, Service, ServiceState, ServiceStatus};

use super::{
    Target,
    output::{hint, print, waiting, write},
    table::Cell,
    values,
};

pub(super) const EXAMPLES: &str = "\
A service is restarted when it crashes, and started again on each new container.

Examples:
  sablon service add shop api --port 3001 -- node server.js
  sablon service restart shop dev
  sablon service list shop";

pub(super) const LOGS_EXAMPLES: &str = "Examples:
  sablon logs shop -f
  sablon logs shop setup";

#[derive(Args)]
pub(crate) struct Services {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// List a project's services
    #[command(alias = "ls")]
    List(Target),
    /// Declare a service, in place of any with that name, and start it
    Add {
        #[command(flatten)]
        named: Named,
        /// A program and its arguments, or one quoted shell line
        #[arg(required = true, trailing_var_arg = true)]
        command: Vec<String>,
        /// The port that it listens on, which it is given as $PORT
        #[arg(short, long)]
        port: Option<u16>,
    },
    /// Start a service
    Start(Named),
    /// Stop a service until it is started again
    Stop(Named),
    /// Restart a service
    Restart(Named),
    /// Stop a service and forget it
    #[command(alias = "rm")]
    Remove {
        /// The project's name or id
        project: String,
        /// The service's name
        name: String,
    },
}

#[derive(Args)]
struct Named {
    #[command(flatten)]
    target: Target,
    /// The service's name
    name: String,
}

pub(super) async fn services(client: Client, Services { action }: Services) -> Result<()> {
    match action {
        Action::List(target) => list(client, target).await,
        Action::Add { named, command, port } => {
            let new = NewService { command: values::shell_line(&command)?, port };
            let put =
                async |project: &ProjectClient, name: &str| project.put_service(name, &new).await;
            named.act(client, "Starting", put).await
        }
        Action::Start(named) => named.act(client, "Starting", ProjectClient::start_service).await,
        Action::Stop(named) => named.act(client, "Stopping", ProjectClient::stop_service).await,
        Action::Restart(named) => {
            named.act(client, "Restarting", ProjectClient::restart_service).await
        }
        Action::Remove { project, name } => {
            waiting(format!("Removing {name}"), client.project(project).remove_service(&name))
                .await?;
            print(format_args!("Removed {name}."))
        }
    }
}

impl Named {
    async fn act(
        self,
        client: Client,
        doing: &str,
        action: impl AsyncFnOnce(&ProjectClient, &str) -> sablon_client::Result<Service>,
    ) -> Result<()> {
        let Self { target, name } = self;
        let project = client.project(target.project);
        let service = waiting(format!("{doing} {name}"), action(&project, &name)).await?;
        target.format.record(&service, format_args!("{name} is {}.", badge(&service.status)))
    }
}

async fn list(client: Client, target: Target) -> Result<()> {
    let services = client.project(target.project).services().await?;
    let header = ["NAME", "STATE", "PORT", "RESTARTS", "COMMAND"];
    target.format.list(&services, NO_SERVICES, header, |Service { status, command, port }| {
        let name = Cell::new(&status.name);
        [name, badge(status), Cell::or_dash(*port), Cell::new(status.restarts), Cell::new(command)]
    })
}

const NO_SERVICES: &str = "The project has no services. `sablon service add` declares one.";

fn badge(status: &ServiceStatus) -> Cell {
    let style = match status.state {
        ServiceState::Running => Style::new().green(),
        ServiceState::Restarting => Style::new().yellow(),
        ServiceState::Paused => Style::new().blue(),
        ServiceState::Failed => Style::new().red(),
        ServiceState::Exited | ServiceState::Stopped => Style::new(),
    };
    match (status.state, status.exit_code) {
        (state @ (ServiceState::Restarting | ServiceState::Failed), Some(code)) => {
            Cell::styled(format_args!("{state} (exit {code})"), style)
        }
        (state, _) => Cell::styled(state, style),
    }
}

#[derive(Args)]
pub(crate) struct Logs {
    /// The project's name or id
    project: String,
    /// A service, or `setup` for the setup command [default: dev, or the only service]
    service: Option<String>,
    /// Keep printing as the log grows
    #[arg(short, long)]
    follow: bool,
}

pub(super) async fn logs(client: Client, Logs { project, service, follow }: Logs) -> Result<()> {
    let project = client.project(project);
    let name = match service {
        Some(name) => name,
        None => usual_service(&project.services().await?)?,
    };
    print_log(project.log(&name, 0, follow).await?).await
}

pub(super) async fn print_log(mut log: Log) -> Result<()> {
    if log.offset > 0 {
        hint("sablon: the beginning of this log is no longer kept.");
    }
    while let Some(chunk) = log.bytes.try_next().await? {
        write(io::stdout(), &chunk)?;
    }
    Ok(())
}

fn usual_service(services: &[Service]) -> Result<String> {
    let mut names: Vec<_> = services.iter().map(|service| service.status.name.as_str()).collect();
    if names.len() > 1 {
        names.retain(|name| *name != "setup");
    }
    match names[..] {
        [] => bail!(NO_SERVICES),
        [only] => Ok(only.to_owned()),
        _ if names.contains(&"dev") => Ok("dev".to_owned()),
        _ => bail!("Name one of the project's services: {}.", names.join(", ")),
    }
}
