//! What projects have used, and what a sandbox uses now.

use std::{io, time::Duration};

use anyhow::Result;
use clap::Args;
use console::Style;
use indicatif::HumanBytes;
use jiff::civil::Date;
use sablon_client::Client;
use sablon_protocol::api::{Amount, Grouping, Purpose, UsageLine, UsageQuery};

use super::{
    Target,
    output::{Format, write},
    table::{Cell, table},
    values,
};

pub(super) const EXAMPLES: &str = "Examples:
  sablon usage shop
  sablon usage --by label --label team --from 2027-01-01 --to 2027-01-31 --csv";

#[derive(Args)]
pub(crate) struct Report {
    /// A project's name or id [default: all, removed ones included]
    project: Option<String>,
    /// What each line is [default: day for one project, and project for all]
    #[arg(long, value_parser = values::one_of::<Grouping>(&["project", "label", "day"]))]
    by: Option<Grouping>,
    /// Only projects with this label
    #[arg(short, long, value_name = "KEY[=VALUE]")]
    label: Option<String>,
    /// The first day, such as 2027-01-01
    #[arg(long, value_name = "DAY")]
    from: Option<Date>,
    /// The last day
    #[arg(long, value_name = "DAY")]
    to: Option<Date>,
    /// Where days begin, such as Europe/Paris [default: UTC]
    #[arg(long, value_name = "NAME")]
    time_zone: Option<String>,
    /// Print CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    format: Format,
}

pub(super) async fn usage(client: Client, report: Report) -> Result<()> {
    let Report { project, by, label, from, to, time_zone, csv, format } = report;
    let query = UsageQuery { by, label, from, to, time_zone };
    if csv {
        return write(io::stdout(), &client.usage_csv(project.as_deref(), &query).await?);
    }
    let usage = client.usage(project.as_deref(), &query).await?;
    let row = |name: Cell, amount: Amount| {
        let cost = amount.cost.zip(usage.currency.as_ref());
        [
            name,
            Cell::new(humantime::format_duration(Duration::from_secs(amount.running_ms / 1000))),
            Cell::new(format_args!("{:.3}", amount.cpu_hours)),
            Cell::new(format_args!("{:.3}", amount.memory_gb_hours)),
            Cell::or_dash(cost.map(|(cost, currency)| format!("{cost:.2} {currency}"))),
            Cell::new(amount.tokens.input + amount.tokens.output),
        ]
    };
    let first = format!("{:?}", usage.by).to_uppercase();
    let mut rows =
        vec![[&first, "RUNNING", "CPU HOURS", "GB HOURS", "COST", "TOKENS"].map(Cell::dim)];
    let name = |line: &UsageLine| match line.purpose {
        Purpose::Sandbox => Cell::new(&line.name),
        other => Cell::new(format_args!("{} ({other})", line.name)),
    };
    rows.extend(usage.items.iter().map(|line| row(name(line), line.amount)));
    rows.push(row(Cell::styled("Total", Style::new().bold()), usage.total));
    format.record(&usage, table(rows))
}

pub(super) async fn metrics(client: Client, target: Target) -> Result<()> {
    let handle = client.project(target.project);
    let (project, metrics) = tokio::try_join!(handle.get(), handle.metrics())?;
    let (now, limits) = (metrics.now, project.limits);
    let of = |bytes, limit_mb| {
        format!("{} of {}", HumanBytes(bytes), HumanBytes(u64::from(limit_mb) << 20))
    };
    let rows = [
        ("CPUs", format!("{:.2} of {}", now.cpus, limits.cpus)),
        ("Memory", of(now.memory_bytes, limits.memory_mb)),
        ("Swap", HumanBytes(now.swap_bytes).to_string()),
        ("Disk", of(now.disk_bytes, limits.disk_mb)),
    ];
    target
        .format
        .record(&metrics, table(rows.map(|(name, value)| [Cell::dim(name), Cell::new(value)])))
}
