//! `exec`, `ps` and `kill`.

use sablon_testbed::eventually;
use serde_json::json;
use tokio::io::AsyncWriteExt;

use super::User;

#[tokio::test]
async fn exec_passes_words_bytes_and_the_exit_code() {
    let user = User::with_shop().await;
    let words = r#"sablon exec shop -- printf '[%s]' 'two words' '' '$HOME;' "it's" '*' --json"#;
    assert_eq!(user.ok(words).await, "[two words][][$HOME;][it's][*][--json]");
    assert_eq!(user.ok("sablon exec shop 'echo a b | wc -w'").await, "2\n");
    assert_eq!(user.ok("sablon exec shop --cwd /data -e A=1 -- 'echo $PWD $A'").await, "/data 1\n");

    let split = user.types("sablon exec shop -- 'echo out; echo err >&2; exit 7'").await;
    assert_eq!((split.code, &*split.stdout, &*split.stderr), (7, "out\n", "err\n"));
    user.ok("head -c 20M /dev/urandom > noise; sablon exec shop -- cat < noise | cmp - noise")
        .await;

    let late = user.types("sablon exec shop --timeout 200ms -- sleep 600").await;
    assert!(late.code == 124 && late.stderr.contains("timed out"), "{late:?}");
    user.fails("sablon exec shop --cwd nowhere -- true", "nowhere").await;
    user.fails("sablon exec nobody -- true", "nobody").await;
}

#[tokio::test]
async fn exec_streams_and_ends_with_its_command() {
    let user = User::with_shop().await;
    let mut talk =
        user.starts("sablon exec shop -- 'echo who; read name; echo hello $name; exit 3'");
    talk.prints("who").await;
    talk.child.stdin.as_mut().unwrap().write_all(b"you\n").await.unwrap();
    talk.prints("hello you").await;
    assert_eq!(talk.exits().await, Some(3));

    let endless = user.ok("sablon exec shop -- head -n 1 < <(yes)").await;
    assert_eq!(endless, "y\n");
    let closed = user.types("sablon exec shop -- yes | head -n 1").await;
    assert_eq!((closed.code, &*closed.stdout, &*closed.stderr), (141, "y\n", ""));
    nothing_runs(&user, "yes").await;
}

#[tokio::test]
async fn ctrl_c_ends_the_command_and_its_children() {
    let user = User::with_shop().await;
    // The second is sent more input than it will ever read.
    for input in ["", "< /dev/zero"] {
        let line = "sablon exec shop -- 'setsid sleep 600 & sleep 0.5; echo begun; sleep 600'";
        let mut terminal = user.at_terminal(&format!("{line} {input}"));
        terminal.shows("begun").await;
        terminal.press("\x03");
        assert_eq!(terminal.exits().await, None, "it ends by the signal, so that a loop stops too");
        nothing_runs(&user, "sleep").await;
    }
}

#[tokio::test]
async fn exec_runs_as_a_background_job() {
    let user = User::with_shop().await;
    let mut terminal = user.at_terminal("set -m; sablon exec shop -- 'cat; echo done' & wait $!");
    terminal.shows("done\r\n").await;
    assert_eq!(terminal.exits().await, Some(0));
}

#[tokio::test]
async fn ps_lists_a_command_and_kill_ends_it() {
    let user = User::with_shop().await;
    let mut command = user.starts("sablon exec shop -- 'echo begun; sleep 600'");
    command.prints("begun").await;
    assert!(user.ok("sablon ps shop").await.contains("command  echo begun; sleep 600"));

    let kill = format!("sablon kill shop {}", user.json("sablon ps shop --json").await[0]["id"]);
    user.ok(&kill).await;
    assert!(command.exits().await.unwrap() > 128);
    assert_eq!(user.json("sablon ps shop --json").await, json!([]));
    user.fails("sablon kill shop 000000000000", "000000000000").await;
}

#[tokio::test]
async fn running_out_of_memory_is_said() {
    let user = User::new().await;
    user.ok("sablon new small --memory 256M").await;
    let hog = user.types("sablon exec small -- tail /dev/zero").await;
    assert!(hog.code != 0 && hog.stderr.contains("memory"), "{hog:?}");
    let status = async || user.ok("sablon status small").await;
    eventually("it has failed", async || status().await.contains("failed (out_of_memory)")).await;
    user.fails("sablon open small", "sablon start small").await;
    user.fails("sablon preview small 3000", "memory").await;
}

async fn nothing_runs(user: &User, program: &str) {
    let find = format!("sablon exec shop -- 'grep -sx {program} /proc/*/comm || true'");
    eventually(&format!("no {program} runs"), async || user.ok(&find).await.is_empty()).await;
}
