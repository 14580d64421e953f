//! The whole server, for its operators.

use anyhow::Result;
use clap::{Args, Subcommand};
use indicatif::HumanBytes;
use sablon_client::Client;
use sablon_protocol::api::{NewTeam, Overview, Room, TeamChanges, TeamQuota, UserChanges};

use super::{
    output::{Format, harmless},
    table::{Cell, table},
    team, values,
};

pub(super) const EXAMPLES: &str = "Examples:
  sablon admin add-team design --running 5 --memory 4G --disk 100G --monthly-hours 200
  sablon team invite you@example.com --role owner --team design
  sablon admin set-team design --running none";

#[derive(Args)]
pub(crate) struct Admin {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    format: Format,
}

#[derive(Subcommand)]
enum Action {
    /// Show the machine's capacity and image
    Show,
    /// List the projects of every team
    Projects,
    /// List the teams, with what each uses
    Teams,
    /// Make a team
    AddTeam {
        name: String,
        #[command(flatten)]
        quota: Quota,
    },
    /// Change a team's name or quota
    SetTeam {
        #[arg(value_name = "TEAM")]
        which: String,
        #[arg(long)]
        name: Option<String>,
        #[command(flatten)]
        quota: Quota,
    },
    /// Remove a team that has no projects
    RemoveTeam { name: String },
    /// List the users
    Users,
    /// Make a user an operator
    Promote { id: String },
    /// Make an operator a plain user
    Demote { email: String },
    /// Take away a user's password, sessions and tokens, and print a link that signs them in
    Reset { email: String },
    /// Remove a user
    RemoveUser { email: String },
}

/// Each is absent, `none` or a limit.
#[derive(Args)]
struct Quota {
    /// Sandboxes that run at once, or `none`
    #[arg(long, value_name = "COUNT", value_parser = |it: &str| limit(it, |it| Ok(it.parse::<u32>()?)))]
    running: Option<Limit<u32>>,
    /// The sizes of its disks together, or `none`
    #[arg(long, value_name = "SIZE", value_parser = |it: &str| limit(it, values::megabytes))]
    disk: Option<Limit<u32>>,
    /// The most that one sandbox may have, or `none`
    #[arg(long, value_name = "SIZE", value_parser = |it: &str| limit(it, values::megabytes))]
    memory: Option<Limit<u32>>,
    /// The assistant's tokens in a month, or `none`
    #[arg(long, value_name = "COUNT", value_parser = |it: &str| limit(it, |it| Ok(it.parse::<u64>()?)))]
    monthly_tokens: Option<Limit<u64>>,
    /// Hours of running in a month, or `none`
    #[arg(long, value_name = "HOURS", value_parser = |it: &str| limit(it, hours))]
    monthly_hours: Option<Limit<f64>>,
}

#[derive(Clone)]
struct Limit<T>(Option<T>);

fn limit<T>(text: &str, parse: impl Fn(&str) -> Result<T>) -> Result<Limit<T>> {
    (!text.eq_ignore_ascii_case("none")).then(|| parse(text)).transpose().map(Limit)
}

/// JSON has no way to write the others, which would arrive as no limit.
fn hours(text: &str) -> Result<f64> {
    let hours = text.parse().ok().filter(|hours: &f64| hours.is_finite());
    hours.ok_or_else(|| anyhow::anyhow!("write a number"))
}

impl Quota {
    fn over(self, old: TeamQuota) -> TeamQuota {
        TeamQuota {
            running: self.running.map_or(old.running, |it| it.0),
            disk_mb: self.disk.map_or(old.disk_mb, |it| it.0),
            memory_mb: self.memory.map_or(old.memory_mb, |it| it.0),
            monthly_tokens: self.monthly_tokens.map_or(old.monthly_tokens, |it| it.0),
            monthly_hours: self.monthly_hours.map_or(old.monthly_hours, |it| it.0),
        }
    }
}

pub(super) async fn admin(client: Client, Admin { action, format }: Admin) -> Result<()> {
    let set_operator = async |email: &str, operator| {
        Ok(client.change_user(email, &UserChanges { operator }).await.map(drop)?)
    };
    match action.unwrap_or(Action::Show) {
        Action::Show => show(format, &client.overview().await?),
        Action::Projects => {
            let columns = ["ID", "TEAM", "NAME", "STATE"];
            format.list(&client.every_project().await?, "There is no project.", columns, |it| {
                let (id, name, state) =
                    (&it.project.id, &it.project.name, it.project.sandbox.state);
                [Cell::dim(id), Cell::new(&it.team_name), Cell::new(name), Cell::new(state)]
            })
        }
        Action::Teams => format.list(&client.teams().await?, "", team::COLUMNS, team::row),
        Action::AddTeam { name, quota } => {
            let new = NewTeam { name, quota: quota.over(TeamQuota::default()) };
            team::show(format, &client.add_team(&new).await?)
        }
        Action::SetTeam { which, name, quota } => {
            let old = client.in_team(&which).team().await?.quota;
            let changes = TeamChanges { name, quota: Some(quota.over(old)) };
            team::show(format, &client.change_team(&which, &changes).await?)
        }
        Action::RemoveTeam { name } => Ok(client.remove_team(&name).await?),
        Action::Users => {
            let columns = ["ID", "EMAIL", "NAME", "INVITED BY", ""];
            format.list(&client.users().await?, "", columns, |user| {
                [
                    Cell::dim(&user.id),
                    Cell::or_dash(user.email.as_ref()),
                    Cell::new(&user.name),
                    Cell::or_dash(user.invited_by.as_ref()),
                    Cell::dim(if user.operator { "operator" } else { "" }),
                ]
            })
        }
        Action::Promote { id } => set_operator(&id, true).await,
        Action::Demote { email } => set_operator(&email, false).await,
        Action::Reset { email } => {
            let link = client.reset_user(&email).await?;
            format.record(&link, harmless(&link.link))
        }
        Action::RemoveUser { email } => Ok(client.remove_user(&email).await?),
    }
}

fn show(format: Format, overview: &Overview) -> Result<()> {
    let Overview { version, image, capacity, states } = overview;
    let running = |count| Cell::new(format_args!("{count} of {} running", capacity.places));
    let free = |Room { total_bytes, free_bytes }| {
        Cell::new(format_args!("{} free of {}", HumanBytes(free_bytes), HumanBytes(total_bytes)))
    };
    let states = Vec::from_iter(states.iter().map(|(state, count)| format!("{count} {state}")));
    let rows = [
        ("Version", Cell::new(version)),
        ("Image", Cell::new(&image.source)),
        ("Sandboxes", running(capacity.running_projects)),
        ("Apps", running(capacity.running_apps)),
        ("Jobs", running(capacity.running_jobs)),
        ("Memory", free(capacity.memory)),
        ("Disk", free(capacity.disk)),
        ("Projects", Cell::or_dash(Some(states.join(", ")).filter(|it| !it.is_empty()))),
    ];
    format.record(overview, table(rows.map(|(name, value)| [Cell::dim(name), value])))
}
