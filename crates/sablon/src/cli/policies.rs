//! The options for a sandbox's lifetime and outbound rules, which `new` and `set` share.

use anyhow::Result;
use sablon_protocol::{
    Destination,
    api::{Ending, NewLifetime, Outbound},
};

pub(super) const OUTBOUND: &str = "What it may connect to: open, closed, or only these \
                                   addresses, ranges and host names, with commas";
pub(super) const LIFETIME: &str = "End it this long from now, even in use: 30m pauses it, and so \
                                   does 30m:pause; or 30m:stop, 30m:remove; '' for never";

pub(super) fn outbound(text: &str) -> Result<Outbound> {
    Ok(match text {
        "open" => Outbound::default(),
        "closed" => Outbound::only(Vec::new()),
        list => {
            Outbound::only(list.split(',').map(|it| it.trim().parse()).collect::<Result<_, _>>()?)
        }
    })
}

pub(super) fn lifetime(text: &str) -> Result<NewLifetime> {
    let (lasts, then) = text.split_once(':').map_or((text, None), |(a, b)| (a, Some(b)));
    let then = then.map(|then| serde_json::from_value::<Ending>(then.into())).transpose()?;
    Ok(NewLifetime { lasts: lasts.into(), then, kept_for: None })
}

/// Nothing for one that is open.
pub(super) fn describe_outbound(outbound: &Outbound) -> Option<String> {
    let join =
        |list: &[Destination]| list.iter().map(Destination::as_str).collect::<Vec<_>>().join(", ");
    match (outbound.is_closed_by_default(), join(&outbound.allow), join(&outbound.deny)) {
        _ if outbound.is_open() => None,
        (true, allowed, _) if allowed.is_empty() => Some("closed".into()),
        (true, allowed, _) => Some(format!("only {allowed}")),
        (false, allowed, denied) if allowed.is_empty() => Some(format!("all but {denied}")),
        (false, allowed, denied) => Some(format!("all but {denied}; always {allowed}")),
    }
}
