//! Drives the lifecycle with random requests, faults and crashes, against a model of the machine.

use std::collections::BTreeMap;

use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use sablon_lifecycle::{
    Ask, Effect, Found, Input, Lifecycle, Request, Status, Transition, recover,
};
use sablon_protocol::{
    Code,
    api::{Action, Cause, Operation, State},
};

#[derive(Debug, Clone)]
enum Step {
    Ask(Request),
    Succeed,
    Fail,
    SetUp,
    ContainerDies,
    LosePatience,
    CrashOnceArchived,
    RegionFull(bool),
    Crash { reboot: bool },
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Container {
    Absent,
    Live,
    Frozen,
}

struct World {
    lifecycle: Lifecycle<usize>,
    recorded: Status,
    under_way: Option<Transition>,
    container: Container,
    archived: bool,
    region_full: bool,
    asked: usize,
    unanswered: BTreeMap<usize, Request>,
    starts: usize,
}

impl World {
    fn new() -> Self {
        let recorded = Status::from(State::NotStarted);
        Self {
            lifecycle: Lifecycle::resume(
                recorded.clone(),
                recover(recorded.clone(), Found::default()),
            )
            .0,
            recorded,
            under_way: None,
            container: Container::Absent,
            archived: false,
            region_full: false,
            asked: 0,
            unanswered: BTreeMap::new(),
            starts: 0,
        }
    }

    fn take(&mut self, step: Step) {
        match (step, self.under_way) {
            (Step::Ask(request), _) => {
                self.asked += 1;
                self.unanswered.insert(self.asked, request);
                self.feed(Input::Asked(Ask { request, cause: Cause::Request, waiter: self.asked }));
            }
            (Step::Succeed, Some(transition)) => {
                self.archived = match transition {
                    Transition::Start | Transition::Delete => false,
                    other => self.archived || other == Transition::Archive,
                };
                self.container = match transition {
                    Transition::Archive => self.container,
                    Transition::Start | Transition::Wake => Container::Live,
                    Transition::Pause => Container::Frozen,
                    _ => Container::Absent,
                };
                self.under_way = None;
                self.feed(Input::Finished(Ok(())));
            }
            (Step::Fail, Some(transition))
                if !matches!(transition, Transition::Discard | Transition::Clear) =>
            {
                self.under_way = None;
                self.feed(Input::Finished(Err(Code::StartTimeout.because("injected"))));
            }
            (Step::SetUp, Some(Transition::Start)) => {
                (self.container, self.archived) = (Container::Live, false);
                self.feed(Input::Progressed(Operation::SettingUp));
            }
            (Step::CrashOnceArchived, Some(Transition::Archive)) => {
                self.archived = true;
                self.take(Step::Crash { reboot: false });
            }
            (Step::ContainerDies, None) => {
                self.container = Container::Absent;
                self.feed(Input::Broke(Code::UnexpectedStop.because("injected")));
            }
            (Step::LosePatience, _) => self.feed(Input::OutOfPatience),
            (Step::RegionFull(full), _) => self.region_full = full,
            (Step::Crash { reboot }, _) => {
                if reboot {
                    self.container = Container::Absent;
                }
                let found = Found {
                    container: self.container != Container::Absent,
                    frozen: self.container == Container::Frozen,
                    archived: self.archived,
                };
                let recovery = recover(self.recorded.clone(), found);
                let (lifecycle, effects) = Lifecycle::resume(self.recorded.clone(), recovery);
                (self.lifecycle, self.under_way) = (lifecycle, None);
                self.unanswered.clear();
                self.carry_out(effects);
            }
            _ => {}
        }
        self.check();
    }

    fn feed(&mut self, input: Input<usize>) {
        let has_place = self.recorded.takes_a_place() || !self.region_full;
        let place = has_place.then_some(()).ok_or(Code::RegionFull.because("full"));
        let effects = self.lifecycle.handle(input, || place.clone());
        self.carry_out(effects);
        assert!(has_place || !self.recorded.takes_a_place(), "it runs without a place");
    }

    fn carry_out(&mut self, effects: Vec<Effect<usize>>) {
        for effect in effects {
            match effect {
                Effect::Record(status, _) => self.recorded = status,
                Effect::Abandon => {
                    let abandoned = self.under_way.take();
                    assert!(matches!(abandoned, Some(Transition::Start | Transition::Archive)));
                }
                Effect::Begin(transition) => {
                    assert_eq!(self.under_way, None, "two transitions at once");
                    let intent = match transition {
                        Transition::Discard => None,
                        Transition::Clear => Some(Transition::Archive),
                        other => Some(other),
                    };
                    assert!(transition != Transition::Clear || self.archived, "the only copy goes");
                    assert!(
                        transition != Transition::Wake || !self.archived,
                        "it ran once archived"
                    );
                    assert_eq!(self.recorded.intent(), intent, "intent is recorded first");
                    self.starts += usize::from(transition == Transition::Start);
                    self.under_way = Some(transition);
                }
                Effect::Answer(waiter, answer) => {
                    let request = self.unanswered.remove(&waiter).expect("answered only once");
                    assert!(answer.is_err() || self.fulfils(request), "{request:?} was not met");
                }
            }
        }
    }

