//! The conversation as the model reads it.

use std::collections::HashMap;

use genai::chat::{self, Binary, ChatMessage, ContentPart, ToolResponse};
use sablon_protocol::api::{Step, ToolCall, Turn, TurnState};
use sablon_store::Picture;
use sablon_tools::fit;
use serde_json::{Value, json};

use crate::window::{self, BYTES_PER_TOKEN, Detail, Kind, Measure};

/// Of each text, in an entry that is brief.
const BRIEF: usize = 300;
/// Providers scale an image down, and count about this much for it.
const IMAGE_BYTES: usize = 1600 * BYTES_PER_TOKEN;

/// What goes to the model with the turns, and is not part of them.
#[derive(Default)]
pub(crate) struct Extras {
    /// By turn.
    pub(crate) images: HashMap<u64, Vec<Picture>>,
    /// By turn and step.
    pub(crate) thoughts: HashMap<(u64, usize), Vec<ContentPart>>,
}

enum Entry<'a> {
    Message {
        turn: &'a Turn,
        previous: Option<&'a Turn>,
    },
    Step {
        turn: u64,
        index: usize,
        step: &'a Step,
    },
    /// For a turn that did not end in words.
    Ending(TurnState),
}

/// `room` is in bytes.
pub(crate) fn messages(turns: &[&Turn], extras: &Extras, room: usize) -> Vec<ChatMessage> {
    let entries = entries(turns);
    let forms: Vec<_> = (entries.iter())
        .map(|entry| [entry.whole(room), BRIEF].map(|longest| entry.render(extras, longest)))
        .collect();
    let measures: Vec<_> = (entries.iter().zip(&forms))
        .map(|(it, [whole, brief])| Measure {
            kind: it.kind(),
            whole: size(whole),
            brief: size(brief),
        })
        .collect();
    let chosen = forms.into_iter().zip(window::plan(&measures, room));
    chosen
        .flat_map(|([whole, brief], detail)| match detail {
            Detail::Whole => whole,
            Detail::Brief => brief,
            Detail::Gone => Vec::new(),
        })
        .collect()
}

fn entries<'a>(turns: &[&'a Turn]) -> Vec<Entry<'a>> {
    let (mut entries, mut previous) = (Vec::new(), None);
    for &turn in turns {
        entries.push(Entry::Message { turn, previous: previous.replace(turn) });
        for (index, step) in turn.steps.iter().enumerate() {
            // Providers refuse an empty message.
            if !(step.calls.is_empty() && step.text.trim().is_empty()) {
                entries.push(Entry::Step { turn: turn.status.number, index, step });
            }
        }
        if !turn.is_running() && entries.last().is_some_and(|last| last.kind() != Kind::Answer) {
            entries.push(Entry::Ending(turn.status.state));
        }
    }
    entries
}

fn size(messages: &[ChatMessage]) -> usize {
    let parts = messages.iter().flat_map(|message| message.content.iter());
    parts.map(|part| if part.is_binary() { IMAGE_BYTES } else { part.size() + 30 }).sum()
}

impl Entry<'_> {
    fn kind(&self) -> Kind {
        match self {
            Self::Message { .. } => Kind::Message,
            Self::Step { step, .. } if !step.calls.is_empty() => Kind::Work,
            _ => Kind::Answer,
        }
    }

    /// The most of each text that is sent even when it is new, for no entry to fill the window.
    fn whole(&self, room: usize) -> usize {
        let share = match self {
            Self::Step { step, .. } => step.calls.len().max(1),
            _ => 1,
        };
        (room / 3 / share).max(BRIEF)
    }

    fn render(&self, extras: &Extras, longest: usize) -> Vec<ChatMessage> {
        match *self {
            Self::Message { turn, previous } => vec![message(turn, previous, extras, longest)],
            Self::Step { turn, index, step } => reply((turn, index), step, extras, longest),
            Self::Ending(state) => {
                vec![ChatMessage::assistant(format!("[This turn ended: {state}]"))]
            }
        }
    }
}

fn message(turn: &Turn, previous: Option<&Turn>, extras: &Extras, longest: usize) -> ChatMessage {
    let turn = &turn.status;
    let mut text = fit(turn.text.clone(), longest);
    // Where a turn could not take its last version, nothing says that its work is still there.
    if previous.is_some_and(|previous| previous.status.after != turn.before) {
        text +=
            "\n\n[The files may have changed since your last turn, or that may have been undone.]";
    }
    let images = extras.images.get(&turn.number).filter(|_| longest > BRIEF);
    if turn.images > 0 {
        let gone = if images.is_some() { "" } else { ", no longer shown" };
        text += &format!("\n\n[Images attached: {}{gone}]", turn.images);
    }
    let images = (images.into_iter().flatten())
        .map(|it| Binary::from_base64(&it.media_type, it.base64.as_str(), None).into());
    ChatMessage::user(Vec::from_iter(images.chain([ContentPart::Text(text)])))
}

/// The model's message, then one for each outcome, since Ollama takes no more in a message.
fn reply(at: (u64, usize), step: &Step, extras: &Extras, longest: usize) -> Vec<ChatMessage> {
    let mut parts = extras.thoughts.get(&at).cloned().unwrap_or_default();
    let signatures = parts.iter().filter_map(|part| part.as_thought_signature().map(Into::into));
    let mut signatures = Some(signatures.collect()).filter(|all: &Vec<_>| !all.is_empty());
    if !step.text.trim().is_empty() {
        parts.push(fit(step.text.clone(), longest).into());
    }
    let mut outcomes = Vec::new();
    for (index, call) in step.calls.iter().enumerate() {
        let sent = chat::ToolCall {
            // Ours, and of the strictest form, so that a conversation can change providers.
            call_id: format!("{:03x}{:03x}{:03x}", at.0 % 4096, at.1 % 4096, index % 4096),
            fn_name: name_of(call),
            fn_arguments: arguments_of(call, longest),
            thought_signatures: signatures.take(),
        };
        outcomes.push(ToolResponse::from_tool_call(&sent, outcome_of(call, longest)).into());
        parts.push(ContentPart::ToolCall(sent));
    }
    [ChatMessage::assistant(parts)].into_iter().chain(outcomes).collect()
}

/// A provider refuses a request that repeats its own model's malformed name.
fn name_of(call: &ToolCall) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let is_valid = (1..=64).contains(&call.name.len()) && call.name.bytes().all(is_plain);
    if is_valid { call.name.clone() } else { "unknown".into() }
}

fn arguments_of(call: &ToolCall, longest: usize) -> Value {
    let fitted = |(name, value): (&String, &Value)| match value.as_str() {
        Some(text) => (name.clone(), fit(text.into(), longest).into()),
        None => (name.clone(), value.clone()),
    };
    call.arguments.as_object().map_or(json!({}), |fields| fields.iter().map(fitted).collect())
}

fn outcome_of(call: &ToolCall, longest: usize) -> String {
    match &call.outcome {
        Some(outcome) if outcome.is_error => {
            format!("Error: {}", fit(outcome.text.clone(), longest))
        }
        Some(outcome) => fit(outcome.text.clone(), longest),
        None => "The turn ended before this did. It may or may not have taken effect.".into(),
    }
}
