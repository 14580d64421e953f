//! Creating and listing projects.

use anyhow::Result;
use clap::Args;
use sablon_client::Client;
use sablon_protocol::api::{NewLifetime, NewProject, Outbound, Project, ProjectFilter, State};

use super::{
    Target,
    import::import,
    output::{Format, harmless, waiting},
    policies,
    status::{badge, typed_name},
    table::Cell,
    values,
};

pub(super) const NEW_EXAMPLES: &str = "Examples:
  sablon new shop --starter vite-react
  sablon new api --starter fastapi --memory 4G --env DATABASE_URL
  sablon new blog --from ~/code/blog
  sablon new docs --from https://github.com/me/docs
  sablon new video --setup 'sudo apt-get update && sudo apt-get install -y ffmpeg'";

pub(super) const LIST_EXAMPLES: &str = "Examples:
  sablon list --state running
  sablon list --label team=web --json";

#[derive(Args)]
pub(crate) struct New {
    /// What to call it
    name: String,
    /// Begin with an app that runs, from `sablon starters`, instead of an empty workspace
    #[arg(short, long)]
    starter: Option<String>,
    /// Begin with the files of a folder, a zip or a repository, whose token is SABLON_GIT_TOKEN
    #[arg(long, value_name = "DIR|ZIP|GIT-URL", conflicts_with = "starter")]
    from: Option<String>,
    /// The repository's branch, instead of its usual one
    #[arg(long, requires = "from")]
    branch: Option<String>,
    /// Its memory, such as 512M [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = values::megabytes)]
    memory: Option<u32>,
    /// Its CPUs, such as 0.5 [default: 2]
    #[arg(long, value_name = "N", value_parser = values::cpus)]
    cpus: Option<f64>,
    /// Its disk [default: 10G]
    #[arg(long, value_name = "SIZE", value_parser = values::megabytes)]
    disk: Option<u32>,
    /// An OCI image, instead of the platform's
    #[arg(long, value_name = "REFERENCE")]
    image: Option<String>,
    /// Set a variable; NAME alone passes its value from here
    #[arg(short, long, value_name = "NAME=VALUE", value_parser = values::variable)]
    env: Vec<(String, String)>,
    /// Add a label to find it by
    #[arg(short, long, value_name = "KEY=VALUE", value_parser = values::label)]
    label: Vec<(String, String)>,
    /// A shell line to run on each new container
    #[arg(long, value_name = "COMMAND")]
    setup: Option<String>,
    /// How long it may be idle before it is paused, instead of the platform's limit
    #[arg(long, value_name = "DURATION")]
    pause_after: Option<String>,
    #[arg(long, value_name = "DURATION[:END]", value_parser = policies::lifetime, help = policies::LIFETIME)]
    lifetime: Option<NewLifetime>,
    #[arg(long, value_name = "RULES", value_parser = policies::outbound, help = policies::OUTBOUND)]
    outbound: Option<Outbound>,
    /// Begin with the disk and settings of a template, from `sablon template list`
    #[arg(long, value_name = "NAME")]
    template: Option<String>,
    /// Begin with a copy of another project's whole disk, and its settings
    #[arg(long, value_name = "PROJECT")]
    fork: Option<String>,
    #[command(flatten)]
    format: Format,
}

pub(super) async fn new(client: Client, args: New) -> Result<()> {
    let new = NewProject {
        name: args.name,
        starter: args.starter,
        memory_mb: args.memory,
        cpus: args.cpus,
        disk_mb: args.disk,
        image: args.image,
        env: args.env.into_iter().collect(),
        labels: args.label.into_iter().collect(),
        setup: args.setup,
        pause_after: args.pause_after,
        on_out_of_memory: None,
        template: args.template,
        fork: args.fork,
        lifetime: args.lifetime,
        outbound: args.outbound,
    };
    let creation = async {
        match &args.from {
            Some(from) => import(&client, &new, from, args.branch).await,
            None => Ok(client.create_project(&new).await?),
        }
    };
    let project = waiting(format!("Creating {}", new.name), creation).await?;
    announce(&project, args.format)?;

    let name = typed_name(&project);
    let services = client.project(&project.id).services().await?;
    let is_served = services.iter().any(|service| service.status.name.as_str() == "dev");
    let first = match args.from {
        _ if is_served => (format!("preview {name}"), "get a link to the live app"),
        Some(_) => (format!("service add {name} dev -- COMMAND"), "say how the app is served"),
        None => (format!("cp . {name}:"), "copy this folder into it"),
    };
    let steps = [
        first,
        (format!("shell {name}"), "open a terminal"),
        (format!("exec {name} -- ls"), "run a command"),
    ];
    let width = steps.iter().map(|(step, _)| step.chars().count()).max().unwrap_or_default();
    args.format.hint("\nNext:");
    for (step, purpose) in steps {
        args.format.hint(format_args!("  sablon {step:width$}  # {purpose}"));
    }
    Ok(())
}

#[derive(Args)]
pub(crate) struct Duplicate {
    #[command(flatten)]
    target: Target,
    /// What to call the copy [default: the same, with "copy" after it]
    name: Option<String>,
}

pub(super) async fn duplicate(client: Client, Duplicate { target, name }: Duplicate) -> Result<()> {
    let original = client.project(&target.project);
    let copy = waiting(format!("Copying {}", target.project), original.duplicate(name)).await?;
    announce(&copy, target.format)
}

fn announce(project: &Project, format: Format) -> Result<()> {
    format.record(project, format_args!("Created {} ({}).", harmless(&project.name), project.id))
}

pub(super) async fn starters(client: Client, format: Format) -> Result<()> {
    let header = ["NAME", "PORT", "DESCRIPTION"];
    format.list(&client.starters().await?, "This server has no starters.", header, |starter| {
        [Cell::new(&starter.name), Cell::new(starter.port), Cell::new(&starter.description)]
    })
}

#[derive(Args)]
pub(crate) struct List {
    /// Only those in this state
    #[arg(short, long, value_parser = values::state())]
    state: Option<State>,
    /// Only those with this label
    #[arg(short, long, value_name = "KEY[=VALUE]")]
    label: Option<String>,
    #[command(flatten)]
    format: Format,
}

pub(super) async fn list(client: Client, List { state, label, format }: List) -> Result<()> {
    let if_empty = match (&state, &label) {
        (None, None) => "No projects yet. Try `sablon new shop --starter vite-react`.",
        _ => "No project matches.",
    };
    let projects = client.projects(&ProjectFilter { state, label, ..Default::default() }).await?;
    format.list(&projects, if_empty, ["NAME", "ID", "STATE", "STARTER", "CREATED"], |project| {
        [
            Cell::new(&project.name),
            Cell::dim(&project.id),
            badge(&project.sandbox),
            Cell::or_dash(project.starter.as_ref()),
            Cell::age(project.created_at),
        ]
    })
}
