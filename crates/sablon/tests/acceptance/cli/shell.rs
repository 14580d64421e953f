//! `shell`, on a real terminal.

use serde_json::json;

use super::User;

const DETACH: &str = "\x1d";

#[tokio::test]
async fn a_shell_takes_keys_and_sizes_and_gives_its_exit_code() {
    let user = User::with_shop().await;
    user.fails("sablon shell shop", "needs a terminal").await;

    let mut terminal = user.at_terminal("sablon shell shop --cwd /data -e WHO=me");
    terminal.turns_raw().await;
    terminal.press("echo $WHO in $PWD at $(stty size)\r");
    terminal.shows("me in /data at 30 100").await;
    terminal.resize(40, 120);
    terminal.press("until [ \"$(stty size)\" = '40 120' ]; do sleep 0.1; done; echo re''sized\r");
    terminal.shows("resized").await;

    terminal.press("sh -c 'echo a\"\"sleep; exec sleep 600'\r");
    terminal.shows("asleep").await;
    terminal.press("\x03");
    terminal.shows("^C").await;
    terminal.press("exit 5\r");
    assert_eq!(terminal.exits().await, Some(5));
    assert!(!terminal.is_raw());
}

#[tokio::test]
async fn a_detached_shell_is_found_again() {
    let user = User::with_shop().await;
    let mut first = user.at_terminal("sablon shell shop");
    first.turns_raw().await;
    first.press("kept=$((6 * 7)); echo set to $kept\r");
    first.shows("set to 42").await;
    first.press(DETACH);
    first.shows("Return with `").await;
    let advice = first.shows("`").await;
    assert_eq!(first.exits().await, Some(0));
    assert!(!first.is_raw());

    let id = advice.rsplit(' ').next().unwrap();
    assert!(user.ok("sablon shell shop --list").await.contains(id));
    let mut second = user.at_terminal(&advice);
    second.shows("set to 42").await;
    second.press("echo still $kept\r");
    second.shows("still 42").await;

    user.ok(&format!("sablon kill shop {id}")).await;
    assert!(second.exits().await.unwrap() > 128);
    assert_eq!(user.json("sablon shell shop --list --json").await, json!([]));
}

#[tokio::test]
async fn the_terminal_is_restored_when_the_sandbox_goes() {
    let user = User::with_shop().await;
    let mut quick = user.at_terminal("sablon shell shop -- 'tty; exit 4'");
    quick.shows("/dev/pts/").await;
    assert_eq!(quick.exits().await, Some(4));

    let mut terminal = user.at_terminal("sablon shell shop");
    terminal.turns_raw().await;
    user.ok("sablon stop shop").await;
    assert_ne!(terminal.exits().await, Some(0));
    assert!(!terminal.is_raw());
}