    fn fulfils(&self, request: Request) -> bool {
        let state = self.recorded.state;
        match request {
            Request::Work | Request::Restart => self.recorded.is_ready(),
            Request::Look => self.recorded.is_ready() || state == State::Failed,
            Request::Pause => state == State::Paused,
            Request::Stop | Request::Archive => matches!(state, State::Off | State::NotStarted),
            Request::Delete | Request::Remove => state == State::Off,
        }
    }

    fn check(&self) {
        let (view, actions) = (&self.recorded, self.recorded.actions());
        assert_eq!(&self.recorded, self.lifecycle.status());
        assert!(!actions.is_empty() || self.under_way.is_some(), "the menu waits for nothing");
        assert!(view.state != State::Running || !actions.contains(&Action::Start));
        assert!(view.state != State::Failed || view.failure.is_some());
        if self.under_way.is_none() {
            assert_eq!(self.unanswered, BTreeMap::new(), "someone waits for nothing");
            let expected = match view.state {
                State::Running => Container::Live,
                State::Paused => Container::Frozen,
                State::NotStarted | State::Off | State::Failed => Container::Absent,
                stuck => panic!("stuck in {stuck}"),
            };
            assert_eq!(self.container, expected);
        }
    }
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    use Request::{Archive, Delete, Look, Pause, Remove, Restart, Stop, Work};
    let step = prop_oneof![
        30 => select(&[Work, Work, Look, Pause, Pause, Restart, Stop, Archive, Delete]).prop_map(Step::Ask),
        1 => Just(Step::Ask(Remove)),
        30 => Just(Step::Succeed),
        16 => select(&[Step::Fail, Step::SetUp, Step::ContainerDies, Step::LosePatience]),
        4 => Just(Step::CrashOnceArchived),
        4 => any::<bool>().prop_map(Step::RegionFull),
        3 => any::<bool>().prop_map(|reboot| Step::Crash { reboot }),
    ];
    prop::collection::vec(step, 0..80)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(7420),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_record_matches_the_machine_and_everyone_is_answered(steps in steps()) {
        let mut world = World::new();
        steps.into_iter().for_each(|step| world.take(step));
        for _ in 0..3 * (world.unanswered.len() + 1) {
            world.take(Step::Succeed);
        }
        prop_assert_eq!(world.under_way, None);
    }
}

fn after(steps: impl IntoIterator<Item = Step>) -> World {
    let mut world = World::new();
    steps.into_iter().for_each(|step| world.take(step));
    world
}

#[test]
fn many_opens_share_one_start() {
    let opens = std::iter::repeat_n(Step::Ask(Request::Look), 50);
    let world = after(opens.chain([Step::Succeed]));
    assert_eq!((world.starts, world.recorded.state), (1, State::Running));
}

#[test]
fn looking_leaves_a_failure_and_work_rebuilds() {
    let mut world = after([Step::Ask(Request::Work), Step::Fail, Step::Succeed]);
    world.take(Step::Ask(Request::Look));
    assert_eq!(world.recorded.state, State::Failed);
    world.take(Step::Ask(Request::Work));
    assert_eq!(world.recorded.state, State::Starting);
}

#[test]
fn a_paused_sandbox_in_a_full_region_keeps_its_processes() {
    for request in [Request::Work, Request::Restart] {
        let mut world = after([Step::Ask(Request::Work), Step::Succeed, Step::Ask(Request::Pause)]);
        for step in [Step::Succeed, Step::RegionFull(true), Step::Ask(request)] {
            world.take(step);
        }
        assert_eq!(world.container, Container::Frozen);
        assert_eq!(world.recorded.failure.map(|failure| failure.reason), Some(Code::RegionFull));
    }
}

#[test]
fn whoever_returns_during_an_archive_gets_the_paused_sandbox() {
    let paused =
        [Step::Ask(Request::Work), Step::Succeed, Step::Ask(Request::Archive), Step::Succeed];
    let mut world = after(paused);
    assert_eq!(world.under_way, Some(Transition::Archive));
    world.take(Step::Ask(Request::Look));
    assert_eq!(world.under_way, Some(Transition::Wake));
}

#[test]
fn stop_gets_past_a_start_that_hangs() {
    let world = after([Step::Ask(Request::Work), Step::Ask(Request::Stop), Step::LosePatience]);
    assert_eq!(world.under_way, Some(Transition::Stop));
}

#[test]
fn a_container_is_frozen_or_thawed_to_match_a_record_that_missed_it() {
    for (state, frozen, repair) in
        [(State::Running, true, Transition::Wake), (State::Paused, false, Transition::Pause)]
    {
        let found = Found { container: true, frozen, archived: false };
        assert_eq!(recover(state.into(), found).transition, Some(repair));
    }
}
