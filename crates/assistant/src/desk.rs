//! Turns while they run: one at a time in a project, and followed by any number of clients.
//!
//! A follower is sent the difference between the turn and what it last saw, so nothing queues up
//! for a slow one.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use async_stream::stream;
use futures::Stream;
use parking_lot::Mutex;
use sablon_protocol::{
    Code, Id, Result,
    api::{Turn, TurnEvent},
};
use tokio::sync::{OwnedMutexGuard, watch};
use tokio_util::sync::CancellationToken;

/// A project has a desk for as long as a turn runs in it or somebody follows it.
#[derive(Default)]
pub(crate) struct Desks(Mutex<HashMap<Id, Weak<Desk>>>);

#[derive(Default)]
pub(crate) struct Desk {
    seat: Arc<tokio::sync::Mutex<()>>,
    latest: watch::Sender<Option<LiveTurn>>,
}

/// The right to change a project's conversation.
pub(crate) struct Seat {
    desk: Arc<Desk>,
    _taken: OwnedMutexGuard<()>,
}

#[derive(Clone)]
pub struct LiveTurn {
    turn: watch::Receiver<Turn>,
    stop: CancellationToken,
}

impl Desks {
    pub(crate) fn of(&self, project: &Id) -> Arc<Desk> {
        let mut desks = self.0.lock();
        desks.get(project).and_then(Weak::upgrade).unwrap_or_else(|| {
            let desk = Arc::default();
            desks.retain(|_, desk| desk.strong_count() > 0);
            desks.insert(project.clone(), Arc::downgrade(&desk));
            desk
        })
    }
}

impl Desk {
    pub(crate) fn take_seat(self: Arc<Self>) -> Result<Seat> {
        let taken = self.seat.clone().try_lock_owned().map_err(|_| {
            Code::Conflict.because("The assistant is still at work. Wait for it, or stop it.")
        })?;
        Ok(Seat { desk: self, _taken: taken })
    }

    pub(crate) fn running(&self) -> Option<LiveTurn> {
        self.latest.borrow().clone().filter(|live| live.turn.borrow().is_running())
    }

    pub(crate) fn follow(self: Arc<Self>) -> impl Stream<Item = TurnEvent> {
        let mut latest = self.latest.subscribe();
        stream! {
            let _desk = self;
            loop {
                let live = latest.borrow_and_update().clone();
                if let Some(live) = live {
                    for await event in live.events() {
                        yield event;
                    }
                }
                _ = latest.changed().await;
            }
        }
    }
}

impl Seat {
    pub(crate) fn show(&self, turn: watch::Receiver<Turn>, stop: CancellationToken) -> LiveTurn {
        let live = LiveTurn { turn, stop };
        self.desk.latest.send_replace(Some(live.clone()));
        live
    }

    pub(crate) fn clear(&self) {
        self.desk.latest.send_replace(None);
    }
}

impl LiveTurn {
    pub(crate) fn stop(&self) {
        self.stop.cancel();
    }

    pub async fn ended(mut self) -> Turn {
        _ = self.turn.wait_for(|turn| !turn.is_running()).await;
        self.turn.borrow().clone()
    }

    /// Begins and ends with the whole turn.
    pub fn events(mut self) -> impl Stream<Item = TurnEvent> {
        stream! {
            let mut seen = self.turn.borrow_and_update().clone();
            yield TurnEvent::Turn { turn: seen.clone() };
            while seen.is_running() && self.turn.changed().await.is_ok() {
                let news = news(&seen, &self.turn.borrow_and_update());
                for event in news {
                    seen.apply(event.clone());
                    yield event;
                }
            }
        }
    }
}

/// Steps are only added, and only the last one changes.
fn news(seen: &Turn, now: &Turn) -> Vec<TurnEvent> {
    if !now.is_running() {
        return vec![TurnEvent::Turn { turn: now.clone() }];
    }
    let mut news = Vec::new();
    for (index, step) in now.steps.iter().enumerate().skip(seen.steps.len().saturating_sub(1)) {
        let known = seen.steps.get(index).filter(|known| known.calls == step.calls);
        match known.and_then(|known| step.text.strip_prefix(&known.text)) {
            Some("") => {}
            Some(text) => news.push(TurnEvent::Text { text: text.into() }),
            None => news.push(TurnEvent::Step { index, step: step.clone() }),
        }
    }
    if now.status != seen.status {
        news.push(TurnEvent::Status { status: now.status.clone() });
    }
    news
}
