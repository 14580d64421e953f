//! Background commands, lifetimes, outbound rules, templates and tokens.

use super::User;

#[tokio::test]
async fn a_detached_command_is_fed_signalled_and_read_after_its_end() {
    let user = User::with_shop().await;
    let start = async |line: &str| user.ok(&format!("sablon exec -d shop -- '{line}'")).await;
    let (quick, cat) = (start("echo early").await, start("cat").await);
    assert_eq!(user.ok(&format!("echo fed | sablon attach shop {cat}")).await, "fed\n");
    assert_eq!(user.ok(&format!("sablon attach shop {quick}")).await, "early\n");

    let trap = start("trap \"echo caught; exit 7\" USR1; touch ready; sleep 600 & wait").await;
    user.ok("sablon exec shop -- 'until test -e ready; do sleep 0.01; done'").await;
    user.fails(&format!("sablon kill --signal 99 shop {trap}"), "99 is not a signal").await;
    user.ok(&format!("sablon kill --signal 10 shop {trap}")).await;
    let ended = user.types(&format!("sablon attach shop {trap}")).await;
    assert_eq!((ended.code, &*ended.stdout), (7, "caught\n"));
}

#[tokio::test]
async fn policies_templates_and_tokens_are_set_and_shown() {
    let user = User::new().await;
    user.ok("sablon new shop --lifetime 2h:stop --outbound pypi.org,192.0.2.0/24").await;
    let status = user.ok("sablon status shop").await;
    assert!(
        status.contains("only pypi.org, 192.0.2.0/24") && status.contains("stop in"),
        "{status}"
    );
    let changed = user.json("sablon set shop --lifetime '' --outbound closed --json").await;
    assert!(changed["lifetime"].is_null() && changed["outbound"]["deny"][0] == "0.0.0.0/0");

    user.ok("sablon exec shop -- 'echo kept > note' && sablon template add base --project shop")
        .await;
    user.ok("sablon new a --template base && sablon new b --fork a").await;
    assert_eq!(user.ok("sablon exec b -- cat note").await, "kept\n");
    assert!(user.ok("sablon template list").await.contains("base"));
    user.ok("sablon template remove base").await;
    user.fails("sablon new c --template base", "no template").await;

    assert!(user.ok("sablon token add agent --kind e2b").await.starts_with("e2b_"));
    user.ok("sablon token revoke $(sablon token list | awk '/agent/ { print $1 }')").await;
    assert!(!user.ok("sablon token list").await.contains("agent"));
}
