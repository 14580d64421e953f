//! What is stored of a name's certificate, and when to order one. The figures keep inside Let's
//! Encrypt's limits: 5 failures an hour for a name, 300 orders in 3 hours, and 50 new names a week
//! under a registered domain.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use sablon_lifecycle::Sealed;
use sablon_sandboxes::Vault;
use serde::{Deserialize, Serialize};

use super::order::is_refusal;
use crate::{Certificate, Pem};

const HOUR: SignedDuration = SignedDuration::from_hours(1);
const DAY: SignedDuration = SignedDuration::from_hours(24);
const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);
const ORDERS_AN_HOUR: u32 = 60;
const SUBDOMAINS_A_WEEK: usize = 40;
/// From this many failures on, an hour or more passes between attempts.
const MANY_FAILURES: u32 = 4;

/// It is stored as JSON, so new fields need defaults.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Record {
    issued: Option<Issued>,
    attempted_at: Timestamp,
    /// Since the last success, with the attempt that is under way.
    pub(super) failures: u32,
    /// One of those was prompted.
    was_prompted: bool,
    cause: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Issued {
    chain: String,
    key: Sealed,
    renew_at: Timestamp,
    expires_at: Timestamp,
}

impl Record {
    /// Forgets a certificate that was sealed with another secret key, so that one is ordered.
    pub(super) fn open(&mut self, vault: &Vault) -> Option<Certificate> {
        let issued = self.issued.take()?;
        let pem = Pem { chain: issued.chain.clone(), key: vault.open(&issued.key)? };
        Certificate::parse(&pem).ok().inspect(|_| self.issued = Some(issued))
    }

    pub(super) fn is_fresh(&self, now: Timestamp) -> bool {
        self.issued.as_ref().is_some_and(|issued| now < issued.renew_at)
    }

    /// It neither serves nor counts towards a limit.
    pub(super) fn is_stale(&self, now: Timestamp) -> bool {
        now > self.attempted_at + WEEK && self.issued.as_ref().is_none_or(|it| now > it.expires_at)
    }

    pub(super) fn is_due(&self, now: Timestamp, is_prompted: bool) -> bool {
        let wait = match (is_prompted, self.was_prompted) {
            (false, _) => self.wait(),
            (true, true) => self.wait().min(HOUR),
            (true, false) => SignedDuration::ZERO,
        };
        !self.is_fresh(now) && now >= self.attempted_at + wait
    }

    fn wait(&self) -> SignedDuration {
        let minutes = self.failures.checked_sub(1).map_or(0, |more| 4_i64.pow(more.min(6)));
        SignedDuration::from_mins(minutes).min(DAY)
    }

    pub(super) fn begin_attempt(&mut self, now: Timestamp, is_prompted: bool) {
        self.attempted_at = now;
        self.failures += 1;
        self.was_prompted |= is_prompted;
        self.cause = Some("Sablon was restarted during the order".into());
    }

    pub(super) fn keep(&mut self, pem: &Pem, vault: &Vault, now: Timestamp) -> Result<Certificate> {
        let certificate = Certificate::parse(pem)?;
        let Certificate { begins_at, expires_at, .. } = certificate;
        // By our own clock, so that one which is wrong does not renew without end.
        let renew_at = now.checked_add(begins_at.duration_until(expires_at) * 2 / 3)?;
        let (chain, key) = (pem.chain.clone(), vault.seal(&pem.key)?);
        let issued = Some(Issued { chain, key, renew_at, expires_at });
        *self = Self { issued, attempted_at: self.attempted_at, ..Self::default() };
        Ok(certificate)
    }

    pub(super) fn fail(&mut self, cause: &anyhow::Error) {
        self.cause = Some(format!("{cause:#}"));
        if is_refusal(cause, "rateLimited") {
            (self.failures, self.was_prompted) = (self.failures.max(MANY_FAILURES), true);
        }
    }

    pub(super) fn trouble(&self) -> Option<String> {
        let (cause, next) = (self.cause.as_ref()?, self.attempted_at + self.wait());
        Some(format!("No certificate was issued: {cause}. It is ordered again by {next:.0}."))
    }
}

/// Why one more name must wait, given the others. Each says whether it is under our domain.
pub(super) fn over_budget<'a>(
    is_subdomain: bool,
    others: impl Iterator<Item = (bool, &'a Record)> + Clone,
    now: Timestamp,
) -> Option<&'static str> {
    let within = |span| others.clone().filter(move |(_, it)| now < it.attempted_at + span);
    let orders: u32 = within(HOUR).map(|(_, it)| it.failures.clamp(1, MANY_FAILURES)).sum();
    if orders >= ORDERS_AN_HOUR {
        Some("Many certificates were ordered in the last hour. This one follows within the next.")
    } else if is_subdomain && within(WEEK).filter(|other| other.0).count() >= SUBDOMAINS_A_WEEK {
        Some("This week's certificates are used up. The operator can lift that with a wildcard.")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: Timestamp = Timestamp::constant(1_800_000_000, 0);

    /// The minutes at which a name that always fails is ordered.
    fn attempts(minutes: i64, is_prompted: impl Fn(i64) -> bool) -> Vec<i64> {
        let mut record = Record::default();
        let attempt = |minute: &i64| {
            let now = START + SignedDuration::from_mins(*minute);
            let is_due = record.is_due(now, is_prompted(*minute));
            is_due.then(|| record.begin_attempt(now, is_prompted(*minute))).is_some()
        };
        (0..minutes).filter(attempt).collect()
    }

    #[test]
    fn failures_are_spaced_out_however_often_somebody_asks() {
        assert_eq!(attempts(4300, |_| false), [0, 1, 5, 21, 85, 341, 1365, 2805, 4245]);
        assert_eq!(attempts(150, |_| true), [0, 1, 5, 21, 81, 141]);
        assert_eq!(attempts(150, |minute| minute >= 30), [0, 1, 5, 21, 30, 90]);
    }

    #[test]
    fn a_rate_limit_is_waited_out() {
        let mut record = Record::default();
        record.begin_attempt(START, false);
        let problem = serde_json::json!({ "type": "urn:ietf:params:acme:error:rateLimited" });
        record.fail(&instant_acme::Error::Api(serde_json::from_value(problem).unwrap()).into());
        assert!(!record.is_due(START + HOUR / 2, true) && record.is_due(START + HOUR, true));
    }

    #[test]
    fn new_names_keep_to_the_budget() {
        let record = Record { attempted_at: START, ..Record::default() };
        let waits = |is_subdomain, others, later| {
            let others = std::iter::repeat_n((true, &record), others);
            over_budget(is_subdomain, others, START + later).is_some()
        };
        assert!(!waits(true, 39, DAY) && waits(true, 40, DAY) && !waits(true, 40, WEEK));
        assert!(
            !waits(false, 59, HOUR / 2) && waits(false, 60, HOUR / 2) && !waits(false, 60, HOUR)
        );
    }
}
