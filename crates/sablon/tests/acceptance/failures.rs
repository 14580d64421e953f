//! Each reason for failing, really brought about, and the way back from it.

use rustix::process::{Signal, kill_process};
use sablon_protocol::{
    Code,
    api::{Exec, NewProject, NewService, OutOfMemory, ProjectChanges, State, WarningKind},
};
use sablon_testbed::{Project, Sablon};

use crate::{
    commands::{line, refusal},
    power::{count, start_counter},
    stuck::FaultyRuntime,
};

const GLUTTON: &str = "tail /dev/zero";

async fn small(sablon: &Sablon, on_out_of_memory: OutOfMemory) -> Project {
    let (memory_mb, on_out_of_memory) = (Some(96), Some(on_out_of_memory));
    sablon
        .project_with(NewProject {
            name: "shop".into(),
            memory_mb,
            on_out_of_memory,
            ..Default::default()
        })
        .await
}

#[tokio::test]
async fn running_out_of_memory_names_the_command_and_the_limit_and_work_rebuilds() {
    let sablon = Sablon::start().await;
    let shop = small(&sablon, OutOfMemory::Fail).await;
    shop.run("echo kept >note").await;
    // In the second, only a child is killed and the command itself succeeds.
    for (command, exit_code) in [(GLUTTON.to_owned(), 137), (format!("{GLUTTON}; true"), 0)] {
        let exit = shop.exec(&command).await.exit;
        assert_eq!((exit.out_of_memory, exit.exit_code), (true, exit_code));

        let view = shop.api.open().await.unwrap().sandbox;
        let failure = view.failure.unwrap();
        assert_eq!((view.state, failure.reason), (State::Failed, Code::OutOfMemory));
        assert!(
            failure.message.contains(&command) && failure.message.contains("96 MB"),
            "{failure:?}"
        );
        assert_eq!(refusal(shop.api.read_file("note").await), Code::OutOfMemory);
        assert_eq!(shop.run("cat note").await, "kept\n");
    }
}

#[tokio::test]
async fn a_service_that_runs_out_of_memory_leaves_its_log() {
    let sablon = Sablon::start().await;
    let shop = small(&sablon, OutOfMemory::Fail).await;
    let command = format!("echo last words; sleep 0.5; {GLUTTON}");
    shop.api.put_service("dev", &NewService { command, port: None }).await.unwrap();

    assert_eq!(shop.reaches(State::Failed).await.failure.unwrap().reason, Code::OutOfMemory);
    assert!(
        shop.api.log("dev", 0, false).await.unwrap().text().await.unwrap().contains("\nlast words")
    );
}

#[tokio::test]
async fn a_project_may_lose_only_the_killed_process() {
    let sablon = Sablon::start().await;
    let shop = small(&sablon, OutOfMemory::KillProcess).await;
    start_counter(&shop).await;
    for round in ["1", "2"] {
        assert!(shop.exec(GLUTTON).await.exit.out_of_memory);
        assert!(!shop.exec("sleep 0.6").await.exit.out_of_memory);
        assert_eq!(count(&shop).await, round);
    }
}

#[tokio::test]
async fn what_only_looks_like_running_out_of_memory_is_not() {
    let sablon = Sablon::start().await;
    let shop = small(&sablon, OutOfMemory::Fail).await;
    start_counter(&shop).await;
    let timed_out = Exec { timeout_s: Some(0.1), ..line("sleep 9") };
    let heavy = line("head -c 400M /dev/zero >big && cat big big >/dev/null");
    for exec in [line("exit 137"), line("kill -9 $$"), timed_out, heavy] {
        assert!(!shop.api.exec(&exec).await.unwrap().exit.out_of_memory, "{exec:?}");
    }
    assert_eq!(count(&shop).await, "1");
}

#[tokio::test]
async fn a_container_killed_from_outside_fails_and_its_files_are_intact() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run("echo kept >note").await;
    kill_process(sablon.containers()[0], Signal::KILL).unwrap();

    assert_eq!(shop.reaches(State::Failed).await.failure.unwrap().reason, Code::UnexpectedStop);
    assert_eq!(shop.run("cat note").await, "kept\n");

    shop.api.pause().await.unwrap();
    kill_process(sablon.containers()[0], Signal::KILL).unwrap();
    assert_eq!(shop.run("cat note").await, "kept\n");
}

#[tokio::test]
async fn a_disk_that_has_had_errors_fails_the_sandbox_and_is_repaired() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.api.write_file("note", "kept").await.unwrap();
    let device = shop.container().await.device;
    std::fs::write(format!("/sys/fs/ext4/{device}/trigger_fs_error"), "a test").unwrap();

    assert!(
        shop.reaches(State::Failed).await.failure.unwrap().message.contains("disk has had errors")
    );
    assert_eq!(shop.run("sleep 2.5; touch more; cat note").await, "kept");
}

#[tokio::test]
async fn a_machine_that_cannot_start_containers_keeps_the_cause_for_its_operator() {
    let (_runtime, sablon) = FaultyRuntime::serve("exit 42", "60s").await;
    let shop = sablon.project("shop").await;
    assert_eq!(refusal(shop.api.start().await), Code::MachineUnavailable);
    assert!(!shop.view().await.failure.unwrap().message.contains("42"));
    assert!(sablon.log().contains("exit status: 42"));
}

#[tokio::test]
async fn a_full_workspace_is_a_warning_and_leaves_its_neighbour_alone() {
    let sablon = Sablon::start().await;
    let tight = NewProject { name: "shop".into(), disk_mb: Some(64), ..Default::default() };
    let (shop, blog) = (sablon.project_with(tight).await, sablon.project("blog").await);
    assert!(shop.exec("cat /dev/zero >filler").await.stderr.contains("No space left"));
    blog.run("head -c 100M /dev/zero >roomy").await;

    let view = shop.until("it warns", |view| !view.warnings.is_empty()).await;
    assert_eq!((view.state, view.warnings[0].kind), (State::Running, WarningKind::DiskNearlyFull));
    // Even filled to the last block, it restarts and comes back from its archive.
    shop.exec("for n in $(seq 9999); do head -c 4K /dev/urandom >crumb$n || break; done").await;
    shop.api.restart().await.unwrap();
    shop.api.archive().await.unwrap();
    shop.run("rm filler crumb*").await;
    shop.until("the warning has gone", |view| view.warnings.is_empty()).await;
}

#[tokio::test]
async fn an_old_kill_for_memory_is_not_reported_again_after_a_crash() {
    let sablon = Sablon::start().await;
    let shop = small(&sablon, OutOfMemory::KillProcess).await;
    start_counter(&shop).await;
    shop.run(&format!("{GLUTTON}; sleep 2")).await;
    let on_out_of_memory = Some(OutOfMemory::Fail);
    shop.api.change(&ProjectChanges { on_out_of_memory, ..Default::default() }).await.unwrap();

    sablon.crash("server").await;
    shop.settled().await;
    shop.run("sleep 1").await;
    assert_eq!(count(&shop).await, "1");
}
