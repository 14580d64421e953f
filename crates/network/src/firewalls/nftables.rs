//! Accept rules in other nftables tables. They match on the interface alone, which iptables-nft
//! can read back, so its tables need nothing of their own.

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::host::PREFIX;
use crate::program;

const WAYS: [&str; 2] = ["iifname", "oifname"];

pub(super) fn admit(link: &str) -> Result<()> {
    in_each_chain(|chain| {
        if !chain.may_drop() {
            return Ok(Vec::new());
        }
        let rules = chain.rules()?;
        let missing = WAYS.into_iter().filter(|way| handles(&rules, way, link).next().is_none());
        let path = chain.path();
        let insert =
            |way| format!(r#"insert rule {path} {way} "{link}" counter accept comment "{link}""#);
        Ok(missing.map(insert).collect())
    })
}

pub(super) fn withdraw(link: &str) -> Result<()> {
    in_each_chain(|chain| {
        let (rules, path) = (chain.rules()?, chain.path());
        let ours = WAYS.into_iter().flat_map(|way| handles(&rules, way, link));
        Ok(ours.map(|handle| format!("delete rule {path} handle {handle}")).collect())
    })
}

/// Applies the commands that `plan` gives for each foreign forward chain, even if some chain fails.
fn in_each_chain(plan: impl Fn(&Chain) -> Result<Vec<String>>) -> Result<()> {
    let listing = program::run("nft", &["--json", "list", "chains"])?;
    let listing: Listing = serde_json::from_str(&listing).context("cannot read nft's chains")?;
    let chains = listing.nftables.into_iter().filter_map(|item| item.chain);
    let outcomes = chains.filter(Chain::is_foreign_forward).map(|chain| match plan(&chain)? {
        commands if commands.is_empty() => Ok(()),
        commands => program::nft(&commands.join("\n")),
    });
    outcomes.fold(Ok(()), Result::and)
}

/// After `iptables-save` and `-restore`, nft may show that a rule has a comment but not its text.
fn handles<'a>(rules: &'a str, way: &str, link: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let start = format!(r#"{way} "{link}" "#);
    let ours = move |rule: &&str| {
        rule.trim_start().starts_with(&start)
            && rule.contains(" accept")
            && rule.contains("comment")
    };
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
