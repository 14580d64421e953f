//! Adds up the ledger, by project, label or day.

use std::{
    collections::BTreeMap,
    ops::{AddAssign, Range},
};

use futures::TryStreamExt;
use jiff::{SignedDuration, Timestamp, civil::Date, tz::TimeZone};
use sablon_accounts::Caller;
use sablon_protocol::{
    Code, Error, Result,
    api::{Amount, Grouping, Tokens, Usage, UsageLine, UsageQuery},
};
use sablon_store::{Interval, Subject};
use serde::{Deserialize, Serialize};

use crate::{Project, Projects};

const HOUR_MS: f64 = 3_600_000.0;

/// With neither price, nothing has a cost.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Prices {
    pub cpu_hour: Option<f64>,
    pub gb_hour: Option<f64>,
    pub currency: String,
}

/// In integers, so that it comes to the same however it is grouped.
#[derive(Clone, Copy, Default)]
struct Tally {
    millis: u64,
    millicpu_millis: u128,
    megabyte_millis: u128,
    tokens: Tokens,
}

impl Projects {
    /// Of one project, or of all that the caller has or has had.
    pub async fn usage(
        &self,
        caller: &Caller,
        of: Option<&Project>,
        query: UsageQuery,
    ) -> Result<Usage> {
        let by = query.by.unwrap_or(if of.is_some() { Grouping::Day } else { Grouping::Project });
        let calendar = Calendar::of(&query)?;
        let (mut total, mut lines) = (Tally::default(), BTreeMap::<_, Tally>::new());
        for subject in self.store.subjects(caller.owner(), of.map(Project::id)).await? {
            let labels = labels_of(&subject, query.label.as_deref());
            if query.label.is_some() && labels.is_empty() {
                continue;
            }
            let mut days = BTreeMap::<Date, Tally>::new();
            let mut intervals = self.store.intervals(&subject.sandbox, calendar.period.clone());
            while let Some(interval) = intervals.try_next().await? {
                calendar.spread(interval, &mut days)?;
            }
            let mut spent = self.store.tokens(&subject.sandbox, calendar.period.clone());
            while let Some((at, tokens)) = spent.try_next().await? {
                days.entry(calendar.zone.to_datetime(at).date()).or_default().tokens += tokens;
            }
            for (day, tally) in days {
                total += tally;
                let names = match by {
                    Grouping::Project => vec![(subject.name.clone(), subject.project.to_string())],
                    Grouping::Label => labels.iter().map(|it| (it.clone(), it.clone())).collect(),
                    Grouping::Day => vec![(day.to_string(), day.to_string())],
                };
                names
                    .into_iter()
                    .for_each(|name| *lines.entry((name, subject.purpose)).or_default() += tally);
            }
        }
        let line = |(((name, key), purpose), tally)| UsageLine {
            key,
            name,
            purpose,
            amount: self.prices.of(tally),
        };
        let total = self.prices.of(total);
        let currency = total.cost.map(|_| self.prices.currency.clone());
        Ok(Usage { total, currency, by, items: lines.into_iter().map(line).collect() })
    }
}

/// As `KEY=VALUE`, those that the filter matches.
fn labels_of(subject: &Subject, filter: Option<&str>) -> Vec<String> {
    let all = subject.labels.iter().map(|(key, value)| (key, format!("{key}={value}")));
    let matching = all.filter(|(key, label)| filter.is_none_or(|it| it == *key || it == label));
    matching.map(|(_, label)| label).collect()
}

struct Calendar {
    zone: TimeZone,
    period: Range<Timestamp>,
}

impl Calendar {
    fn of(query: &UsageQuery) -> Result<Self> {
        let zone = query.time_zone.as_deref().map_or(Ok(TimeZone::UTC), |name| {
            TimeZone::get(name).map_err(|_| {
                Code::InvalidRequest
                    .because(format!("{name:.80?} is not a time zone such as Europe/Paris."))
            })
        })?;
        if query.from.zip(query.to).is_some_and(|(from, to)| from > to) {
            return Err(Code::InvalidRequest.because("`from` is after `to`."));
        }
        let mut this = Self { zone, period: Timestamp::UNIX_EPOCH..Timestamp::MAX };
        if let Some(from) = query.from {
            this.period.start = this.dawn(from)?;
        }
        if let Some(to) = query.to {
            this.period.end = this.dawn(to.tomorrow().map_err(out_of_range)?)?;
        }
        Ok(this)
    }

    fn dawn(&self, day: Date) -> Result<Timestamp> {
        self.zone.to_timestamp(day.into()).map_err(out_of_range)
    }

    /// Gives each day its part of an interval.
    fn spread(&self, interval: Interval, days: &mut BTreeMap<Date, Tally>) -> Result<()> {
        let end = interval.started_at + SignedDuration::from_millis(interval.millis as i64);
        let (mut start, end) =
            (interval.started_at.max(self.period.start), end.min(self.period.end));
        while start < end {
            let day = self.zone.to_datetime(start).date();
            let next = self.dawn(day.tomorrow().map_err(out_of_range)?)?;
            // Where clocks go back over midnight, tomorrow has begun once already.
            let next = if next > start { next.min(end) } else { end };
            let millis = next.duration_since(start).unsigned_abs().as_millis();
            *days.entry(day).or_default() += Tally {
                millis: millis as u64,
                millicpu_millis: millis * u128::from(interval.millicpus),
                megabyte_millis: millis * u128::from(interval.memory_mb),
                tokens: Tokens::default(),
            };
            start = next;
        }
        Ok(())
    }
}

fn out_of_range(_: jiff::Error) -> Error {
    Code::InvalidRequest.because("That day is out of range.")
}

impl AddAssign for Tally {
    fn add_assign(&mut self, more: Self) {
        self.millis += more.millis;
        self.millicpu_millis += more.millicpu_millis;
        self.megabyte_millis += more.megabyte_millis;
        self.tokens += more.tokens;
    }
}

impl Prices {
    fn of(&self, tally: Tally) -> Amount {
        let cpu_hours = tally.millicpu_millis as f64 / 1000.0 / HOUR_MS;
        let memory_gb_hours = tally.megabyte_millis as f64 / 1024.0 / HOUR_MS;
        let costs = [(self.cpu_hour, cpu_hours), (self.gb_hour, memory_gb_hours)];
        let cost =
            costs.iter().filter_map(|(price, hours)| Some((*price)? * hours)).reduce(|a, b| a + b);
        Amount { running_ms: tally.millis, cpu_hours, memory_gb_hours, cost, tokens: tally.tokens }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interval_is_split_at_local_midnight_and_cut_to_the_period() {
        let (time_zone, to) = (Some("Europe/Paris".into()), "2027-03-28".parse().ok());
        let calendar = Calendar::of(&UsageQuery { time_zone, to, ..Default::default() }).unwrap();
        let started_at = "2027-03-27T21:00:00Z".parse().unwrap();
        let interval =
            Interval { started_at, millis: 48 * 3_600_000, millicpus: 500, memory_mb: 1 };
        let mut days = BTreeMap::new();
        calendar.spread(interval, &mut days).unwrap();

        // Summer time begins on the second day.
        let hours: Vec<_> = days.values().map(|tally| tally.millis / 3_600_000).collect();
        assert_eq!(hours, [2, 23]);
    }
}
