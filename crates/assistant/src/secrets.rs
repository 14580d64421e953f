//! Asking the person for a secret, and keeping secrets out of what is stored.

use sablon_protocol::{
    Env, Result,
    api::{SecretRequest, Step},
};
use sablon_sandboxes::check_env;
use sablon_tools::{Description, Mask, Object, parse};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

pub(crate) const TOOL: &str = "ask_for_secret";
pub(crate) const ANSWER: &str =
    "The form is shown, and this turn ends. The next message says whether it was filled in.";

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

pub(crate) fn description() -> Description {
    Description::of::<Ask>(TOOL, true)
}

pub(crate) fn request(arguments: Object) -> Result<SecretRequest> {
    let Ask { name, purpose } = parse(arguments)?;
    check_env(&Env::from([(name.clone(), String::new())]))?;
    Ok(SecretRequest { name, purpose })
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
