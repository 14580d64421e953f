//! Accept rules in iptables-legacy, which nftables cannot see.

use anyhow::Result;

use crate::program;

pub(super) fn admit(link: &str) -> Result<()> {
    let Some(chain) = forward_chain()? else { return Ok(()) };
    let mut missing = rules(link).into_iter().filter(|rule| !chain.contains(rule));
    missing.try_for_each(|rule| iptables(&format!("-I {rule}")).map(drop))
}

pub(super) fn withdraw(link: &str) -> Result<()> {
    let Some(chain) = forward_chain()? else { return Ok(()) };
    let rules = rules(link);
    let mut present = rules.iter().flat_map(|rule| chain.matches(rule));
    present.try_for_each(|rule| iptables(&format!("-D {rule}")).map(drop))
}

/// Spelled as `iptables -S` prints them.
fn rules(link: &str) -> [String; 2] {
    ["-i", "-o"].map(|way| format!("FORWARD {way} {link} -m comment --comment {link} -j ACCEPT"))
}

/// None if the host does not use the table. Listing it would bring it into being.
fn forward_chain() -> Result<Option<String>> {
    let tables =
        std::fs::read_to_string("/proc/thread-self/net/ip_tables_names").unwrap_or_default();
    tables.lines().any(|table| table == "filter").then(|| iptables("-S FORWARD")).transpose()
}

fn iptables(arguments: &str) -> Result<String> {
    let arguments: Vec<_> = ["--wait", "5"].into_iter().chain(arguments.split(' ')).collect();
    program::run("iptables-legacy", &arguments)
}
