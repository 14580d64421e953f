//! What the owner does with nobody asking: for idleness, for a mishap, and for the machine's sake.

use std::time::Duration;

use sablon_lifecycle::{Input, Request, Transition};
use sablon_protocol::{
    Code, Error,
    api::{Cause, OutOfMemory, State, WarningKind},
    machine::{Kernel, Mishap},
};
use sablon_store::SandboxRecord;
use tokio::time::Instant;

use super::Owner;
use crate::{
    lifetime,
    memory::{INQUIRY, out_of_memory},
    places::machine_disk_full,
};

const LONGEST_RETRY: Duration = Duration::from_mins(15);
const ENDING_RETRY: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct Alarms {
    pub(super) cut_in: Option<Instant>,
    pub(super) save: Option<Instant>,
    /// Kept until the transition under way is over, which may make it moot.
    pub(super) breakdown: Option<(Instant, Error)>,
    /// Neither is tried again before its time, once it has failed.
    next_pause: Option<Instant>,
    next_archive: Option<Instant>,
    /// Its lifetime acts no sooner, so that an ending that fails is not retried at once.
    pub(super) next_end: Option<Instant>,
    /// For a volume that an archive has replaced, and that could not be removed.
    clear: Option<Instant>,
    /// The last activity, when idleness last acted.
    idled: Option<Instant>,
}

#[derive(Clone, Copy)]
pub(super) enum Alarm {
    CutIn,
    Save,
    Breakdown,
    Resize,
    Clear,
    Idle(Request),
    Lifetime(Request),
}

impl Owner {
    /// Activity only ever puts an alarm off, so it need not be told to the owner.
    pub(super) fn next_alarm(&self) -> Option<(Instant, Alarm)> {
        let Alarms { cut_in, save, breakdown, next_pause, next_archive, clear, .. } = &self.alarms;
        let (limits, last) = (self.sandbox.context.idle, self.sandbox.live.activity.last().instant);
        let idle =
            |after: Option<Duration>, not_before| Some(last.checked_add(after?)?).max(not_before);
        let SandboxRecord { latest, spec, .. } = &self.record;
        let has_wrong_size = latest.status.has_processes() && latest.size != spec.limits;
        let settled = [
            (breakdown.as_ref().map(|(at, _)| *at), Alarm::Breakdown),
            (has_wrong_size.then(Instant::now), Alarm::Resize),
            (*clear, Alarm::Clear),
            (idle(limits.pause(&self.record), *next_pause), Alarm::Idle(Request::Pause)),
            (idle(limits.archive(&self.record), *next_archive), Alarm::Idle(Request::Archive)),
            (idle(limits.stop(&self.record), None), Alarm::Idle(Request::Stop)),
        ];
        let end = lifetime::next_end(&self.record).map(|(at, request)| {
            let left = Duration::try_from(at.duration_since(sablon_store::now()));
            let at = Instant::now() + left.unwrap_or_default();
            (Some(at).max(self.alarms.next_end), Alarm::Lifetime(request))
        });
        let settled = settled.into_iter().chain(end).filter(|_| self.under_way.is_none());
        let all = [(*cut_in, Alarm::CutIn), (*save, Alarm::Save)].into_iter().chain(settled);
        all.filter_map(|(at, alarm)| Some((at?, alarm))).min_by_key(|(at, _)| *at)
    }

    /// Judges afresh, since there may have been activity while the owner slept.
    pub(super) async fn ring(&mut self) {
        let last = self.sandbox.live.activity.last().instant;
        let Some((_, alarm)) = self.next_alarm().filter(|(at, _)| *at <= Instant::now()) else {
            return;
        };
        match alarm {
            Alarm::CutIn => {
                self.alarms.cut_in = None;
                self.feed(Input::OutOfPatience).await;
            }
            Alarm::Save => self.save().await,
            Alarm::Breakdown => {
                if let Some((_, error)) = self.alarms.breakdown.take() {
                    self.feed(Input::Broke(error)).await;
                }
            }
            // A container keeps the size that it was made with.
            Alarm::Resize => {
                let is_running = self.lifecycle.status().is_ready();
                self.ask(if is_running { Request::Restart } else { Request::Stop }, Cause::Resize)
                    .await;
            }
            Alarm::Clear => {
                self.alarms.clear = None;
                if self.record.is_archived() && self.lifecycle.status().state == State::Off {
                    self.ask(Request::Archive, Cause::Recovery).await;
                }
            }
            Alarm::Idle(request) => {
                self.alarms.idled = Some(last);
                self.ask(request, Cause::Idle).await;
            }
            Alarm::Lifetime(request) => {
                self.alarms.next_end = Some(Instant::now() + ENDING_RETRY);
                match request {
                    Request::Remove => {
                        _ = self.sandbox.context.expired.report.send(self.record.id.clone());
                    }
                    _ => self.ask(request, Cause::Lifetime).await,
                }
            }
        }
    }

