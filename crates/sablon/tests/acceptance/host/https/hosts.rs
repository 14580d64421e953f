//! Which host names and which origins the API, the Studio and MCP answer.

use sablon_testbed::{Method, Sablon};

const PARTNER: &str = "https://partner.test";

#[tokio::test]
async fn only_known_hosts_and_origins_are_answered() {
    let sablon =
        Sablon::with(&[("SABLON_ALLOWED_HOSTS", "Build_Box"), ("SABLON_ALLOWED_ORIGINS", PARTNER)])
            .await;
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    let request = |method, path: &str| http.request(method, format!("{}{path}", sablon.url));
    let status = async |request: reqwest::RequestBuilder| request.send().await.unwrap().status();

    for path in ["/", "/api/v1/projects", "/mcp", "/v2/sandboxes"] {
        for (host, is_known) in [
            ("sablon.localhost:7420", true),
            ("localhost:7420", true),
            ("192.0.2.1", true),
            ("[::1]:7420", true),
            ("build_box:7420", true),
            ("rebound.test:7420", false),
            ("127.0.0.1.rebound.test", false),
            ("sablon.localhost.rebound.test", false),
            ("notsablon.localhost", false),
        ] {
            let asked = request(Method::GET, path).bearer_auth(&sablon.token).header("host", host);
            let said = asked.send().await.unwrap().text().await.unwrap();
            assert_eq!(said.contains("does not answer to the name"), !is_known, "{host}{path}");
        }
    }

    for path in ["/api/v1/projects", "/mcp"] {
        let preflight = |origin| {
            (request(Method::OPTIONS, path).header("origin", origin))
                .header("access-control-request-method", "POST")
                .header("access-control-request-headers", "authorization")
        };
        let allowed = preflight(PARTNER).send().await.unwrap();
        assert_eq!(allowed.headers()["access-control-allow-origin"], PARTNER);
        assert_eq!(allowed.headers()["access-control-allow-headers"], "authorization");
        assert!(!allowed.headers().contains_key("access-control-allow-credentials"));
        for other in ["http://partner.test", "https://partner.test.a.test", "null"] {
            assert_eq!(status(preflight(other)).await, 403, "{other}");
        }
    }
    assert_eq!(status(request(Method::POST, "/sign-out").header("origin", PARTNER)).await, 403);
    let program = sablon.request(Method::GET, "/projects").header("origin", "app://editor");
    assert_eq!(status(program).await, 200);
}
