//! Starting by itself, and the five power actions.

use sablon_protocol::{
    Code,
    api::{Action, NewProject, ProjectChanges, State},
};
use sablon_testbed::{Project, Sablon};

use crate::commands::refusal;

/// Counts its requests, in its memory alone. Its port is 2328 in hex.
const COUNTER: &str = r#"perl -MIO::Socket::INET -e '
    my $server = IO::Socket::INET->new(LocalPort => 9000, Listen => 9, ReuseAddr => 1);
    while (my $client = $server->accept) { print $client ++$count }' >/dev/null 2>&1 &"#;

pub(crate) async fn start_counter(project: &Project) {
    project.run(&format!("{COUNTER} until grep -q :2328 /proc/net/tcp; do sleep 0.01; done")).await;
}

/// The next count, or nothing if the counter has gone.
pub(crate) async fn count(project: &Project) -> String {
    project.exec("cat </dev/tcp/127.0.0.1/9000").await.stdout
}

#[tokio::test]
async fn work_and_looking_start_it_and_reading_a_record_does_not() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.api.services().await.unwrap();
    shop.api.terminals().await.unwrap();
    assert_eq!(shop.state().await, State::NotStarted);

    shop.api.write_file("note", "kept").await.unwrap();
    let running = shop.api.get().await.unwrap().sandbox;
    assert_eq!(running.state, State::Running);
    assert_eq!(running.actions, [Action::Pause, Action::Restart, Action::Stop, Action::Delete]);

    assert_eq!(shop.api.stop().await.unwrap().sandbox.actions, [Action::Start, Action::Delete]);
    assert_eq!(refusal(shop.api.pause().await), Code::Conflict);
    assert_eq!(shop.api.read_file("note").await.unwrap(), "kept");
    assert_eq!(shop.state().await, State::Running);
}

#[tokio::test]
async fn a_pause_freezes_the_very_processes_that_go_on_afterwards() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    start_counter(&shop).await;
    shop.run("while :; do date +%s%N >>ticks; sleep 0.02; done >/dev/null 2>&1 &").await;
    assert_eq!(count(&shop).await, "1");

    assert_eq!(shop.api.pause().await.unwrap().sandbox.state, State::Paused);
    let paused = jiff::Timestamp::now().as_nanosecond();
    tokio::time::sleep(std::time::Duration::from_millis(300)).await;
    let resumed = jiff::Timestamp::now().as_nanosecond();
    assert_eq!(count(&shop).await, "2");

    let ticks = shop.run("cat ticks").await;
    assert!(!ticks.lines().any(|tick| (paused..resumed).contains(&tick.parse().unwrap())));
}

#[tokio::test]
async fn a_new_container_keeps_the_files_and_nothing_else() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run("echo code >code; echo rows >$DATA_DIR/rows").await;
    for turn_off in [false, true] {
        start_counter(&shop).await;
        shop.run("sudo touch /usr/bin/tool; touch ~/history /tmp/scrap").await;
        if turn_off { shop.api.stop().await } else { shop.api.restart().await }.unwrap();

        assert_eq!(shop.run("cat code /data/rows").await, "code\nrows\n");
        assert_eq!(shop.exec("ls /usr/bin/tool ~/history /tmp/scrap").await.stdout, "");
        assert_eq!(count(&shop).await, "");
    }
}

#[tokio::test]
async fn a_pid_file_from_the_last_container_names_no_process_of_the_next() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let mut pids = Vec::<u32>::new();
    for _ in 0..4 {
        pids.push(shop.run("echo $$").await.trim().parse().unwrap());
        shop.api.restart().await.unwrap();
    }
    assert!(pids.iter().any(|pid| pid.abs_diff(pids[0]) > 100), "{pids:?}");
}

#[tokio::test]
async fn the_setup_command_puts_a_system_package_back() {
    const BUILD: &str = "mkdir -p tool/DEBIAN tool/usr/bin && cp /bin/true tool/usr/bin/tool &&
        printf 'Package: tool\\nVersion: 1\\nArchitecture: all\\n' >tool/DEBIAN/control &&
        dpkg-deb --root-owner-group --build tool && sudo dpkg -i tool.deb && tool";
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run(BUILD).await;
    shop.api.restart().await.unwrap();
    assert_eq!(shop.exec("tool").await.exit.exit_code, 127);

    let setup = Some("sudo dpkg -i tool.deb".into());
    shop.api.change(&ProjectChanges { setup, ..Default::default() }).await.unwrap();
    shop.api.restart().await.unwrap();
    shop.run("tool").await;
}

#[tokio::test]
async fn turning_off_gives_processes_their_grace_even_when_paused() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let polite = "(trap 'sleep 0.2; echo saved >farewell; exit' TERM; touch a; sleep 600 & wait)";
    shop.run(&format!("{polite} >/dev/null 2>&1 & until [ -e a ]; do :; done")).await;
    shop.api.pause().await.unwrap();
    assert_eq!(shop.api.stop().await.unwrap().sandbox.state, State::Off);
    assert_eq!(shop.run("cat farewell").await, "saved\n");
}

#[tokio::test]
async fn delete_needs_confirmation_and_leaves_no_file() {
    let sablon = Sablon::start().await;
    let starter = Some("static".into());
    let shop = sablon
        .project_with(NewProject { name: "shop".into(), starter, ..Default::default() })
        .await;
    shop.run("echo rows >/data/rows").await;
    shop.api.archive().await.unwrap();
    shop.api.start().await.unwrap();
    let volumes = || sablon.volumes().len();

    assert_eq!(refusal(shop.api.delete("shoe").await), Code::ConfirmationRequired);
    assert_eq!((shop.state().await, volumes()), (State::Running, 1));

    assert_eq!(shop.api.delete("shop").await.unwrap().sandbox.state, State::Off);
    sablon.leaves_nothing().await;
    assert_eq!(shop.run("find /workspace /data -mindepth 1").await, "");

    shop.api.remove("shop").await.unwrap();
    assert_eq!((refusal(shop.api.get().await), volumes()), (Code::NotFound, 0));
}
