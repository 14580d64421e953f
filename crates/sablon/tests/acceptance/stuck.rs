//! Whatever hangs, a transition ends, and stop and delete get through.

use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
};

use rustix::process::{Signal, kill_process};
use sablon_client::Power;
use sablon_protocol::{
    Code,
    api::{NewProject, State},
};
use sablon_testbed::{Sablon, on_gvisor};
use tempfile::TempDir;

use crate::commands::refusal;

/// The runtime, which first runs whatever shell line it has been given.
pub(crate) struct FaultyRuntime(TempDir);

impl FaultyRuntime {
    pub(crate) async fn serve(fault: &str, start_timeout: &str) -> (Self, Sablon) {
        let this = Self(tempfile::tempdir().unwrap());
        let name = if on_gvisor() { "runsc" } else { "runc" };
        let program = this.0.path().join(name);
        let script = r#"[ "$1" = --version ] || . "${0%/*}/fault"; exec "${0##*/}" "$@""#;
        fs::write(&program, format!("#!/bin/sh\n{script}")).unwrap();
        fs::set_permissions(&program, Permissions::from_mode(0o755)).unwrap();
        this.set(fault);
        let runtime = ("SABLON_RUNTIME", program.to_str().unwrap());
        (this, Sablon::with(&[runtime, ("SABLON_START_TIMEOUT", start_timeout)]).await)
    }

    pub(crate) fn set(&self, fault: &str) {
        fs::write(self.0.path().join("fault"), fault).unwrap();
    }
}

#[tokio::test]
async fn a_runtime_that_hangs_ends_in_a_timeout_and_the_next_start_works() {
    let (runtime, sablon) = FaultyRuntime::serve("sleep 600", "8s").await;
    let shop = sablon.project("shop").await;
    assert_eq!(refusal(shop.api.start().await), Code::StartTimeout);
    assert_eq!(shop.api.open().await.unwrap().sandbox.failure.unwrap().reason, Code::StartTimeout);

    runtime.set("");
    assert_eq!(shop.run("echo back").await, "back\n");
}

#[tokio::test]
async fn stop_and_delete_get_past_a_start_that_hangs() {
    let (_runtime, sablon) = FaultyRuntime::serve("sleep 600", "1h").await;
    let shop = sablon.project("shop").await;
    shop.api.power_without_waiting(Power::Start).await.unwrap();
    assert_eq!(shop.api.stop().await.unwrap().sandbox.state, State::Off);

    shop.api.power_without_waiting(Power::Start).await.unwrap();
    assert_eq!(shop.api.delete("shop").await.unwrap().sandbox.state, State::Off);
}

#[tokio::test]
async fn stop_gets_past_a_setup_command_that_hangs() {
    let sablon = Sablon::start().await;
    let setup = Some("sleep 600".into());
    let shop =
        sablon.project_with(NewProject { name: "shop".into(), setup, ..Default::default() }).await;
    shop.api.power_without_waiting(Power::Start).await.unwrap();
    assert_eq!(shop.api.stop().await.unwrap().sandbox.state, State::Off);
}

#[tokio::test]
async fn restart_works_on_a_guest_that_is_stopped() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.api.write_file("note", "kept").await.unwrap();
    kill_process(sablon.containers()[0], Signal::STOP).unwrap();

    assert_eq!(shop.api.restart().await.unwrap().sandbox.state, State::Running);
    assert_eq!(shop.run("cat note").await, "kept");
}

#[tokio::test]
async fn roots_fork_bomb_can_be_paused_and_stopped() {
    const BOMB: &str = r#"sudo perl -e '$SIG{TERM} = "IGNORE";
        while (1) { next if defined fork; open my $mark, ">full"; sleep 1 }' >/dev/null 2>&1 &
        until [ -e full ]; do :; done"#;
    let sablon = Sablon::start().await;
    let (shop, blog) = (sablon.project("shop").await, sablon.project("blog").await);
    shop.run(BOMB).await;
    assert_eq!(blog.run("echo calm").await, "calm\n");

    assert_eq!(shop.api.pause().await.unwrap().sandbox.state, State::Paused);
    assert_eq!(shop.api.stop().await.unwrap().sandbox.state, State::Off);
    assert_eq!(shop.exec("pgrep perl").await.stdout, "");
}

#[tokio::test]
async fn a_frozen_container_is_deleted() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run("sleep 600 >/dev/null 2>&1 &").await;
    shop.api.pause().await.unwrap();
    let guest = sablon.containers()[0];

    assert_eq!(shop.api.delete("shop").await.unwrap().sandbox.state, State::Off);
    assert_eq!(fs::read(format!("/proc/{}/cmdline", guest.as_raw_pid())).unwrap_or_default(), b"");
}
