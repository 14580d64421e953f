//! Webhooks, as their receiver sees them.

use std::{
    collections::BTreeMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
};

use axum::{
    Router,
    http::{HeaderMap, StatusCode},
    routing::post,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use sablon_protocol::api::{EventKind, NewWebhook, State, Webhook, WebhookEvent};
use sablon_testbed::{Sablon, eventually};
use tokio::net::TcpListener;

use super::Team;

#[derive(Default)]
struct Receiver {
    is_up: AtomicBool,
    refused: Mutex<Vec<String>>,
    accepted: Mutex<BTreeMap<String, (HeaderMap, String)>>,
}

impl Receiver {
    async fn listen() -> (Arc<Self>, String) {
        let (this, listener) =
            (Arc::<Self>::default(), TcpListener::bind("127.0.0.1:0").await.unwrap());
        let (url, receiver) = (format!("http://{}/", listener.local_addr().unwrap()), this.clone());
        let receive = async move |headers: HeaderMap, body: String| {
            let id = headers["webhook-id"].to_str().unwrap().to_owned();
            if !receiver.is_up.load(SeqCst) {
                receiver.refused.lock().unwrap().push(id);
                return StatusCode::SERVICE_UNAVAILABLE;
            }
            receiver.accepted.lock().unwrap().insert(id, (headers, body));
            StatusCode::NO_CONTENT
        };
        tokio::spawn(axum::serve(listener, Router::new().route("/", post(receive))).into_future());
        (this, url)
    }

    /// In order of sequence, each with its signature checked by OpenSSL.
    fn events(&self, webhook: &Webhook) -> Vec<WebhookEvent> {
        let key = webhook.secret.as_ref().unwrap().strip_prefix("whsec_").unwrap();
        let key = format!("hexkey:{}", hex::encode(BASE64_STANDARD.decode(key).unwrap()));
        let mut events = Vec::<WebhookEvent>::new();
        for (id, (headers, body)) in &*self.accepted.lock().unwrap() {
            let signed = tempfile::NamedTempFile::new().unwrap();
            let second = headers["webhook-timestamp"].to_str().unwrap();
            std::fs::write(&signed, format!("{id}.{second}.{body}")).unwrap();
            let mut openssl = std::process::Command::new("openssl");
            openssl.args(["dgst", "-sha256", "-binary", "-mac", "HMAC", "-macopt", &key]);
            let mac = openssl.arg(signed.path()).output().unwrap().stdout;
            assert_eq!(headers["webhook-signature"], format!("v1,{}", BASE64_STANDARD.encode(mac)));
            events.push(serde_json::from_str(body).unwrap());
        }
        events.sort_by_key(|event| event.data.sequence);
        events
    }
}

#[tokio::test]
async fn every_event_arrives_signed_through_an_outage_and_a_crash() {
    let sablon = Sablon::start().await;
    let ours = Team::new(&sablon, "ours").await;
    let ((receiver, url), (billing, billing_url)) =
        (Receiver::listen().await, Receiver::listen().await);
    billing.is_up.store(true, SeqCst);
    let webhook =
        ours.operator.add_webhook(&NewWebhook { url, ..Default::default() }).await.unwrap();
    let for_all =
        NewWebhook { url: billing_url, events: Some(vec![EventKind::Usage]), all_teams: true };
    let for_all = sablon.client.add_webhook(&for_all).await.unwrap();

    let (shop, other) = (ours.project("shop").await, sablon.project("other").await);
    for project in [&shop, &other] {
        project.run("true").await;
        project.api.pause().await.unwrap();
    }
    let timeline = Vec::from_iter(shop.timeline().await.iter().map(|it| it.sandbox.state));
    eventually("an event is refused", async || !receiver.refused.lock().unwrap().is_empty()).await;
    sablon.crash("server").await;
    receiver.is_up.store(true, SeqCst);
    eventually("every event is delivered", async || {
        let ours = ours.operator.deliveries(webhook.id.as_str()).await.unwrap();
        ours.iter().all(|it| it.next_attempt_at.is_none())
            && billing.accepted.lock().unwrap().len() == 2
    })
    .await;

    let events = receiver.events(&webhook);
    assert!(events.iter().all(|event| event.data.project == shop.id && event.data.name == "shop"));
    assert!(receiver.refused.lock().unwrap().iter().all(|id| events.iter().any(|it| it.id == *id)));
    let states =
        Vec::from_iter(events.iter().filter_map(|it| Some(it.data.sandbox.as_ref()?.state)));
    assert_eq!((timeline[0], &timeline[1..]), (State::NotStarted, &states[..]));
    let told: u64 = events.iter().filter_map(|it| Some(it.data.usage.as_ref()?.running_ms)).sum();
    let billed = ours.operator.usage(None, &Default::default()).await.unwrap().total.running_ms;
    assert_eq!(told, billed);
    assert!(billing.events(&for_all).iter().all(|event| event.kind == EventKind::Usage));
}
