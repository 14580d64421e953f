//! Accept rules in other nftables tables. They match on the interface alone, which iptables-nft
//! can read back, so its tables need nothing of their own.

use anyhow::{Context, Result};
use serde::Deserialize;

use super::firewalld;
use crate::host::PREFIX;
use crate::program;

const WAYS: [&str; 2] = ["iifname", "oifname"];

/// Goes through every chain even if one fails, as does [`withdraw`].
pub(super) fn admit(link: &str) -> Result<()> {
    let outcomes = forward_chains()?.filter(Chain::may_drop).map(|chain| {
        let (rules, path) = (chain.rules()?, chain.path());
        let missing = WAYS.into_iter().filter(|way| handles(&rules, way, link).next().is_none());
        let insert =
            |way| format!(r#"insert rule {path} {way} "{link}" counter accept comment "{link}""#);
        match apply(missing.map(insert).collect()) {
            Err(_) if chain.table == firewalld::TABLE => firewalld::admit(link),
            outcome => outcome,
        }
    });
    first_failure(outcomes)
}

pub(super) fn withdraw(link: &str) -> Result<()> {
    first_failure(forward_chains()?.map(|chain| {
        let (rules, path) = (chain.rules()?, chain.path());
        let ours = WAYS.into_iter().flat_map(|way| handles(&rules, way, link));
        apply(ours.map(|handle| format!("delete rule {path} handle {handle}")).collect())
    }))
}

fn forward_chains() -> Result<impl Iterator<Item = Chain>> {
    let listing = program::run("nft", &["--json", "list", "chains"])?;
    let listing: Listing = serde_json::from_str(&listing).context("cannot read nft's chains")?;
    Ok(listing.nftables.into_iter().filter_map(|item| item.chain).filter(Chain::is_foreign_forward))
}

fn apply(commands: Vec<String>) -> Result<()> {
    if commands.is_empty() { Ok(()) } else { program::nft(&commands.join("\n")) }
}

fn first_failure(outcomes: impl Iterator<Item = Result<()>>) -> Result<()> {
    outcomes.reduce(Result::and).unwrap_or(Ok(()))
}

/// Ours count packets, unlike firewalld's own for the link. A comment would be no mark to go by:
/// `iptables-save` and `-restore` hide it from nft.
fn handles<'a>(rules: &'a str, way: &str, link: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let start = format!(r#"{way} "{link}" "#);
    let ours =
        move |rule: &&str| rule.trim_start().starts_with(&start) && rule.contains(" counter ");
    rules.lines().filter(ours).filter_map(|rule| Some(rule.rsplit_once("# handle ")?.1))
}

#[derive(Deserialize)]
struct Listing {
    nftables: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    chain: Option<Chain>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Chain {
    family: String,
    table: String,
    name: String,
    hook: String,
    prio: i32,
    policy: String,
}

impl Chain {
    fn is_foreign_forward(&self) -> bool {
        matches!(&*self.family, "ip" | "inet")
            && self.hook == "forward"
            && !self.table.starts_with(PREFIX)
    }

    /// A chain ahead of the filter priority that accepts by default marks or mangles packets,
    /// and must see ours too.
    fn may_drop(&self) -> bool {
        self.policy == "drop" || self.prio >= 0
    }

    fn path(&self) -> String {
        format!("{} {} {}", self.family, self.table, self.name)
    }

    fn rules(&self) -> Result<String> {
        program::run("nft", &["--handle", "list", "chain", &self.path()])
    }
}
