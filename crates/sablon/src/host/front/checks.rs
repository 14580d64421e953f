//! What `sablon doctor` says of the domain's records and of the operator's certificate. Sablon
//! serves without them, since they may be on their way.

use sablon_dns::NoAnswer;
use sablon_machine::Check;
use sablon_protocol::Id;
use sablon_tls::{challenge_zone, is_delegated};

use super::files;
use crate::settings::{Https, Settings};

pub(in crate::host) async fn checks(settings: &Settings) -> Vec<Check> {
    let (front, domain) = (&settings.front, settings.domain.to_ascii_lowercase());
    let (wildcard, mut checks) = (format!("*.{domain}"), Vec::new());
    let mut check = |need, remedy| checks.push(Check { need, remedy });
    let mut needs_wildcard = front.dns_listen.is_some();

    if let Some(paths) = &front.files {
        let remedy = match files::read(paths) {
            Err(error) => Some(format!("{error:#}")),
            Ok((_, it)) if it.expires_at < jiff::Timestamp::now() => Some("It has expired.".into()),
            Ok((_, it)) => {
                needs_wildcard &= !it.covers(&wildcard);
                let lacked = [&domain, &wildcard].into_iter().find(|name| !it.covers(name));
                let lacked = lacked.filter(|_| front.https == Https::Files);
                lacked.map(|name| format!("It must cover {name} too."))
            }
        };
        check(format!("a certificate in {}", paths.0.display()), remedy);
    }
    if front.https == Https::Off || domain.ends_with(".localhost") {
        return checks;
    }
    // A name that no resolver has been asked for, and remembers as missing.
    for (name, asked) in
        [(&domain, domain.clone()), (&wildcard, format!("{}.{domain}", Id::random()))]
    {
        let found = sablon_dns::addresses(&asked).await;
        let at = found.iter().flatten().map(|address| format!(", {address}")).collect::<String>();
        let remedy = match found {
            Ok(found) if !found.is_empty() => None,
            Ok(_) => Some(format!("Add the DNS record: {name} A <this server's public address>")),
            Err(NoAnswer) => Some("This host's resolvers gave no answer.".into()),
        };
        check(format!("an address for {name}{at}"), remedy);
    }
    if needs_wildcard {
        let zone = challenge_zone(&domain);
        let remedy = match is_delegated(&domain).await {
            Ok(true) => None,
            Ok(false) => Some(format!("Add the DNS record: {zone} NS {domain}")),
            Err(NoAnswer) => Some(format!(
                "Nothing answers for {zone}. Start Sablon, and open port 53 to UDP and TCP."
            )),
        };
        check("the delegation that gives previews and apps one certificate".into(), remedy);
    }
    checks
}
