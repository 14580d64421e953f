//! Asking a model once, and reading its answer as it streams.

use std::time::Duration;

use futures::StreamExt;
use genai::chat::{
    self, CacheControl, ChatOptions, ChatRequest, ChatStreamEvent, ContentPart, ReasoningEffort,
    StopReason, StreamEnd, Usage,
};
use sablon_protocol::api::{Step, Tokens, ToolCall};
use tokio::time::timeout;

use super::{Model, Trouble, provider::Provider};
use crate::window::tokens_in;

/// A model may think in silence, and one on a CPU reads a long prompt slowly.
const LONGEST_SILENCE: Duration = Duration::from_mins(10);
/// Far more than any model writes at once. A server that goes on is broken.
const MOST_EVENTS: usize = 500_000;

pub(crate) struct Reply {
    pub(crate) step: Step,
    /// Reasoning and its signatures, which providers want back until the turn ends.
    pub(crate) thoughts: Vec<ContentPart>,
    pub(crate) tokens: Tokens,
    pub(crate) ending: Ending,
}

#[derive(PartialEq, Eq)]
pub(crate) enum Ending {
    Whole,
    /// At the most that the model writes at once.
    Cut,
    Refused,
}

impl Model {
    /// Requests with the same `conversation` begin alike, which providers' caches make use of.
    pub(crate) async fn reply(
        &self,
        mut request: ChatRequest,
        conversation: &str,
        mut on_text: impl FnMut(&str),
    ) -> Result<Reply, Trouble> {
        let options = self.options(&mut request, conversation);
        let sent = request.messages.iter().map(|message| tokens_in(message.size())).sum();
        let answer = self.client.exec_chat_stream(self.target.clone(), request, Some(&options));
        let stream = answer.await.map_err(|error| self.trouble(error))?.stream;
        let mut stream = stream.take(MOST_EVENTS);
        while let Ok(Some(event)) = timeout(LONGEST_SILENCE, stream.next()).await {
            match event.map_err(|error| self.trouble(error))? {
                ChatStreamEvent::Chunk(chunk) => on_text(&chunk.content),
                ChatStreamEvent::End(end) => return self.read(end, sent),
                _ => {}
            }
        }
        Err(Trouble::dropped())
    }

    fn options(&self, request: &mut ChatRequest, conversation: &str) -> ChatOptions {
        let options = ChatOptions::default()
            .with_capture_content(true)
            .with_capture_tool_calls(true)
            .with_capture_usage(true)
            // Gemini refuses to be asked for thoughts of a model that has none.
            .with_capture_reasoning_content(self.provider != Provider::Gemini);
        match (self.provider, &self.key) {
            (Provider::Anthropic, _) => {
                // It caches up to a mark: the tools and the system prompt, and all that was said.
                let last = request.messages.len().saturating_sub(1);
                for index in [0, last] {
                    request.messages[index].options = Some(CacheControl::Ephemeral.into());
                }
                options
            }
            (Provider::OpenAi, _) => {
                // This sends nothing. Without it, `genai` takes the end of `qwen-max` for an effort.
                let options = options.with_reasoning_effort(ReasoningEffort::Budget(0));
                // The models of others may be on servers that refuse a field they do not know.
                let name = &self.target.model.model_name;
                let is_theirs =
                    self.url.is_none() || name.starts_with("gpt-") && !name.contains("oss");
                if is_theirs { options.with_prompt_cache_key(conversation) } else { options }
            }
            (Provider::Ollama, Some(key)) => {
                options.with_extra_headers(("Authorization", format!("Bearer {key}")))
            }
            _ => options,
        }
    }

    fn read(&self, end: StreamEnd, sent: u64) -> Result<Reply, Trouble> {
        let ending = match end.captured_stop_reason {
            // These two streams have no last message but the one with a reason.
            None if matches!(self.provider, Provider::Gemini | Provider::Ollama) => {
                return Err(Trouble::dropped());
            }
            // Gemini keeps such a call to itself, so there is nothing to answer.
            Some(reason) if reason.raw() == "MALFORMED_FUNCTION_CALL" => {
                return Err(Trouble::dropped());
            }
            Some(StopReason::MaxTokens(_)) => Ending::Cut,
            Some(StopReason::ContentFilter(_)) => Ending::Refused,
            _ => Ending::Whole,
        };
        let content = end.captured_content.unwrap_or_default();
        let tokens = count(end.captured_usage.unwrap_or_default(), sent, tokens_in(content.size()));
        let (mut step, mut thoughts) = (Step::default(), Vec::new());
        let mut parts = content.into_iter().peekable();
        while let Some(part) = parts.next() {
            match part {
                ContentPart::ToolCall(call)
                    if parts.peek().is_some_and(|next| is_padding(&call, next)) => {}
                ContentPart::Text(text) => step.text += &text,
                ContentPart::ToolCall(call) => {
                    let (name, arguments) = (call.fn_name, call.fn_arguments);
                    step.calls.push(ToolCall { name, arguments, outcome: None });
                }
                thought => thoughts.push(thought),
            }
        }
        if self.provider == Provider::OpenAi {
            thoughts.extend(end.captured_reasoning_content.map(ContentPart::ReasoningContent));
        }
        Ok(Reply { step, thoughts, tokens, ending })
    }
}

/// Where a server's first call has an index above 0, `genai` fills the gap with copies of its start.
fn is_padding(call: &chat::ToolCall, next: &ContentPart) -> bool {
    next.as_tool_call().is_some_and(|next| {
        (&call.call_id, &call.fn_name) == (&next.call_id, &next.fn_name)
            && (call.fn_arguments == next.fn_arguments || call.fn_arguments.is_string())
    })
}

/// A server that counts nothing is still held to the cap, by our estimates.
fn count(usage: Usage, sent: u64, received: u64) -> Tokens {
    let number = |count: Option<i32>| count.and_then(|count| u64::try_from(count).ok());
    let input = number(usage.prompt_tokens).unwrap_or(sent);
    let cached = number(usage.prompt_tokens_details.and_then(|details| details.cached_tokens));
    let output = number(usage.completion_tokens).unwrap_or(received);
    Tokens { input, cached: cached.unwrap_or(0).min(input), output }
}
