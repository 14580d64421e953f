//! The caller's team: its quota, members and invitations.

use std::fmt::Display;

use anyhow::Result;
use clap::{Args, Subcommand, builder::TypedValueParser};
use sablon_client::Client;
use sablon_protocol::api::{self, NewInvitation, Role};

use super::{
    output::{Format, harmless},
    table::Cell,
    values,
};

pub(super) const EXAMPLES: &str = "Examples:
  sablon team invite you@example.com --role owner
  sablon team members --team design";

#[derive(Args)]
pub(crate) struct Team {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    format: Format,
}

#[derive(Subcommand)]
enum Action {
    /// Show what the team uses of its quota
    Show,
    /// List the members
    Members,
    /// Print the link of an invitation, to pass on
    Invite {
        email: String,
        #[arg(long, default_value = "editor", value_parser = role())]
        role: Role,
    },
    /// List the invitations that are waiting
    Invitations,
    /// Withdraw an invitation
    Withdraw { id: String },
    /// Change a member's role
    Role {
        email: String,
        #[arg(value_parser = role())]
        role: Role,
    },
    /// Remove a member, with their tokens
    Remove { email: String },
}

fn role() -> impl TypedValueParser<Value = Role> {
    values::one_of::<Role>(&["viewer", "editor", "owner"])
}

pub(super) async fn team(client: Client, Team { action, format }: Team) -> Result<()> {
    match action.unwrap_or(Action::Show) {
        Action::Show => show(format, &client.team().await?),
        Action::Members => {
            let columns = ["EMAIL", "NAME", "ROLE"];
            format.list(&client.members().await?, "The team has no members.", columns, |it| {
                [Cell::or_dash(it.email.as_ref()), Cell::new(&it.name), Cell::new(it.role)]
            })
        }
        Action::Invite { email, role } => {
            let invitation = client.invite(&NewInvitation { email, role }).await?;
            format.record(&invitation, harmless(invitation.link.as_deref().unwrap_or_default()))?;
            format.hint("Pass this link on. It works once, within a week.");
            Ok(())
        }
        Action::Invitations => {
            let columns = ["ID", "EMAIL", "ROLE", "EXPIRES"];
            format.list(&client.invitations().await?, "No invitation is waiting.", columns, |it| {
                [
                    Cell::dim(&it.id),
                    Cell::new(&it.email),
                    Cell::new(it.role),
                    Cell::age(it.expires_at),
                ]
            })
        }
        Action::Withdraw { id } => Ok(client.withdraw_invitation(&id).await?),
        Action::Role { email, role } => Ok(client.change_member(&email, role).await.map(drop)?),
        Action::Remove { email } => Ok(client.remove_member(&email).await?),
    }
}

pub(super) const COLUMNS: [&str; 7] =
    ["ID", "NAME", "RUNNING", "MEMORY EACH (MB)", "DISK (MB)", "HOURS THIS MONTH", "TOKENS"];

pub(super) fn show(format: Format, team: &api::Team) -> Result<()> {
    format.record(team, super::table::table([COLUMNS.map(Cell::dim), row(team)]))
}

pub(super) fn row(api::Team { id, name, quota, used }: &api::Team) -> [Cell; 7] {
    [
        Cell::dim(id),
        Cell::new(name),
        out_of(used.running, quota.running),
        Cell::or_dash(quota.memory_mb),
        out_of(used.disk_mb, quota.disk_mb),
        out_of(format!("{:.1}", used.monthly_hours), quota.monthly_hours),
        out_of(used.monthly_tokens, quota.monthly_tokens),
    ]
}

fn out_of(used: impl Display, allowed: Option<impl Display>) -> Cell {
    Cell::new(allowed.map_or_else(|| used.to_string(), |allowed| format!("{used} of {allowed}")))
}
