//! When a sandbox was last used. Whatever counts as activity has a [`Hold`] while it lasts.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::time::Instant;

/// No one thing counts for longer, so that nothing bills for ever.
pub(crate) const LONGEST_HOLD: Duration = Duration::from_hours(4);

/// Timers go by the instant, which setting the clock does not move. The time is for showing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment {
    pub(crate) instant: Instant,
    pub(crate) time: Timestamp,
}

impl Moment {
    fn now() -> Self {
        Self { instant: Instant::now(), time: sablon_store::now() }
    }

    fn plus(self, duration: Duration) -> Self {
        Self { instant: self.instant + duration, time: self.time + duration }
    }
}

#[derive(Clone)]
pub(crate) struct Activity(Arc<Mutex<Clock>>);

struct Clock {
    last: Moment,
    /// When each stops counting. They are numbered in order, so the last lasts longest.
    holds: BTreeMap<u64, Moment>,
    issued: u64,
    is_saved: bool,
}

/// The idle clocks start when the last one is dropped.
#[must_use]
pub struct Hold {
    activity: Activity,
    number: u64,
}

impl Activity {
    pub(crate) fn since(time: Timestamp) -> Self {
        let now = Moment::now();
        let last = match Duration::try_from(now.time.duration_since(time)) {
            Ok(ago) => {
                Moment { instant: now.instant.checked_sub(ago).unwrap_or(now.instant), time }
            }
            // A keep-alive, or else a clock that has been set back.
            Err(_) => now.plus(time.duration_since(now.time).unsigned_abs().min(LONGEST_HOLD)),
        };
        Self(Arc::new(Mutex::new(Clock {
            last,
            holds: BTreeMap::new(),
            issued: 0,
            is_saved: true,
        })))
    }

    pub(crate) fn hold(&self) -> Hold {
        let mut clock = self.0.lock();
        clock.issued += 1;
        let number = clock.issued;
        clock.holds.insert(number, Moment::now().plus(LONGEST_HOLD));
        Hold { activity: self.clone(), number }
    }

    pub(crate) fn keep_alive(&self, duration: Duration) {
        self.0.lock().reach(Moment::now().plus(duration));
    }

    pub(crate) fn touch(&self) {
        self.keep_alive(Duration::ZERO);
    }

    pub(crate) fn is_held(&self) -> bool {
        self.0.lock().is_held()
    }

    /// What the idle clocks count from: the present, while anything is held.
    pub(crate) fn last(&self) -> Moment {
        self.0.lock().last()
    }

    /// The time to save, if it has changed since this was last asked.
    pub(crate) fn unsaved(&self) -> Option<Timestamp> {
        let mut clock = self.0.lock();
        let was_saved = std::mem::replace(&mut clock.is_saved, true);
        (!was_saved || clock.is_held()).then(|| clock.last().time)
    }
}

impl Clock {
    fn is_held(&self) -> bool {
        self.holds.values().next_back().is_some_and(|end| end.instant > Instant::now())
    }

    fn last(&self) -> Moment {
        let held_until = self.holds.values().next_back().map(|end| Moment::now().min(*end));
        held_until.unwrap_or(self.last).max(self.last)
    }

    fn reach(&mut self, moment: Moment) {
        (self.last, self.is_saved) = (self.last.max(moment), false);
    }
}

impl Hold {
    /// For what turns out not to have been activity.
    pub(crate) fn withdraw(self) {
        self.activity.0.lock().holds.remove(&self.number);
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let mut clock = self.activity.0.lock();
        if let Some(end) = clock.holds.remove(&self.number) {
            clock.reach(Moment::now().min(end));
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::*;

    const HOUR: Duration = Duration::from_hours(1);

    fn idle(activity: &Activity) -> Duration {
        activity.last().instant.elapsed()
    }

    #[tokio::test(start_paused = true)]
    async fn the_clock_starts_when_the_last_hold_ends_or_has_lasted_four_hours() {
        let activity = Activity::since(sablon_store::now());
        let (endless, short) = (activity.hold(), activity.hold());
        advance(HOUR).await;
        drop(short);
        advance(3 * HOUR).await;
        assert_eq!(idle(&activity), Duration::ZERO);
        advance(HOUR).await;
        assert_eq!((idle(&activity), activity.is_held()), (HOUR, false));
        drop(endless);
        activity.hold().withdraw();
        assert_eq!(idle(&activity), HOUR);

        activity.keep_alive(HOUR);
        activity.touch();
        advance(3 * HOUR).await;
        assert_eq!(idle(&activity), 2 * HOUR);
    }

    #[tokio::test(start_paused = true)]
    async fn a_clock_that_was_set_back_a_year_delays_a_pause_by_four_hours_at_most() {
        let activity = Activity::since(sablon_store::now() + 24 * 365 * HOUR);
        advance(5 * HOUR).await;
        assert_eq!(idle(&activity), HOUR);
    }
}
