//! What becomes of the processes that a command starts.

use futures::{StreamExt, future::join_all};
use sablon_client::{Output, Stream};
use sablon_protocol::{
    Code, Id,
    api::{Exec, Exit, NewTerminal, State},
};
use sablon_testbed::{Project, Sablon, eventually};

use super::{count, line, next, read_to_exit, read_until, refusal};

/// Three sleeps and a server, each detached in its own way, and none ended by SIGTERM.
const FAMILY: &str = "trap '' TERM HUP
    setsid sleep 600 &
    (setsid sh -c 'sleep 600 &' &)
    (sudo sleep 600 &)
    (setsid python3 -m http.server 8000 &)
    until [ $(pgrep -cx sleep) -ge 3 ] && curl -so /dev/null localhost:8000; do :; done
    echo ready; exec tail -f /dev/null";

async fn start(project: &Project, command: &str) -> (Id, Stream<Output>) {
    let mut output = project.api.exec_events(&line(command)).await.unwrap();
    let Output::Attached(process) = next(&mut output).await else { panic!("no id came first") };
    read_until(&mut output, "ready\n").await;
    (process.id, output)
}

async fn family_is_gone(project: &Project) -> bool {
    count(project, "sleep").await == 0 && project.api.ports().await.unwrap().is_empty()
}

#[tokio::test]
async fn a_command_ends_with_its_shell_and_the_background_lives_on() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;

    assert_eq!(shop.run("sleep 600 & echo done").await, "done\n");
    eventually("the sleep runs", async || count(&shop, "sleep").await == 1).await;
    assert_eq!(shop.api.commands().await.unwrap(), []);

    // Far more than a pipe holds, written after the command has ended.
    shop.run("mkfifo go; (cat go; head -c 5M /dev/zero && seq 99999 >&2 && touch wrote) &").await;
    shop.run("echo > go").await;
    eventually("the writer has finished", async || shop.api.read_file("wrote").await.is_ok()).await;

    let closed = shop.exec("exec >&- 2>&-; sleep 0.2; exit 4").await;
    assert_eq!(closed.exit.exit_code, 4);
    assert_eq!(count(&shop, "sleep").await, 1);
}

#[tokio::test]
async fn a_timeout_kills_the_whole_tree_and_nothing_else() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run("mkfifo idle; cat idle &").await;

    // On a loaded machine the family may need longer to be complete.
    for seconds in [1.0, 4.0, 16.0, 60.0] {
        let result =
            shop.api.exec(&Exec { timeout_s: Some(seconds), ..line(FAMILY) }).await.unwrap();
        assert_eq!(result.exit, Exit { exit_code: 124, timed_out: true, out_of_memory: false });
        assert!(family_is_gone(&shop).await);
        assert_eq!(count(&shop, "cat").await, 1);
        if result.stdout == "ready\n" {
            return;
        }
    }
    panic!("the family never started");
}

#[tokio::test]
async fn cancelling_or_going_away_kills_the_whole_tree() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;

    let (id, mut output) = start(&shop, FAMILY).await;
    let listed = shop.api.commands().await.unwrap();
    assert_eq!((listed.len(), &listed[0].id, listed[0].command.as_deref()), (1, &id, Some(FAMILY)));
    shop.api.cancel_command(&id).await.unwrap();
    assert!(family_is_gone(&shop).await);
    assert_eq!(read_to_exit(&mut output).await.exit, Exit { exit_code: 137, ..Exit::default() });
    assert_eq!(refusal(shop.api.cancel_command(Id::random()).await), Code::NotFound);

    drop(start(&shop, FAMILY).await);
    eventually("closing the events has killed it", async || family_is_gone(&shop).await).await;

    let mut socket = shop.api.exec_attached(&line(FAMILY)).await.unwrap();
    read_until(&mut socket.output, "ready\n").await;
    drop(socket);
    eventually("closing the socket has killed it", async || family_is_gone(&shop).await).await;

    let (family, started) = (line(FAMILY), async || count(&shop, "sleep").await == 3);
    tokio::select! {
        result = shop.api.exec(&family) => panic!("it ended by itself: {result:?}"),
        () = eventually("it has started", started) => {}
    }
    eventually("dropping the request has killed it", async || family_is_gone(&shop).await).await;
}

#[tokio::test]
async fn a_thousand_orphans_leave_no_zombie() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;

    // The first half are orphaned while the command runs, and the others after it has ended.
    let orphans = "for _ in $(seq 500); do (true &); done";
    shop.run(&format!("{orphans}; ({orphans}; touch done) &")).await;
    eventually("all are made", async || shop.api.read_file("done").await.is_ok()).await;
    let all = async || shop.run("exec ps -eo comm=").await;
    eventually("only ps is left", async || all().await == "guest\nkeeper\nps\n").await;
}

#[tokio::test]
async fn a_fork_bomb_leaves_files_readable_and_can_be_cancelled() {
    // Each process has a session of its own, and forks whenever there is room.
    const BOMB: &str = r#"exec perl -MPOSIX -e '$| = 1; my $first = $$;
        while (1) {
            my $child = fork;
            if (defined $child) { setsid unless $child; next }
            print "ready\n" if $$ == $first;
            sleep 1;
        }'"#;
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;

    let (id, mut output) = start(&shop, BOMB).await;
    shop.api.write_file("note", "still here").await.unwrap();
    assert_eq!(shop.api.read_file("note").await.unwrap(), "still here");

    shop.api.cancel_command(id).await.unwrap();
    assert_eq!(read_to_exit(&mut output).await.exit.exit_code, 137);
    assert_eq!(count(&shop, "perl").await, 0);
    assert_eq!(shop.state().await, State::Running);
}

#[tokio::test]
async fn killing_every_process_of_the_user_spares_the_sandbox() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;

    let (_, mut output) = start(&shop, "echo ready; sleep 600").await;
    shop.run("kill -9 -1").await;
    assert_eq!(read_to_exit(&mut output).await.exit.exit_code, 137);

    let commands: Vec<_> = (0..50).map(|number| format!("echo {number}")).collect();
    let answers = join_all(commands.iter().map(|command| shop.run(command))).await;
    assert!(answers.iter().map(|answer| answer.trim().parse::<i32>().unwrap()).eq(0..50));
}

#[tokio::test]
async fn turning_off_interrupts_commands_and_lets_them_clean_up() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let tidy =
        |signal| format!("trap 'touch {signal}; exit' {signal}; echo ready; sleep 600 & wait");
    let (_, mut plain) = start(&shop, "echo ready; sleep 600").await;
    let (_, _detached) = start(&shop, &format!("setsid --wait sh -c \"{}\"", tidy("TERM"))).await;
    let command = Some(format!("trap '' TERM; {}", tidy("HUP")));
    let terminal = shop.api.create_terminal(&NewTerminal { command, ..Default::default() }).await;
    let mut terminal = shop.api.attach_terminal(terminal.unwrap().id, 0).await.unwrap();
    read_until(&mut terminal.output, "ready").await;

    shop.api.stop().await.unwrap();
    assert_eq!(refusal(plain.next().await.unwrap()), Code::Interrupted);
    assert_eq!(shop.run("ls").await, "HUP\nTERM\n");
}