    pub(super) fn was_used_since_idling(&self) -> bool {
        Some(self.sandbox.live.activity.last().instant) > self.alarms.idled
    }

    fn retry_at(&self) -> Option<Instant> {
        let delay = self.sandbox.context.idle.archive_after;
        Some(Instant::now() + delay.clamp(Duration::from_secs(1), LONGEST_RETRY))
    }

    pub(super) fn put_off_pausing(&mut self) {
        self.alarms.next_pause = self.retry_at();
    }

    pub(super) fn put_off_archiving(&mut self, error: &Error) {
        if self.record.is_archived() {
            self.alarms.clear = self.retry_at();
        } else {
            self.alarms.next_archive = self.retry_at();
            let why = format!(
                "{} The files stay where they are, and it will be tried again.",
                error.message
            );
            self.record.latest.warn(WarningKind::ArchiveFailed.because(why));
        }
    }

    pub(super) async fn suffer(&mut self, mishap: Mishap) {
        let (spec, now) = (&self.record.spec, Instant::now());
        // gVisor cannot lose one process and live.
        let fails_for_memory = spec.on_out_of_memory == OutOfMemory::Fail
            || self.sandbox.context.kernel == Kernel::Gvisor;
        match mishap {
            Mishap::Ended => {
                let known = self.alarms.breakdown.take().map(|(_, error)| error);
                self.alarms.breakdown = Some((now, known.unwrap_or_else(Error::unexpected_stop)));
            }
            Mishap::OutOfMemory if fails_for_memory => {
                self.alarms.breakdown.get_or_insert((now + INQUIRY, out_of_memory(spec, None)));
                if let Some(guest) = self.guest.clone() {
                    tokio::spawn(self.sandbox.clone().inquire(guest));
                }
            }
            Mishap::OutOfMemory => {}
            Mishap::DiskDamaged => {
                let damaged =
                    "The sandbox's disk has had errors. Restart it to have them repaired.";
                self.alarms.breakdown.get_or_insert((now, Code::UnexpectedStop.because(damaged)));
            }
            Mishap::FillingDisk if self.lifecycle.status().is_ready() => {
                self.record.latest.warn(WarningKind::PausedForDisk.because(
                    "The sandbox was paused because the machine's disk is nearly full. Nothing \
                     was lost. Resume it and remove files, or ask the operator for room.",
                ));
                self.ask(Request::Pause, Cause::DiskShortage).await;
            }
            Mishap::FillingDisk if self.lifecycle.status().intent() == Some(Transition::Start) => {
                self.finish(Err(machine_disk_full())).await;
            }
            Mishap::FillingDisk => {}
        }
    }

    pub(super) async fn fail_for_memory(&mut self, command: Option<&str>) {
        if self.record.spec.on_out_of_memory == OutOfMemory::Fail {
            self.alarms.breakdown =
                Some((Instant::now(), out_of_memory(&self.record.spec, command)));
            self.ring().await;
        }
    }

    pub(super) async fn shed(&mut self) {
        if self.lifecycle.status().state == State::Paused && self.under_way.is_none() {
            self.record.latest.warn(WarningKind::TurnedOffForMemory.because(
                "The sandbox was turned off while it was paused, because the machine ran out of \
                 memory and swap. Its files are intact, and its services start again with it.",
            ));
            self.ask(Request::Stop, Cause::MemoryShortage).await;
        }
    }
}
