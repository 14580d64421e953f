//! Gives requests their turns: one transition at a time, shared by all who want the same.

use std::{collections::VecDeque, mem};

use sablon_protocol::{
    Code, Error, Result,
    api::{Cause, Operation, State},
};

use crate::{Recovery, Request, Status, Transition, rules::Ruling};

/// `W` stands for whoever waits for the answer.
#[derive(Debug)]
pub struct Ask<W> {
    pub request: Request,
    pub cause: Cause,
    pub waiter: W,
}

#[derive(Debug)]
pub enum Input<W> {
    Asked(Ask<W>),
    /// The start under way has reached a longer step.
    Progressed(Operation),
    Finished(Result<()>),
    /// The container died, or ran out of memory. Only while no transition is under way.
    Broke(Error),
    /// [`Lifecycle::is_holding_up`] has been true for too long.
    OutOfPatience,
}

/// To be carried out in order, so that intent is recorded before anything acts on it, and an
/// outcome before anyone hears of it.
#[derive(Debug, PartialEq, Eq)]
pub enum Effect<W> {
    Record(Status, Cause),
    Begin(Transition),
    /// Gives up the transition under way.
    Abandon,
    Answer(W, Result<()>),
}

pub struct Lifecycle<W> {
    status: Status,
    /// Of the transition under way, or the last.
    cause: Cause,
    under_way: Option<Transition>,
    /// Those who share the outcome of the transition under way.
    sharing: Vec<Ask<W>>,
    waiting: VecDeque<Ask<W>>,
    removed: bool,
    effects: Vec<Effect<W>>,
}

impl<W> Lifecycle<W> {
    pub fn resume(recorded: Status, recovery: Recovery) -> (Self, Vec<Effect<W>>) {
        let mut this = Self {
            status: recorded,
            cause: Cause::Recovery,
            under_way: None,
            sharing: Vec::new(),
            waiting: VecDeque::new(),
            removed: false,
            effects: Vec::new(),
        };
        this.record(recovery.status);
        if let Some(transition) = recovery.transition {
            this.begin(transition);
        }
        let effects = mem::take(&mut this.effects);
        (this, effects)
    }

    pub fn status(&self) -> &Status {
        &self.status
    }

    pub fn is_removed(&self) -> bool {
        self.removed
    }

    /// Whether a start keeps someone waiting who only wants its container gone.
    pub fn is_holding_up(&self) -> bool {
        self.first_held_up().is_some()
    }

    /// `take_place` reserves one of the machine's places, or confirms the one that is held.
    pub fn handle(
        &mut self,
        input: Input<W>,
        mut take_place: impl FnMut() -> Result<()>,
    ) -> Vec<Effect<W>> {
        match input {
            Input::Asked(ask) => self.waiting.push_back(ask),
            Input::Progressed(operation) if self.under_way == Some(Transition::Start) => {
                self.record(Status { operation: Some(operation), ..self.status.clone() });
            }
            Input::Finished(outcome) => self.finish(&outcome),
            Input::Broke(error) if matches!(self.status.state, State::Running | State::Paused) => {
                self.cause = Cause::Failure;
                self.record(Status::failed(error));
                self.begin(Transition::Discard);
            }
            Input::OutOfPatience => self.cut_in(),
            Input::Progressed(_) | Input::Broke(_) => {}
        }
        self.serve_waiting(&mut take_place);
        mem::take(&mut self.effects)
    }

    fn serve_waiting(&mut self, take_place: &mut impl FnMut() -> Result<()>) {
        while let Some(ask) = self.waiting.pop_front() {
            match self.under_way {
                Some(transition) if ask.request.joins(transition) => self.sharing.push(ask),
                Some(Transition::Archive) => {
                    self.cause = ask.cause;
                    self.effects.push(Effect::Abandon);
                    self.finish(&Err(Code::Interrupted.because(
                        "The sandbox was used while its archive was being written, so that \
                         archive was discarded.",
                    )));
                    self.waiting.push_front(ask);
                }
                Some(_) => return self.waiting.push_front(ask),
                None => match self.admit(&ask, &mut *take_place) {
                    Ruling::Satisfied => self.answer(ask, Ok(())),
                    Ruling::Refused(error) => self.answer(ask, Err(error)),
                    Ruling::Needs(transition) => self.begin_for(ask, transition),
                },
            }
        }
    }

    fn admit(&mut self, ask: &Ask<W>, take_place: impl FnOnce() -> Result<()>) -> Ruling {
        if self.removed {
            return Ruling::Refused(Code::NotFound.because("The project has been removed."));
        }
        let ruling = ask.request.ruling(self.status.state);
        if let Ruling::Needs(Transition::Start | Transition::Wake) = ruling
            && let Err(full) = take_place()
        {
            self.cause = ask.cause;
            self.record(self.status.turned_away(full.clone()));
            return Ruling::Refused(full);
        }
        ruling
    }

    fn finish(&mut self, outcome: &Result<()>) {
        let Some(transition) = self.under_way.take() else { return };
        self.record(self.status.after(transition, outcome));
        if transition == Transition::Archive && outcome.is_ok() {
            return self.begin(Transition::Clear);
        }
        for ask in mem::take(&mut self.sharing) {
            self.removed |= ask.request == Request::Remove && outcome.is_ok();
            if (ask.request, transition, outcome) == (Request::Archive, Transition::Pause, &Ok(()))
            {
                self.waiting.push_front(ask);
            } else {
                self.answer(ask, outcome.clone());
            }
        }
        if outcome.is_err() && transition.fails_the_sandbox() {
            self.begin(Transition::Discard);
        }
    }

    fn first_held_up(&self) -> Option<usize> {
        let position = self.waiting.iter().position(|ask| ask.request.ends_the_container());
        position.filter(|_| self.under_way == Some(Transition::Start))
    }

    /// Abandons a start. After a restart, those who waited for it get the new container instead.
    fn cut_in(&mut self) {
        let Some(position) = self.first_held_up() else { return };
        let Some(ask) = self.waiting.remove(position) else { return };
        let Ruling::Needs(transition) = ask.request.ruling(self.status.state) else { return };
        self.effects.push(Effect::Abandon);
        if transition != Transition::Start {
            let interrupted = Code::Interrupted.because("The sandbox was stopped as it started.");
            let mut overtaken = mem::take(&mut self.sharing);
            overtaken.extend(self.waiting.drain(..position));
            for ask in overtaken {
                self.answer(ask, Err(interrupted.clone()));
            }
        }
        self.begin_for(ask, transition);
    }

    fn begin_for(&mut self, ask: Ask<W>, transition: Transition) {
        self.cause = ask.cause;
        self.sharing.push(ask);
        self.begin(transition);
    }

    fn begin(&mut self, transition: Transition) {
        self.record(self.status.during(transition));
        self.under_way = Some(transition);
        self.effects.push(Effect::Begin(transition));
    }

    fn record(&mut self, status: Status) {
        if status != self.status {
            self.status = status.clone();
            self.effects.push(Effect::Record(status, self.cause));
        }
    }

    fn answer(&mut self, ask: Ask<W>, answer: Result<()>) {
        self.effects.push(Effect::Answer(ask.waiter, answer));
    }
}
