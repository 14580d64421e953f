//! An app's own domains.

use sablon_client::Error;
use sablon_protocol::{
    Code,
    api::{AppChanges, DomainState::*},
};
use sablon_testbed::Sablon;
use serde_json::json;

use super::{
    internet::{ADDRESSES, DELEGATION, Internet},
    printed, publish, with_preview,
};

async fn cli(sablon: &Sablon, args: &[&str]) -> String {
    printed(&mut sablon.cli(&[&["app", "shop"], args].concat())).await
}

async fn mcp(sablon: &Sablon, action: &str, domain: &str) -> String {
    let arguments = json!({ "project": "shop", "action": action, "domain": domain });
    let params = json!({ "name": "manage_app", "arguments": arguments });
    let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    let request = http.post(format!("{}/mcp", sablon.url)).bearer_auth(&sablon.token).json(&call);
    let answer = request.header("accept", "application/json, text/event-stream").send().await;
    answer.unwrap().error_for_status().unwrap().text().await.unwrap()
}

#[tokio::test]
async fn a_domain_belongs_to_the_app_that_its_dns_names() {
    let pointing = "tea A 198.51.100.1\n";
    let mut internet = Internet::with(&[ADDRESSES, DELEGATION, pointing]).await;
    let visitor = internet.start_authority(443, 86_400).await;
    let sablon = internet.serve().await;
    let (project, _) = with_preview(&sablon, "shop").await;
    let host = publish(&project).await.replace("https://", "");
    let (shop, rival) = (project.api.app("web"), sablon.project("rival").await.api.app("web"));
    let rival_host =
        rival.change(&AppChanges::default()).await.unwrap().url.replace("https://", "");

    // Neither asking first nor pointing at the server gives anyone the name.
    assert_eq!(rival.add_domain("tea.test").await.unwrap().state, Unverified);
    let advice = cli(&sablon, &["add-domain", "Tea.test"]).await;
    assert!(advice.contains(&host) && advice.contains("_sablon.tea.test"), "{advice}");
    assert!(visitor.try_get("https://tea.test", &[]).is_err());

    let (proof, alias) = (format!("_sablon.tea TXT {host}\n"), format!("www.tea CNAME {host}.\n"));
    internet.set_records(&[ADDRESSES, DELEGATION, pointing, &proof, &alias]).await;
    assert_eq!(cli(&sablon, &["add-domain", "tea.test"]).await, "https://tea.test is ready.\n");
    assert_eq!(shop.add_domain("www.tea.test").await.unwrap().state, Ready);
    assert_eq!(rival.add_domain("tea.test").await.unwrap().state, Unverified);
    sablon.serve_again().await;
    for name in ["tea.test", "www.tea.test"] {
        let answer = visitor.get(&format!("https://{name}"), &[]);
        assert_eq!(answer.json()["x-forwarded-host"], name);
        assert!(!answer.head.contains("strict-transport-security"));
        visitor.get(&format!("http://{name}/a"), &[]).has(&format!("location: https://{name}/a"));
    }
    // Every path is the app's, even those of our own doors.
    for path in ["/api/v1/projects", "/sandboxes", "/healthz"] {
        assert_eq!(visitor.get(&format!("https://tea.test{path}"), &[]).body, path);
    }

    cli(&sablon, &["remove-domain", "www.tea.test"]).await;
    visitor.get("https://www.tea.test", &[]).has("http/2 403");
    assert!(mcp(&sablon, "add_domain", "www.tea.test").await.contains("www.tea.test is ready"));
    let status = mcp(&sablon, "remove_domain", "www.tea.test").await;
    assert!(status.contains("https://tea.test is ready") && !status.contains("www"), "{status}");
    shop.add_domain("www.tea.test").await.unwrap();
    assert_eq!(internet.orders(), 4);

    // Its owner moves it, by changing the record.
    let moved = format!("_sablon.tea TXT {rival_host}\n");
    internet.set_records(&[ADDRESSES, pointing, &proof, &moved]).await;
    assert_eq!(rival.add_domain("tea.test").await.unwrap().state, Unverified);
    internet.set_records(&[ADDRESSES, pointing, &moved]).await;
    assert_eq!(rival.add_domain("tea.test").await.unwrap().state, Ready);
    assert_eq!(shop.domains().await.unwrap()[0].state, Unverified);
    visitor.get("https://tea.test", &[]).has("http/2 404");
    rival.remove("web").await.unwrap();
    visitor.get("https://tea.test", &[]).has("http/2 403");

    internet.set_records(&[ADDRESSES, &format!("_sablon.far TXT {host}\n")]).await;
    let far = shop.add_domain("far.test").await.unwrap();
    assert!(far.state == Uncertified && far.summary().contains("check failed"), "{far:?}");

    for number in 3..10 {
        shop.add_domain(&format!("a{number}.test")).await.unwrap();
    }
    for (refused, why) in
        [("a10.test", "at most 10"), (&rival_host, "under studio.test"), ("a b", "not a domain")]
    {
        let outcome = shop.add_domain(refused).await;
        let is_right = matches!(&outcome, Err(Error::Problem { code: Code::InvalidRequest, detail }) if detail.contains(why));
        assert!(is_right, "{refused}: {outcome:?}");
    }
    assert_eq!(cli(&sablon, &["domains"]).await.matches("unverified").count(), 8);
}
