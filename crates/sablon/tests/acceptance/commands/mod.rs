//! Commands: where and as whom they run, what they take, and how they end.

mod output;
mod trees;

use futures::StreamExt;
use sablon_client::{Output, Stream};
use sablon_protocol::{
    Code, Env,
    api::{Control, Exec, Exit, NewProject},
};
use sablon_testbed::{PATIENCE, Project, Sablon};
use tokio::time::timeout;

pub(crate) fn line(command: &str) -> Exec {
    Exec { command: command.into(), ..Exec::default() }
}

pub(crate) fn env<const N: usize>(pairs: [(&str, &str); N]) -> Env {
    pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect()
}

pub(crate) fn refusal<T>(outcome: sablon_client::Result<T>) -> Code {
    let Err(error) = outcome else { panic!("it was not refused") };
    error.code().unwrap_or_else(|| panic!("{error:?} is not the server's answer"))
}

pub(crate) async fn next<T>(stream: &mut Stream<T>) -> T {
    timeout(PATIENCE, stream.next())
        .await
        .expect("more comes")
        .expect("the stream goes on")
        .unwrap()
}

/// Reads until stdout holds `wanted`, and returns all that it read.
pub(crate) async fn read_until(output: &mut Stream<Output>, wanted: &str) -> String {
    let mut seen = String::new();
    while !seen.contains(wanted) {
        match next(output).await {
            Output::Stdout(bytes) => seen += &String::from_utf8_lossy(&bytes),
            Output::Exit(exit) => panic!("{exit:?} came before {wanted:?}, after {seen:?}"),
            _ => {}
        }
    }
    seen
}

#[derive(Default)]
pub(crate) struct Transcript {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// Where the output went on after its last cut, and how much stdout had come by then.
    pub skipped: Option<(u64, usize)>,
    pub exit: Exit,
}

pub(crate) async fn read_to_exit(output: &mut Stream<Output>) -> Transcript {
    let mut all = Transcript::default();
    loop {
        match next(output).await {
            Output::Attached(_) => {}
            Output::Stdout(bytes) => all.stdout.extend(bytes),
            Output::Stderr(bytes) => all.stderr.extend(bytes),
            Output::Skipped { offset } => all.skipped = Some((offset, all.stdout.len())),
            Output::Exit(exit) => return Transcript { exit, ..all },
        }
    }
}

/// How many processes, zombies included, run the program of this name.
pub(crate) async fn count(project: &Project, program: &str) -> u32 {
    project.exec(&format!("pgrep -cx {program}")).await.stdout.trim().parse().unwrap()
}

#[tokio::test]
async fn a_command_runs_as_user_in_the_workspace() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;

    let surroundings = shop.run("echo $(id -un) $(id -u) $PWD $HOME $DATA_DIR $(umask)").await;
    assert_eq!(surroundings, "user 1000 /workspace /home/user /data 0022\n");
    assert_eq!(shop.run("sudo id -u").await, "0\n");
    // The fourth descriptor is that of `ls` itself.
    assert_eq!(shop.run("ls /proc/self/fd").await, "0\n1\n2\n3\n");
    assert_eq!(shop.run("yes | head -1; echo ${PIPESTATUS[0]}").await, "y\n141\n");

    let result = shop.exec("echo out > /dev/stdout; echo err > /dev/stderr; exit 3").await;
    assert_eq!((&*result.stdout, &*result.stderr, result.exit.exit_code), ("out\n", "err\n", 3));
    assert_eq!(shop.exec("-no-such-program").await.exit.exit_code, 127);
}

