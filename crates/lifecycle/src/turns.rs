//! Gives requests their turns: one transition at a time, shared by all who want the same.

use std::{collections::VecDeque, mem};

use sablon_protocol::{
    Code, Error, Result,
    api::{Operation, State},
};

use crate::{Recovery, Request, Status, Transition, rules::Ruling};

/// `W` stands for whoever waits for a request's answer.
#[derive(Debug)]
pub enum Input<W> {
    Asked(Request, W),
    /// The transition under way has reached a longer step.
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
    Record(Status),
    /// Abandons the transition under way, if there is one.
    Begin(Transition),
    Answer(W, Result<()>),
}

pub struct Lifecycle<W> {
    status: Status,
    under_way: Option<Transition>,
    /// Those who share the outcome of the transition under way.
    sharing: Vec<(Request, W)>,
    waiting: VecDeque<(Request, W)>,
    removed: bool,
    effects: Vec<Effect<W>>,
}

impl<W> Lifecycle<W> {
    pub fn resume(recorded: Status, recovery: Recovery) -> (Self, Vec<Effect<W>>) {
        let mut this = Self {
            status: recorded,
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
            Input::Asked(request, waiter) => self.waiting.push_back((request, waiter)),
            Input::Progressed(operation) if self.under_way == Some(Transition::Start) => {
                self.record(Status { operation: Some(operation), ..self.status.clone() });
            }
            Input::Finished(outcome) => self.finish(&outcome),
            Input::Broke(error) if matches!(self.status.state, State::Running | State::Paused) => {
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
        while let Some((request, waiter)) = self.waiting.pop_front() {
            match self.under_way {
                Some(transition) if request.joins(transition) => {
                    self.sharing.push((request, waiter));
                }
                Some(_) => return self.waiting.push_front((request, waiter)),
                None => match self.admit(request, &mut *take_place) {
                    Ruling::Satisfied => self.answer(waiter, Ok(())),
                    Ruling::Refused(error) => self.answer(waiter, Err(error)),
                    Ruling::Needs(transition) => {
                        self.sharing.push((request, waiter));
                        self.begin(transition);
                    }
                },
            }
        }
    }

    fn admit(&mut self, request: Request, take_place: impl FnOnce() -> Result<()>) -> Ruling {
        if self.removed {
            return Ruling::Refused(Code::NotFound.because("The project has been removed."));
        }
        let ruling = request.ruling(self.status.state);
        if let Ruling::Needs(Transition::Start | Transition::Wake) = ruling
            && let Err(full) = take_place()
        {
            self.record(self.status.turned_away(full.clone()));
            return Ruling::Refused(full);
        }
        ruling
    }

    fn finish(&mut self, outcome: &Result<()>) {
        let Some(transition) = self.under_way.take() else { return };
        self.record(self.status.after(transition, outcome));
        for (request, waiter) in mem::take(&mut self.sharing) {
            self.removed |= request == Request::Remove && outcome.is_ok();
            self.answer(waiter, outcome.clone());
        }
        if outcome.is_err() && matches!(transition, Transition::Start | Transition::Wake) {
            self.begin(Transition::Discard);
        }
    }

    fn first_held_up(&self) -> Option<usize> {
        let position = self.waiting.iter().position(|(request, _)| request.ends_the_container());
        position.filter(|_| self.under_way == Some(Transition::Start))
    }

    /// Abandons a start. After a restart, those who waited for it get the new container instead.
    fn cut_in(&mut self) {
        let Some(position) = self.first_held_up() else { return };
        let Some((request, waiter)) = self.waiting.remove(position) else { return };
        let Ruling::Needs(transition) = request.ruling(self.status.state) else { return };
        if transition != Transition::Start {
            let interrupted = Code::Interrupted.because("The sandbox was stopped as it started.");
            let mut overtaken = mem::take(&mut self.sharing);
            overtaken.extend(self.waiting.drain(..position));
            for (_, waiter) in overtaken {
                self.answer(waiter, Err(interrupted.clone()));
            }
        }
        self.sharing.push((request, waiter));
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
            self.effects.push(Effect::Record(status));
        }
    }

    fn answer(&mut self, waiter: W, answer: Result<()>) {
        self.effects.push(Effect::Answer(waiter, answer));
    }
}
