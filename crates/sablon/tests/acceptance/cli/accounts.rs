//! Teams, tokens, webhooks and the audit log.

use super::User;

#[tokio::test]
async fn an_operator_sets_a_team_up_and_sees_what_it_does() {
    let user = User::new().await;
    user.ok("sablon admin add-team design --running 2 --disk 20G --monthly-hours 100").await;
    let team = user.ok("sablon admin set-team design --running none --name Design").await;
    assert!(
        team.contains("0 of 20480") && team.contains("0.0 of 100") && !team.contains("of 2 "),
        "{team}"
    );
    let link = user.ok("sablon team invite a@example.com --role owner --team design").await;
    assert!(link.starts_with("http://sablon.localhost:7420/join#"), "{link}");
    assert!(user.ok("SABLON_TEAM=design sablon team invitations").await.contains("a@example.com"));

    user.ok("sablon token add ci --team design --expires-in 1h > token").await;
    let as_ci = |line| format!("SABLON_TOKEN=$(cat token) sablon {line}");
    user.ok(&as_ci("new shop")).await;
    assert_eq!(user.json(&as_ci("account --json")).await["team"]["role"], "editor");
    user.fails(&as_ci("admin"), "takes the role operator").await;
    user.fails(&as_ci("list --team admin"), "no team").await;
    user.fails("sablon status shop", "no project").await;
    assert!(user.ok("sablon admin projects").await.contains("Design  shop"));
    assert!(user.ok("sablon admin").await.contains("1 not_started"));
    assert!(user.ok("sablon audit --team design").await.contains("create_project"));

    assert!(
        user.ok("sablon webhook add http://127.0.0.1:1/ --only usage").await.starts_with("whsec_")
    );
    assert!(user.ok("sablon webhook list").await.contains("usage"));
    user.ok("printf 'a long password\\r\\n' | sablon account --email me@example.com --password")
        .await;
    let sign_in = r#"{"email": "me@example.com", "password": "a long password"}"#;
    user.ok(&format!("curl -fsS {}/api/v1/sign-in/password -d '{sign_in}'", user.sablon.url)).await;
}
