//! The HTTP API's general promises: who gets in, how errors read, and what is remembered.

mod events;
mod records;
mod refusals;
mod settings;

use reqwest::RequestBuilder;
use sablon_protocol::api::NewProject;
use serde_json::Value;

/// The answer must be an RFC 9457 problem with this status and code. Gives its detail.
async fn refused(request: RequestBuilder, status: u16, code: &str) -> String {
    let (client, request) = request.build_split();
    let request = request.unwrap();
    let asked = format!("{} {}", request.method(), request.url());
    let response = client.execute(request).await.unwrap();
    let (sent_status, headers) = (response.status().as_u16(), response.headers().clone());
    let body = response.text().await.unwrap();
    let context = format!("{asked} gave {sent_status} {body:.300}");

    let problem: Value = serde_json::from_str(&body).expect(&context);
    assert_eq!(headers["content-type"], "application/problem+json", "{context}");
    assert!(sent_status == status && problem["status"] == status, "{context}");
    assert!(problem["code"] == code && problem["title"].is_string(), "{context}");
    problem["detail"].as_str().expect(&context).to_owned()
}

fn named(name: &str) -> NewProject {
    NewProject { name: name.into(), ..NewProject::default() }
}
