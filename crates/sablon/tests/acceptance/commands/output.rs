//! A command's output: exact bytes, bounded memory, and every cut declared.

use std::fmt::Write;

use sablon_protocol::api::{Control, Exec};
use sablon_testbed::{Project, Sablon, eventually};

use super::{line, read_to_exit, read_until};

async fn guest_memory_kib(project: &Project) -> u64 {
    // gVisor gives only the whole, with the program's own 7 MB.
    let read = "awk '/VmRSS|RssAnon/ { kib = $2 } END { print kib }' /proc/1/status";
    project.run(read).await.trim().parse().unwrap()
}

#[tokio::test]
async fn endless_output_is_cut_and_says_so() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.api.start().await.unwrap();

    let flood = "head -c 5M /dev/zero | tr '\\0' x";
    let result = shop.exec(&format!("{flood}; echo after >&2")).await;
    assert!(result.truncated && result.stdout == "x".repeat(4 << 20));
    assert_eq!((&*result.stderr, result.exit.exit_code), ("after\n", 0));

    let endless = Exec { timeout_s: Some(1.0), ..line("tr '\\0' x < /dev/zero") };
    let result = shop.api.exec(&endless).await.unwrap();
    assert!(result.exit.timed_out && result.stdout.len() <= 4 << 20);
    assert!(guest_memory_kib(&shop).await < 16 << 10);
    assert!(!shop.exec("seq 100000").await.truncated);
}

#[tokio::test]
async fn a_slow_reader_holds_the_command_back_and_misses_nothing() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;

    let mut talk = shop.api.exec_attached(&line("exec seq 6000000")).await.unwrap();
    let mut written = String::new();
    eventually("the writer is held back", async || {
        let now = shop.exec("sleep 0.2; grep wchar /proc/$(pgrep -x seq)/io").await.stdout;
        now.starts_with("wchar") && std::mem::replace(&mut written, now) == written
    })
    .await;
    assert!(guest_memory_kib(&shop).await < 16 << 10);

    let all = read_to_exit(&mut talk.output).await;
    let mut expected = String::new();
    (1..=6_000_000).for_each(|number| writeln!(expected, "{number}").unwrap());
    assert!(all.skipped.is_none() && all.stdout == expected.as_bytes());
}

#[tokio::test]
async fn a_reader_that_has_stalled_does_not_delay_the_timeout() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;

    let endless = Exec { timeout_s: Some(2.0), ..line("yes") };
    let mut talk = shop.api.exec_attached(&endless).await.unwrap();
    read_until(&mut talk.output, "y").await;
    eventually("it has ended", async || shop.api.commands().await.unwrap().is_empty()).await;
    assert!(read_to_exit(&mut talk.output).await.exit.timed_out);
}

#[tokio::test]
async fn bytes_stay_exact_on_a_socket_and_become_valid_text_elsewhere() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;

    // The pauses split an é on each stream between reads, with the other stream in between.
    let odd = line(
        r"printf 'a\xff\0\xc3'; sleep 0.1; printf '\xc3' >&2; sleep 0.1
          printf '\xa9\xe2'; sleep 0.1; printf '\xa9' >&2",
    );
    let text = "a\u{fffd}\0é\u{fffd}";

    let whole = shop.api.exec(&odd).await.unwrap();
    assert_eq!((&*whole.stdout, &*whole.stderr), (text, "é"));
    let events = read_to_exit(&mut shop.api.exec_events(&odd).await.unwrap()).await;
    assert_eq!((&*events.stdout, &*events.stderr), (text.as_bytes(), "é".as_bytes()));
    let mut talk = shop.api.exec_attached(&odd).await.unwrap();
    let bytes = read_to_exit(&mut talk.output).await;
    assert_eq!((&*bytes.stdout, &*bytes.stderr), (&b"a\xff\0\xc3\xa9\xe2"[..], "é".as_bytes()));

    let every_byte: Vec<u8> = (0..=255).collect();
    let mut talk = shop.api.exec_attached(&line("cat")).await.unwrap();
    talk.input.write(every_byte.clone()).await.unwrap();
    talk.input.control(Control::CloseStdin).await.unwrap();
    assert_eq!(read_to_exit(&mut talk.output).await.stdout, every_byte);
}

#[tokio::test]
async fn what_is_written_just_before_the_exit_is_never_lost() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;

    for _ in 0..100 {
        let result = shop.exec("printf %60000s; printf last >&2").await;
        assert_eq!((result.stdout.len(), &*result.stderr), (60_000, "last"));
    }
    let fill_a_large_pipe = "import fcntl, os
fcntl.fcntl(1, fcntl.F_SETPIPE_SZ, 1 << 20); os.write(1, bytes(3 << 20)); os._exit(0)";
    assert_eq!(shop.run(&format!("python3 -c '{fill_a_large_pipe}'")).await.len(), 3 << 20);
}
