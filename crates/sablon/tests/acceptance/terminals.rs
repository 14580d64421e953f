//! Terminals: real ptys that run on while nobody is attached.

use sablon_client::Attachment;
use sablon_protocol::{
    Code, Id,
    api::{Control, NewTerminal, State, TerminalSize},
};
use sablon_testbed::{Project, Sablon, eventually, on_gvisor};

use crate::commands::{count, env, read_to_exit, read_until, refusal};

async fn open(project: &Project, new: NewTerminal) -> (Id, Attachment) {
    let id = project.api.create_terminal(&new).await.unwrap().id;
    let attachment = project.api.attach_terminal(&id, 0).await.unwrap();
    (id, attachment)
}

fn running(command: &str) -> NewTerminal {
    NewTerminal { command: Some(command.into()), ..NewTerminal::default() }
}

/// `answer` must not be part of `line`, which the terminal echoes.
async fn ask(terminal: &mut Attachment, line: &str, answer: &str) {
    terminal.input.write(format!("{line}\r")).await.unwrap();
    read_until(&mut terminal.output, answer).await;
}

#[tokio::test]
async fn a_terminal_is_a_shell_with_a_size_and_job_control() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let new = NewTerminal {
        cwd: Some("/tmp".into()),
        env: env([("GREETING", "héllo")]),
        size: Some(TerminalSize { cols: 132, rows: 43 }),
        command: None,
    };
    let (_, mut terminal) = open(&shop, new).await;

    // gVisor cannot open /dev/tty.
    let to = if on_gvisor() { "" } else { "> /dev/tty" };
    let facts = format!("echo $TERM $PWD $GREETING $(stat -c %U $(tty)) $(stty size) {to}");
    ask(&mut terminal, &facts, "xterm-256color /tmp héllo user 43 132\r\n").await;
    let told = r#"sh -c 'trap "echo told-$((1 + 1)); exit" WINCH; echo set-$((1 + 1)); while sleep 0.1; do :; done'"#;
    ask(&mut terminal, told, "set-2").await;
    terminal.input.control(Control::Resize(TerminalSize { cols: 100, rows: 30 })).await.unwrap();
    read_until(&mut terminal.output, "told-2").await;
    ask(&mut terminal, "stty size", "30 100\r\n").await;
    // sudo takes whatever is typed until it has exited.
    ask(&mut terminal, "echo is-$(sudo whoami)", "is-root\r\n").await;

    terminal.input.write("sleep 600\r").await.unwrap();
    eventually("the sleep runs", async || count(&shop, "sleep").await == 1).await;
    terminal.input.write("\x03").await.unwrap();
    eventually("Ctrl-C has ended it", async || count(&shop, "sleep").await == 0).await;

    terminal.input.write("exit 7\r").await.unwrap();
    assert_eq!(read_to_exit(&mut terminal.output).await.exit.exit_code, 7);
    assert_eq!(shop.api.terminals().await.unwrap(), []);
}

#[tokio::test]
async fn a_terminal_outlives_its_readers_a_pause_and_the_server() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let (id, mut first) = open(&shop, NewTerminal::default()).await;
    ask(&mut first, "kept=$((6 * 7)); echo set-$kept", "set-42").await;
    drop(first);
    shop.api.pause().await.unwrap();
    sablon.serve_again().await;

    let mut second = shop.api.attach_terminal(&id, 0).await.unwrap();
    let mut third = shop.api.attach_terminal(&id, 0).await.unwrap();
    assert_eq!(shop.state().await, State::Paused, "attaching wakes nothing, and typing does");
    ask(&mut second, "echo still-$kept", "still-42").await;
    assert!(read_until(&mut third.output, "still-42").await.contains("set-42"));

    let listed = shop.api.terminals().await.unwrap();
    assert_eq!((listed.len(), &listed[0].id, &listed[0].command), (1, &id, &None));
    assert_eq!(shop.api.commands().await.unwrap(), []);
}

#[tokio::test]
async fn a_terminal_is_read_from_an_offset_even_after_it_ends() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let (id, mut terminal) = open(&shop, running("printf 0123456789; exit 3")).await;
    assert_eq!(read_to_exit(&mut terminal.output).await.stdout, b"0123456789");

    let rest = read_to_exit(&mut shop.api.attach_terminal(&id, 6).await.unwrap().output).await;
    assert_eq!((&*rest.stdout, rest.skipped, rest.exit.exit_code), (&b"6789"[..], None, 3));

    assert_eq!(refusal(shop.api.attach_terminal(&id, 11).await), Code::InvalidRequest);
    assert_eq!(refusal(shop.api.attach_terminal(Id::random(), 0).await), Code::NotFound);
    let lost = NewTerminal { cwd: Some("missing".into()), ..NewTerminal::default() };
    assert_eq!(refusal(shop.api.create_terminal(&lost).await), Code::NotFound);
}

#[tokio::test]
async fn a_stalled_reader_does_not_stall_the_terminal_and_is_told_of_the_cut() {
    const FLOOD: u64 = 32 << 20;
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let flood = format!("read -rs; stty raw; head -c {FLOOD} /dev/zero; printf end");
    let (_, mut stalled) = open(&shop, running(&format!("stty -echo; printf go; {flood}"))).await;
    read_until(&mut stalled.output, "go").await;
    stalled.input.write("\r").await.unwrap();
    eventually("it has ended", async || shop.api.terminals().await.unwrap().is_empty()).await;

    let all = read_to_exit(&mut stalled.output).await;
    let (offset, before) = all.skipped.expect("the cut is declared");
    assert_eq!(offset + (all.stdout.len() - before) as u64, 2 + FLOOD + 3);
    assert!(all.stdout.ends_with(b"\0end"));
}

#[tokio::test]
async fn closing_a_terminal_kills_its_jobs_even_with_input_unread() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let (id, mut terminal) = open(&shop, NewTerminal::default()).await;
    terminal
        .input
        .write("nohup sleep 600 & setsid sleep 600; stty raw -echo; sleep 600\r")
        .await
        .unwrap();
    eventually("all three run", async || count(&shop, "sleep").await == 3).await;
    terminal.input.write(vec![b'x'; 100_000]).await.unwrap();

    shop.api.close_terminal(&id).await.unwrap();
    assert_eq!(count(&shop, "sleep").await, 0);
    assert_eq!(read_to_exit(&mut terminal.output).await.exit.exit_code, 137);
    assert_eq!(shop.api.terminals().await.unwrap(), []);
}

#[tokio::test]
async fn terminals_are_bounded_in_number() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let idle = running("cat");
    for _ in 0..32 {
        shop.api.create_terminal(&idle).await.unwrap();
    }
    assert_eq!(refusal(shop.api.create_terminal(&idle).await), Code::Exhausted);

    shop.api.close_terminal(&shop.api.terminals().await.unwrap()[0].id).await.unwrap();
    shop.api.create_terminal(&idle).await.unwrap();
}