#[tokio::test]
async fn a_command_takes_a_folder_variables_and_a_line_of_any_length() {
    let sablon = Sablon::start().await;
    let project = NewProject { name: "shop".into(), ..NewProject::default() };
    let shop =
        sablon.project_with(NewProject { env: env([("A", "1"), ("B", "2")]), ..project }).await;
    shop.run("mkdir sub; touch file").await;

    for (cwd, expected) in [("sub", "/workspace/sub"), ("/tmp", "/tmp")] {
        let variables = env([("B", "it's $two")]);
        let exec = Exec { cwd: Some(cwd.into()), env: variables, ..line("echo $PWD $A $B") };
        assert_eq!(shop.api.exec(&exec).await.unwrap().stdout, format!("{expected} 1 it's $two\n"));
    }
    let heredoc = format!("wc -c <<'END'\n{}\nEND\nexit 5", "x".repeat(500_000));
    let result = shop.exec(&heredoc).await;
    assert_eq!((&*result.stdout, result.exit.exit_code), ("500001\n", 5));

    let marking = || line("touch /workspace/ran");
    let in_folder = |cwd: &str| Exec { cwd: Some(cwd.into()), ..marking() };
    for (exec, code) in [
        (in_folder("missing"), Code::NotFound),
        (in_folder("file"), Code::InvalidRequest),
        (in_folder("a\0b"), Code::InvalidRequest),
        (in_folder("/root"), Code::Forbidden),
        (Exec { env: env([("A=B", "")]), ..marking() }, Code::InvalidRequest),
        (Exec { env: env([("A", "\0")]), ..marking() }, Code::InvalidRequest),
        (Exec { env: env([("A", &"x".repeat(200_000))]), ..marking() }, Code::InvalidRequest),
        (Exec { timeout_s: Some(-1.0), ..marking() }, Code::InvalidRequest),
        (line("touch ran\0"), Code::InvalidRequest),
    ] {
        assert_eq!(refusal(shop.api.exec(&exec).await), code, "{:.200}", format!("{exec:?}"));
    }
    assert_eq!(shop.run("ls").await, "file\nsub\n");
}

#[tokio::test]
async fn input_arrives_whole_or_as_it_comes_and_need_not_be_read() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let text = "0123456789".repeat(100_000);
    let fed = async |command| {
        shop.api.exec(&Exec { stdin: Some(text.clone()), ..line(command) }).await.unwrap().stdout
    };

    assert_eq!(shop.run("cat").await, "");
    assert!(fed("cat").await == text);
    assert_eq!(fed("head -c 500000 /dev/zero").await.len(), 500_000);
    assert_eq!(fed("sleep 600 <&0 & echo unread").await, "unread\n");

    let mut talk = shop.api.exec_attached(&line("cat; echo end")).await.unwrap();
    talk.input.write("first\n").await.unwrap();
    assert_eq!(read_until(&mut talk.output, "\n").await, "first\n");
    talk.input.control(Control::CloseStdin).await.unwrap();
    assert_eq!(read_to_exit(&mut talk.output).await.stdout, b"end\n");
}

#[tokio::test]
async fn a_signal_reaches_the_command_and_a_bad_one_is_refused() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let waiting = line("trap 'echo caught; exit 9' INT; echo ready; while :; do sleep 0.1; done");

    let mut talk = shop.api.exec_attached(&waiting).await.unwrap();
    read_until(&mut talk.output, "ready\n").await;
    talk.input.control(Control::Signal { signal: 2 }).await.unwrap();
    let end = read_to_exit(&mut talk.output).await;
    assert_eq!((&*end.stdout, end.exit.exit_code), (&b"caught\n"[..], 9));

    let mut talk = shop.api.exec_attached(&waiting).await.unwrap();
    read_until(&mut talk.output, "ready\n").await;
    talk.input.control(Control::Signal { signal: -1 }).await.unwrap();
    assert_eq!(refusal(talk.output.next().await.unwrap()), Code::InvalidRequest);
}

#[tokio::test]
async fn only_the_kernel_says_that_memory_ran_out() {
    let sablon = Sablon::start().await;
    let small = NewProject { name: "shop".into(), memory_mb: Some(64), ..NewProject::default() };
    let shop = sablon.project_with(small).await;

    for command in ["exit 137", "kill -9 $$"] {
        assert_eq!(shop.exec(command).await.exit, Exit { exit_code: 137, ..Exit::default() });
    }
    let exit = shop.exec("head -c 500M /dev/zero | tail").await.exit;
    assert_eq!(exit, Exit { exit_code: 137, out_of_memory: true, timed_out: false });
    assert_eq!(shop.exec("exit 137").await.exit, Exit { exit_code: 137, ..Exit::default() });
}
