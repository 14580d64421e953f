//! The audit log.

use anyhow::Result;
use clap::Args;
use sablon_client::Client;
use sablon_protocol::api::Paging;

use super::{output::Format, table::Cell};

#[derive(Args)]
pub(crate) struct Audit {
    /// The whole server's, with sign-ins (for an operator)
    #[arg(long)]
    all: bool,
    /// How many entries
    #[arg(short = 'n', long, default_value_t = 100)]
    limit: u32,
    #[command(flatten)]
    format: Format,
}

pub(super) async fn audit(client: Client, Audit { all, limit, format }: Audit) -> Result<()> {
    let (mut entries, mut after) = (Vec::new(), None);
    while let left @ 1.. = limit - entries.len() as u32 {
        let page = client.audit(all, &Paging { after, limit: Some(left.min(1000)) }).await?;
        entries.extend(page.items);
        after = page.next;
        if after.is_none() {
            break;
        }
    }
    let columns = ["WHEN", "WHO", "TOKEN", "FROM", "ACTION", "STATUS", "TARGET"];
    format.list(&entries, "Nothing has been done yet.", columns, |entry| {
        let times = if entry.count > 1 { format!(" ×{}", entry.count) } else { String::new() };
        [
            Cell::dim(format_args!("{:.0}", entry.at)),
            Cell::or_dash(entry.actor.as_ref()),
            Cell::or_dash(entry.token.as_ref()),
            Cell::dim(&entry.address),
            Cell::new(format_args!("{}{times}", entry.action)),
            Cell::new(entry.status),
            Cell::new(&entry.target),
        ]
    })
}
