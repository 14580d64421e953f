//! The way in to an app. It leads to one release at a time, and knows who has gone through.

use std::{sync::Arc, time::Duration};

use sablon_protocol::{Code, Result, api::Plan};
use sablon_sandboxes::{Guest, Hold, Sandbox};
use tokio::{
    task::JoinSet,
    time::{sleep, timeout},
};
use tokio_util::task::{TaskTracker, task_tracker::TaskTrackerToken};

use crate::App;

/// How long requests under way may keep new ones waiting.
const LONGEST_WAIT: Duration = Duration::from_secs(5);
/// Between two starts of an app that is always on.
const RESTART_DELAY: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(crate) enum Door {
    Closed,
    Open(Arc<Running>),
    /// Requests wait.
    Held(Arc<Running>),
}

/// A release in its sandbox.
pub(crate) struct Running {
    pub(crate) sandbox: Sandbox,
    pub(crate) port: u16,
    is_private: bool,
    requests: TaskTracker,
    /// They end with it.
    _tasks: JoinSet<()>,
}

/// One request's way to the app. While it lasts the app stays awake, and its release is not retired.
pub struct Visit {
    pub guest: Guest,
    pub port: u16,
    pub(crate) sandbox: Sandbox,
    _hold: Hold,
    request: Option<TaskTrackerToken>,
}

/// Opens the door again when it is dropped, unless it leads elsewhere by then.
pub(crate) struct Holding<'a> {
    app: &'a App,
    pub(crate) sandbox: Sandbox,
}

impl Door {
    pub(crate) fn running(&self) -> Option<&Arc<Running>> {
        match self {
            Self::Closed => None,
            Self::Open(running) | Self::Held(running) => Some(running),
        }
    }
}

impl Running {
    pub(crate) async fn drain(&self, patience: Duration) {
        self.requests.close();
        _ = timeout(patience, self.requests.wait()).await;
    }
}

impl Visit {
    /// For a socket or an event stream, which has no end that is worth waiting for.
    pub fn let_release_go(&mut self) -> Option<TaskTrackerToken> {
        self.request.take()
    }
}

impl App {
    /// For a request from outside. It wakes the app, or starts it.
    pub async fn visit(&self) -> Result<Visit> {
        self.enter(|running| !running.is_private).await
    }

    pub(crate) async fn enter(&self, may_enter: impl Fn(&Running) -> bool) -> Result<Visit> {
        let mut doors = self.door.subscribe();
        let (sandbox, port, request) = {
            let door = doors.wait_for(|door| !matches!(door, Door::Held(_))).await;
            // The token is taken under the door's lock, so a drain that follows a change sees it.
            let running = door.as_ref().ok().and_then(|door| door.running());
            let running = running.filter(|running| may_enter(running));
            let running =
                running.ok_or_else(|| Code::NotFound.because("No app is published here."))?;
            (running.sandbox.clone(), running.port, Some(running.requests.token()))
        };
        let _hold = sandbox.in_use();
        Ok(Visit { guest: sandbox.serve().await?, port, sandbox, _hold, request })
    }

    /// Leads every request to that sandbox from now on. `tasks` last as long as that.
    pub(crate) fn open_door(
        self: &Arc<Self>,
        sandbox: Sandbox,
        port: u16,
        plan: &Plan,
        mut tasks: JoinSet<()>,
    ) {
        if sandbox.record().spec.stays_awake {
            tasks.spawn(self.clone().keep_running());
        }
        let (is_private, requests) = (plan.private, TaskTracker::new());
        self.turn_door(Door::Open(Arc::new(Running {
            sandbox,
            port,
            is_private,
            requests,
            _tasks: tasks,
        })));
        self.context.roster.send_replace(());
    }

    pub(crate) fn turn_door(&self, door: Door) {
        let before = self.door.send_replace(door);
        self.spent.lock().releases.extend(before.running().cloned());
    }

    /// Makes new requests wait, and lets those under way finish. Nothing, if the door is closed.
    pub(crate) async fn hold_door(&self) -> Option<Holding<'_>> {
        let running = self.door.borrow().running()?.clone();
        self.door.send_replace(Door::Held(running.clone()));
        running.drain(LONGEST_WAIT).await;
        Some(Holding { app: self, sandbox: running.sandbox.clone() })
    }

    /// Brings it back after a reboot, a crash or a purge.
    async fn keep_running(self: Arc<Self>) {
        loop {
            if let Ok(mut visit) = self.enter(|_| true).await {
                visit.let_release_go();
                visit.sandbox.outlive(&visit.guest).await;
            }
            sleep(RESTART_DELAY).await;
        }
    }
}

impl Drop for Holding<'_> {
    fn drop(&mut self) {
        self.app.door.send_modify(|door| {
            if let Door::Held(running) = door {
                *door = Door::Open(running.clone());
            }
        });
    }
}
