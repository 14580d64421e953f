//! Fitting a conversation into a model's window.
//!
//! When it overflows, the oldest entries give way until half the room is free, so that the start of
//! a request then stays the same, and cached, for many steps. The cuts are worked out anew for each
//! request by replaying the conversation's growth, so nothing about them is stored.

/// Fewer than prose has, and about what code has.
pub(crate) const BYTES_PER_TOKEN: usize = 3;

pub(crate) fn tokens_in(bytes: usize) -> u64 {
    bytes.div_ceil(BYTES_PER_TOKEN) as u64
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    Whole,
    /// Long texts keep only their ends.
    Brief,
    Gone,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// The person's message, which begins a turn.
    Message,
    /// A step with tool calls.
    Work,
    Answer,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Measure {
    pub(crate) kind: Kind,
    /// In bytes.
    pub(crate) whole: usize,
    pub(crate) brief: usize,
}

/// How much of each entry to send. The last entry and the last message are always whole.
pub(crate) fn plan(entries: &[Measure], room: usize) -> Vec<Detail> {
    let mut plan = Plan { entries, details: Vec::new(), size: 0 };
    let mut message = 0;
    for (last, entry) in entries.iter().enumerate() {
        plan.details.push(Detail::Whole);
        plan.size += entry.whole;
        if entry.kind == Kind::Message {
            message = last;
        }
        if plan.size > room {
            plan.shrink(room / 2, message, last);
        }
    }
    plan.details
}

struct Plan<'a> {
    entries: &'a [Measure],
    details: Vec<Detail>,
    size: usize,
}

impl Plan<'_> {
    /// What was said outlasts how it was done.
    fn shrink(&mut self, goal: usize, message: usize, last: usize) {
        let entries = self.entries;
        let work = (0..last).filter(|&at| entries[at].kind == Kind::Work);
        let cuts = (work.clone().map(|at| (at, Detail::Brief)))
            .chain(work.clone().filter(|&at| at < message).map(|at| (at, Detail::Gone)))
            .chain((0..message).map(|at| (at, Detail::Brief)))
            .chain((0..message).map(|at| (at, Detail::Gone)))
            .chain(work.map(|at| (at, Detail::Gone)));
        for (at, detail) in cuts {
            // An answer goes with its message, so that a conversation begins with the person.
            let is_orphan =
                || entries[at].kind != Kind::Message && self.details[..at].iter().all(is_gone);
            if self.size <= goal && !is_orphan() {
                break;
            }
            self.cut(at, detail);
        }
    }

    fn cut(&mut self, at: usize, detail: Detail) {
        let Measure { whole, brief, .. } = self.entries[at];
        let size = |detail| [whole, brief.min(whole), 0][detail as usize];
        let detail = detail.max(self.details[at]);
        self.size -= size(self.details[at]) - size(detail);
        self.details[at] = detail;
    }
}

fn is_gone(detail: &Detail) -> bool {
    *detail == Detail::Gone
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROOM: usize = 10_000;

    fn conversation(seed: u64) -> Vec<Measure> {
        let (mut random, mut entries) = (fastrand::Rng::with_seed(seed), Vec::new());
        for _ in 0..20 {
            let work = std::iter::repeat_n(Kind::Work, random.usize(0..25));
            for kind in [Kind::Message].into_iter().chain(work).chain([Kind::Answer]) {
                let whole = random.usize(10..ROOM / 8);
                entries.push(Measure { kind, whole, brief: whole.min(150) });
            }
        }
        entries
    }

    #[test]
    fn every_request_fits_begins_with_the_person_and_mostly_begins_as_the_one_before() {
        for entries in (0..10).map(conversation) {
            let (mut before, mut upheavals) = (Vec::new(), 0);
            for end in 1..=entries.len() {
                let details = plan(&entries[..end], ROOM);
                let sent: Vec<_> =
                    entries.iter().zip(&details).filter(|it| !is_gone(it.1)).collect();
                let size = |(entry, detail): &(&Measure, &Detail)| match detail {
                    Detail::Whole => entry.whole,
                    _ => entry.brief,
                };
                assert!(sent.iter().map(size).sum::<usize>() <= ROOM);
                assert_eq!(sent[0].0.kind, Kind::Message);
                let message = entries[..end].iter().rposition(|it| it.kind == Kind::Message);
                assert_eq!([details[message.unwrap()], details[end - 1]], [Detail::Whole; 2]);
                upheavals += usize::from(!details.starts_with(&before));
                before = details;
            }
            assert!(upheavals * 6 < entries.len(), "{upheavals} of {}", entries.len());
        }
    }
}
