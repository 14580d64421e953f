//! `sablon chat` and `sablon model`.

use sablon_testbed::model::{KEY, Reply, ScriptedModel, calls, refuses, runs, says};
use serde_json::json;

use super::User;

async fn connected(user: &User) -> ScriptedModel {
    let model = ScriptedModel::start().await;
    model.will([says("ready")]);
    let set = format!("echo {KEY} | sablon model set ollama/scripted --at {} --key", model.url);
    assert!(user.ok(&set).await.contains("ollama/scripted"));
    model
}

#[tokio::test]
async fn a_project_is_made_from_a_prompt_and_its_turn_is_undone() {
    let user = User::with_shop().await;
    user.fails("sablon chat shop Hello", "sablon model set").await;
    let model = connected(&user).await;

    model.will([Reply { text: "On it.".into(), ..runs("touch made") }, says("Made\x1b[2J\nit.")]);
    let outcome = user.types("sablon chat blog --new=static 'A blog'").await;
    assert_eq!((outcome.code, &*outcome.stdout), (0, "On it.\nMade\\u{1b}[2J\nit.\n"));
    assert_eq!(outcome.stderr, "· run_command touch made\n");
    assert!(user.ok("sablon chat blog --history").await.contains("> A blog\nOn it."));
    user.ok("sablon chat blog --undo; sablon exec blog -- test ! -e made").await;

    model.will([refuses(400, "No credit")]);
    user.fails("echo More | sablon chat blog", "No credit").await;
    model.will([says("Yes.")]);
    assert_eq!(user.json("sablon chat blog Again --json").await["number"], 3);
}

#[tokio::test]
async fn in_a_terminal_a_secret_is_typed_unseen_and_ctrl_c_stops_the_turn() {
    let user = User::with_shop().await;
    let model = connected(&user).await;
    let ask = calls("ask_for_secret", json!({"name": "API_KEY", "purpose": "For the weather."}));
    model.will([ask, Reply { goes_on: true, ..says("Thank you. ") }]);

    let mut terminal = user.at_terminal("exec sablon chat shop");
    terminal.shows(">").await;
    terminal.press("Add the weather\n");
    terminal.shows("API_KEY (Enter to skip): ").await;
    terminal.stops_echoing().await;
    terminal.press("sunny-4711\n");
    assert!(!terminal.shows("Thank you.").await.contains("sunny"));
    terminal.press("\x03");
    terminal.shows("Stopped.").await;
    terminal.shows(">").await;
    terminal.press("\x04");
    assert_eq!(terminal.exits().await, Some(0));
    assert_eq!(user.ok("sablon exec shop -- printenv API_KEY").await, "sunny-4711\n");
}
