//! Asking the person for a secret, and keeping secrets out of what is stored.

use std::future::ready;

use sablon_protocol::{
    Env,
    api::{SecretRequest, Step, Turn},
};
use sablon_sandboxes::check_env;
use sablon_tools::{Mask, Tool};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::watch;

/// Show the person a form for a key or a password. It becomes an environment variable of commands
/// and services, and you never see its value. Your turn ends, so ask for all that you need at once.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Ask {
    /// The variable's name, such as STRIPE_SECRET_KEY.
    name: String,
    /// One sentence, in the person's language: what it is for, and where to find it.
    purpose: String,
}

pub(crate) fn tool(turn: watch::Sender<Turn>) -> Tool {
    Tool::new("ask_for_secret", move |Ask { name, purpose }| {
        ready(check_env(&Env::from([(name.clone(), String::new())])).map(|()| {
            turn.send_modify(|turn| {
                turn.status.secrets.retain(|earlier| earlier.name != name);
                turn.status.secrets.push(SecretRequest { name, purpose });
            });
            "The form is shown, and this turn ends. The next message says if it was filled in."
                .into()
        }))
    })
}

pub(crate) fn masked(mut step: Step, mask: &Mask) -> Step {
    step.text = mask.over(&step.text);
    for call in &mut step.calls {
        mask_within(&mut call.arguments, mask);
        if let Some(outcome) = &mut call.outcome {
            outcome.text = mask.over(&outcome.text);
        }
    }
    step
}

fn mask_within(value: &mut Value, mask: &Mask) {
    match value {
        Value::String(text) => *text = mask.over(text),
        Value::Array(items) => items.iter_mut().for_each(|item| mask_within(item, mask)),
        Value::Object(fields) => fields.values_mut().for_each(|field| mask_within(field, mask)),
        _ => {}
    }
}
