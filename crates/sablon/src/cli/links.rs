//! Links for a browser, each alone on stdout so that it can be piped, and the ports behind them.

use anyhow::Result;
use clap::Args;
use jiff::{Timestamp, tz::TimeZone};
use sablon_client::Client;

use super::{
    Target,
    output::{Format, harmless},
    status::opened,
    table::Cell,
};

pub(super) const PREVIEW_EXAMPLES: &str = "Examples:
  sablon preview shop
  xdg-open \"$(sablon preview shop 3001)\"";

pub(super) async fn login(client: Client, format: Format) -> Result<()> {
    let link = client.sign_in_link().await?;
    format.record(&link, harmless(&link.link))?;
    format.hint(format_args!("It signs in one browser, until {}.", local(link.expires_at)));
    Ok(())
}

#[derive(Args)]
pub(crate) struct Preview {
    #[command(flatten)]
    target: Target,
    /// A port in the sandbox [default: that of the dev service]
    port: Option<u16>,
}

pub(super) async fn preview(client: Client, Preview { target, port }: Preview) -> Result<()> {
    let project = opened(&client, &target.project).await?;
    let preview = client.project(project.id).preview(port).await?;
    target.format.record(&preview, harmless(&preview.link))?;
    target.format.hint(format_args!(
        "Whoever has this link can open port {} until {}. For a program, --json gives a token.",
        preview.port,
        local(preview.expires_at)
    ));
    Ok(())
}

pub(super) async fn ports(client: Client, target: Target) -> Result<()> {
    let ports = client.project(target.project).ports().await?;
    target.format.list(&ports, "Nothing is listening.", ["PORT", "PROCESS"], |port| {
        [Cell::new(port.port), Cell::or_dash(port.process.as_ref())]
    })
}

fn local(time: Timestamp) -> String {
    time.to_zoned(TimeZone::system()).strftime("%F %R %Z").to_string()
}
