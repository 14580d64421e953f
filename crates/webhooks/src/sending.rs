//! Sends the events that are due. Each webhook has a task of its own, so a slow one delays no other.

use std::{collections::HashMap, error::Error, iter, sync::Arc, time::Duration};

use futures::future::join_all;
use jiff::Timestamp;
use reqwest::{Client, header::CONTENT_TYPE, redirect::Policy};
use sablon_protocol::{Id, OrInternal, Result, api::Delivery};
use sablon_store::DueDelivery;
use tokio::{task::JoinHandle, time::sleep};

use crate::Webhooks;

const POLL: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(10);
/// With the delays of [`next_delay`], they last three days.
const MAX_ATTEMPTS: u32 = 25;
const KEPT_FOR: Duration = Duration::from_hours(7 * 24);

pub(crate) struct Courier {
    webhooks: Webhooks,
    webhook: Id,
}

impl Courier {
    pub(crate) async fn deliver_for(webhooks: Webhooks) {
        let mut at_work = HashMap::<Id, JoinHandle<Result<()>>>::new();
        loop {
            sleep(POLL).await;
            at_work.retain(|_, task| !task.is_finished());
            // A failure is logged, and what is due stays so.
            for webhook in webhooks.store.webhooks_with_deliveries_due().await.unwrap_or_default() {
                let courier = Self { webhooks: webhooks.clone(), webhook: webhook.clone() };
                at_work.entry(webhook).or_insert_with(|| tokio::spawn(courier.deliver()));
            }
        }
    }

    async fn deliver(self) -> Result<()> {
        let (store, mut known_client) = (&self.webhooks.store, None);
        loop {
            let due = store.deliveries_due(&self.webhook).await?;
            let Some(first) = due.first() else { return Ok(()) };
            let client = match &known_client {
                Some(client) => client,
                None => known_client.insert(self.client(first.is_trusted)?),
            };
            let attempts = join_all(due.into_iter().map(|due| self.attempt(client, due))).await;
            store.record_attempts(&self.webhook, &attempts, sablon_store::now() - KEPT_FOR).await?;
        }
    }

    fn client(&self, is_trusted: bool) -> Result<Client> {
        let client =
            Client::builder().user_agent("sablon").redirect(Policy::none()).timeout(PATIENCE);
        // A proxy would resolve the name itself.
        let guarded = |it: reqwest::ClientBuilder| {
            it.no_proxy().dns_resolver(Arc::new(self.webhooks.egress.clone()))
        };
        if is_trusted { client } else { guarded(client) }.build().or_internal("making a client")
    }

    async fn attempt(&self, client: &Client, due: DueDelivery) -> Delivery {
        let error = self.post(client, &due).await.err();
        let attempts = due.delivery.attempts + 1;
        let goes_on = error.is_some() && attempts < MAX_ATTEMPTS;
        let next_attempt_at = goes_on.then(|| sablon_store::now() + next_delay(attempts));
        Delivery { attempts, next_attempt_at, error, ..due.delivery }
    }

    async fn post(&self, client: &Client, due: &DueDelivery) -> Result<(), String> {
        let url = crate::address(&due.url).map_err(|error| error.message)?;
        if !due.is_trusted {
            self.webhooks.require_open(&url).await.map_err(|error| error.message)?;
        }
        let (event, second) = (&due.delivery.event_id, Timestamp::now().as_second());
        let request = (client.post(url).header(CONTENT_TYPE, "application/json"))
            .header("webhook-id", event)
            .header("webhook-timestamp", second)
            .header(
                "webhook-signature",
                self.webhooks.signer.sign(&self.webhook, event, second, &due.body),
            )
            .body(due.body.clone());
        match request.send().await {
            Ok(answer) if answer.status().is_success() => Ok(()),
            Ok(answer) => Err(format!("It answered {}.", answer.status())),
            Err(error) => {
                let cause = iter::successors(Some(&error as &dyn Error), |&it| it.source()).last();
                Err(format!(
                    "It could not be reached: {:.200}.",
                    cause.unwrap_or(&error).to_string()
                ))
            }
        }
    }
}

/// From 2 seconds, doubling, to 6 hours.
fn next_delay(attempts: u32) -> Duration {
    Duration::from_secs(1 << attempts.min(15)).min(Duration::from_hours(6))
}
