//! Gets the sandboxes' traffic past the host's other firewalls.
//!
//! Docker, ufw and firewalld drop forwarded packets, and a drop in one table is final whatever
//! another accepts. So each of their chains gets two rules, commented with the link's name, that
//! accept what comes from the link and what goes to it. Sablon's own tables still filter both.

mod firewalld;
mod legacy;
mod nftables;

use anyhow::Result;

/// Adds the rules that are missing. Changes to iptables-legacy are not announced, so it is always read.
pub(crate) fn admit(link: &str, nftables_changed: bool) -> Result<()> {
    let nftables = if nftables_changed { nftables::admit(link) } else { Ok(()) };
    legacy::admit(link).and(nftables)
}

pub(crate) fn withdraw(link: &str) -> Result<()> {
    legacy::withdraw(link).and(nftables::withdraw(link)).and(firewalld::withdraw(link))
}
