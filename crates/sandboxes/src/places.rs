//! The machine's capacity, and each team's share of it. Only a sandbox that runs takes a place.

use std::{
    collections::HashMap,
    mem,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
};

use jiff::Timestamp;
use parking_lot::Mutex;
use sablon_lifecycle::{Quota, Spec};
use sablon_protocol::{Code, Error, Id, Result, api::TeamQuota, machine::Limits};
use sablon_store::{SandboxRecord, this_month};

pub(crate) struct Places {
    taken: Arc<Mutex<Taken>>,
    /// Each [`Quota`] has this many of its own.
    pub(crate) total: usize,
    is_disk_full: AtomicBool,
}

#[derive(Default)]
struct Taken {
    by_anyone: [usize; 3],
    by_team: HashMap<Id, Team>,
}

#[derive(Default)]
pub(crate) struct Team {
    pub(crate) quota: TeamQuota,
    /// The start of a month, and the hours that had been run in it at the last count.
    pub(crate) hours: Option<(Timestamp, f64)>,
    taken: [usize; 3],
    has_given_back: bool,
}

/// Given back when dropped.
pub(crate) struct Place {
    taken: Arc<Mutex<Taken>>,
    team: Id,
    quota: Quota,
}

impl Places {
    pub(crate) fn new(total: usize) -> Self {
        Self { taken: Arc::default(), total, is_disk_full: false.into() }
    }

    pub(crate) fn set_disk_full(&self, is_full: bool) {
        self.is_disk_full.store(is_full, SeqCst);
    }

    pub(crate) fn require_disk(&self) -> Result<()> {
        if self.is_disk_full.load(SeqCst) { Err(machine_disk_full()) } else { Ok(()) }
    }

    pub(crate) fn take(&self, sandbox: &SandboxRecord) -> Result<Place> {
        self.require_disk()?;
        let (mut taken, quota) = (self.taken.lock(), sandbox.spec.quota);
        taken.by_team.get(&sandbox.owner).map_or(Ok(()), |team| {
            team.require_size(&sandbox.spec).and(team.require_room(quota))
        })?;
        if taken.by_anyone[quota as usize] < self.total {
            return Ok(self.give(&mut taken, sandbox));
        }
        Err(Code::RegionFull.because(match quota {
            Quota::Projects => {
                "The region is at full capacity: every place is taken by a running sandbox. \
                 Try again a little later, or pause another project."
            }
            Quota::Apps | Quota::Jobs => {
                "The region is at full capacity: every place for published apps or for jobs is \
                 taken. Try again a little later."
            }
        }))
    }

    /// For a sandbox that is found running, even if the limit has been lowered since.
    pub(crate) fn take_regardless(&self, sandbox: &SandboxRecord) -> Place {
        self.give(&mut self.taken.lock(), sandbox)
    }

    pub(crate) fn taken(&self, quota: Quota) -> usize {
        self.taken.lock().by_anyone[quota as usize]
    }

    pub(crate) fn change_team<T>(&self, team: &Id, change: impl FnOnce(&mut Team) -> T) -> T {
        change(self.taken.lock().by_team.entry(team.clone()).or_default())
    }

    /// Those with a limit on their hours that have run anything since the last time of asking.
    pub(crate) fn teams_using_hours(&self) -> Vec<Id> {
        let mut taken = self.taken.lock();
        let teams = taken.by_team.iter_mut().filter(|(_, team)| team.quota.monthly_hours.is_some());
        let using = teams.filter_map(|(id, team)| {
            (mem::take(&mut team.has_given_back) || team.taken != [0; 3]).then(|| id.clone())
        });
        using.collect()
    }

    fn give(&self, taken: &mut Taken, sandbox: &SandboxRecord) -> Place {
        let (team, quota) = (sandbox.owner.clone(), sandbox.spec.quota);
        taken.by_anyone[quota as usize] += 1;
        taken.by_team.entry(team.clone()).or_default().taken[quota as usize] += 1;
        Place { taken: self.taken.clone(), team, quota }
    }
}

impl Team {
    pub(crate) fn taken(&self, quota: Quota) -> usize {
        self.taken[quota as usize]
    }

    pub(crate) fn is_out_of_hours(&self) -> bool {
        self.quota.monthly_hours.is_some_and(|allowed| {
            let counted = self.hours.filter(|(month, _)| *month == this_month());
            counted.map_or(0.0, |(_, hours)| hours) >= allowed
        })
    }

    pub(crate) fn require_size(&self, spec: &Spec) -> Result<()> {
        // A job has the usual size, unless its project is larger.
        let is_usual =
            spec.quota == Quota::Jobs && spec.limits.memory_mb <= Limits::default().memory_mb;
        match self.quota.memory_mb {
            Some(allowed) if spec.limits.memory_mb > allowed && !is_usual => {
                Err(Code::QuotaExceeded.because(format!(
                    "The team's sandboxes may have {allowed} MB of memory at most."
                )))
            }
            _ => Ok(()),
        }
    }

    fn require_room(&self, quota: Quota) -> Result<()> {
        let refusal: String = match self.quota.running {
            _ if self.is_out_of_hours() => {
                "The team has used this month's hours. Ask the server's operator for more.".into()
            }
            Some(allowed) if self.taken(quota) >= allowed as usize => format!(
                "The team is at its quota of running sandboxes, which is {allowed}. Pause another \
                 one, or try again a little later."
            ),
            _ => return Ok(()),
        };
        Err(Code::QuotaExceeded.because(refusal))
    }
}

pub(crate) fn machine_disk_full() -> Error {
    Error::machine_disk_full(Code::DiskFull)
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut taken = self.taken.lock();
        taken.by_anyone[self.quota as usize] -= 1;
        if let Some(team) = taken.by_team.get_mut(&self.team) {
            team.taken[self.quota as usize] -= 1;
            team.has_given_back = true;
        }
    }
}

#[cfg(test)]
mod tests {
    use jiff::SignedDuration;

    use super::*;

    #[test]
    fn hours_that_were_spent_last_month_are_not_this_month() {
        let quota = TeamQuota { monthly_hours: Some(10.0), ..TeamQuota::default() };
        let spent_in = |month| Team { quota, hours: Some((month, 10.0)), ..Team::default() };
        assert!(spent_in(this_month()).is_out_of_hours());
        assert!(!spent_in(this_month() - SignedDuration::from_hours(30 * 24)).is_out_of_hours());
    }
}
