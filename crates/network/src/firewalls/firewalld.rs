//! Recent versions of firewalld lock their table, and have to be asked.

use anyhow::Result;

use crate::program;

pub(super) const TABLE: &str = "firewalld";

/// Lasts until firewalld stops. The trusted zone opens nothing that Sablon's own tables close.
pub(super) fn admit(link: &str) -> Result<()> {
    if knows(link) { Ok(()) } else { ask("--change-interface", link) }
}

pub(super) fn withdraw(link: &str) -> Result<()> {
    if knows(link) { ask("--remove-interface", link) } else { Ok(()) }
}

/// Far cheaper than asking.
fn knows(link: &str) -> bool {
    program::run("nft", &["list", "table", "inet", TABLE]).is_ok_and(|table| table.contains(link))
}

fn ask(action: &str, link: &str) -> Result<()> {
    program::run("firewall-cmd", &["--zone=trusted", action, link]).map(drop)
}
