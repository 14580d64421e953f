//! Each provider's format, its faults, and a conversation that moves between them.

use base64::prelude::{BASE64_STANDARD, Engine};
use sablon_protocol::{
    Code,
    api::{NewMessage, Tokens, TurnState},
};
use sablon_testbed::{
    Method,
    model::{PROVIDERS, Reply, calls, refuses, runs, says},
};
use serde_json::json;

use super::{Scene, message, outcomes};
use crate::commands::refusal;

#[tokio::test]
async fn each_provider_streams_calls_tools_and_is_metered_in_one_conversation() {
    let scene = Scene::new().await;
    scene.shop.api.write_file("agents.md", "\u{feff}Answer in Breton.\r\n").await.unwrap();
    for provider in PROVIDERS {
        scene.connect(scene.model.as_provided_by(provider)).await;
        let first = Reply { goes_on: true, ..says("Écrivons ") };
        let mut following = scene.begin("Write it", [first]).await;
        following.until(|turn| turn.steps.iter().any(|step| step.text == "Écrivons ")).await;

        let write = ("write_file".into(), json!({"path": "note", "content": provider}));
        let read = ("run_command".into(), json!({"command": "cat note"}));
        scene.model.will([Reply { calls: vec![write, read], ..says("cela.") }, says("Voilà.")]);
        let turn = following.end().await;
        assert_eq!(turn.status.state, TurnState::Done, "{provider}: {turn:#?}");
        assert_eq!([&turn.steps[0].text, &turn.steps[1].text], ["Écrivons cela.", "Voilà."]);
        assert_eq!(outcomes(&turn), ["Wrote note.", &format!("{provider}\n[Exit code 0]")]);
        assert_eq!(turn.status.tokens, Tokens { input: 200, cached: 80, output: 14 });
        assert_eq!(turn, scene.stored().await);

        let request = scene.model.last_request();
        for told in ["$DATA_DIR", "set_setup_command", "Answer in Breton.", r"anthropic\n[Exit"] {
            assert!(request.contains(told), "{provider} is not told {told}: {request}");
        }
        let signed = match provider {
            "anthropic" => r#""thinking":"Hmm.","signature":"signed-thought""#,
            "gemini" => r#"}},"thoughtSignature":"signed-thought""#,
            _ => "",
        };
        assert!(request.contains(signed), "{request}");
        assert_eq!(
            request.matches("cache_control").count(),
            if provider == "anthropic" { 2 } else { 0 }
        );
    }

    scene.shop.api.clear_conversation().await.unwrap();
    assert_eq!(scene.shop.api.turns(10).await.unwrap().items, []);
    scene.shop.api.remove("shop").await.unwrap();
    let usage = scene.sablon.client.usage(None, &Default::default()).await.unwrap();
    assert_eq!(usage.total.tokens, Tokens { input: 800, cached: 320, output: 56 });
}

#[tokio::test]
async fn a_rate_limit_or_a_dropped_stream_is_retried_and_no_tool_runs_twice() {
    let scene = Scene::new().await;
    for provider in PROVIDERS {
        scene.connect(scene.model.as_provided_by(provider)).await;
        let count = Reply { text: "Counting.".into(), ..runs(&format!("echo x >>{provider}")) };
        let dropped = Reply { is_dropped: true, ..count.clone() };
        let script =
            [refuses(429, "Slow down"), dropped, count, refuses(529, "Busy"), says("One.")];
        let turn = scene.done("Count", script).await;
        assert_eq!(Vec::from_iter(turn.steps.iter().map(|step| &step.text)), ["Counting.", "One."]);
        assert_eq!(scene.shop.run(&format!("cat {provider}")).await, "x\n");
    }
}

#[tokio::test]
async fn a_provider_that_keeps_refusing_fails_the_turn_in_its_own_words() {
    let scene = Scene::new().await;
    for script in [vec![refuses(400, "No such model")], vec![refuses(503, "No such luck"); 8]] {
        let failure = scene.turn("Hello", script).await.status.failure.unwrap();
        assert_eq!(failure.reason, Code::ModelFailed);
        assert!(failure.message.contains(": No such "), "{failure:?}");
    }
    scene.done("Hello again", [says("Hello.")]).await;
}

#[tokio::test]
async fn a_malformed_call_goes_back_to_the_model_as_an_error() {
    let scene = Scene::new().await;
    for provider in PROVIDERS {
        scene.connect(scene.model.as_provided_by(provider)).await;
        let script = [
            calls("write_file", r#"{"path": "a", "content": "cut"#.into()),
            calls("write_file", json!({"path": 7})),
            calls("no such tool!", json!({})),
            says(""),
        ];
        let turn = scene.done("Try", script).await;
        let request = scene.model.last_request();
        let causes = ["not one whole JSON object", "path: invalid type", "no tool named"];
        for (outcome, cause) in outcomes(&turn).into_iter().zip(causes) {
            assert!(outcome.contains(cause) && request.contains(cause), "{provider}: {outcome}");
        }
    }
    assert_eq!(scene.shop.run("ls -A").await, "");
}

#[tokio::test]
async fn an_image_reaches_each_provider_and_is_kept_and_anything_else_is_refused() {
    let scene = Scene::new().await;
    let png = [b"\x89PNG\r\n\x1a\n".as_slice(), &vec![7; 3 << 20]].concat();
    let with = |images| NewMessage { images, ..message("Like this") };
    let image = BASE64_STANDARD.encode(&png);
    for provider in PROVIDERS {
        scene.connect(scene.model.as_provided_by(provider)).await;
        scene.model.will([says("Nice.")]);
        scene.shop.api.send(&with(vec![image.clone()])).await.unwrap();
        assert!(scene.model.last_request().contains(&image[..1000]), "{provider}");
    }
    let kept = scene.shop.api.request(Method::GET, "/messages/2/images/0").send().await.unwrap();
    assert_eq!(kept.headers()["content-type"], "image/png");
    assert!(kept.bytes().await.unwrap() == png);

    let page = BASE64_STANDARD.encode("<svg onload=alert(1)>");
    for (bad, code) in [
        (with(vec![page]), Code::InvalidRequest),
        (with(vec![image.repeat(2)]), Code::TooLarge),
        (with(vec![image[..12].into(); 5]), Code::TooLarge),
        (message(" \n"), Code::InvalidRequest),
        (message(&"a".repeat(200_001)), Code::TooLarge),
    ] {
        assert_eq!(refusal(scene.shop.api.send(&bad).await), code);
    }
    assert_eq!(scene.stored().await.status.number, 4);
}
