//! Each provider's streaming format. Every reply counts 100 tokens in, 40 of them cached, and 7 out.

use axum::http::HeaderMap;
use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub(super) enum Wire {
    Anthropic,
    OpenAi,
    Gemini,
    Ollama,
}

impl Wire {
    pub(super) fn at(path: &str) -> Option<Self> {
        match path {
            "/v1/messages" => Some(Self::Anthropic),
            "/v1/chat/completions" => Some(Self::OpenAi),
            "/v1beta/models/scripted:streamGenerateContent" => Some(Self::Gemini),
            "/api/chat" => Some(Self::Ollama),
            _ => None,
        }
    }

    pub(super) fn key_in(self, headers: &HeaderMap) -> &str {
        let header = |name| headers.get(name).and_then(|it| it.to_str().ok()).unwrap_or_default();
        match self {
            Self::Anthropic => header("x-api-key"),
            Self::Gemini => header("x-goog-api-key"),
            Self::OpenAi | Self::Ollama => header("authorization").trim_start_matches("Bearer "),
        }
    }

    /// Some of what the real providers refuse.
    pub(super) fn flaw_in(self, request: &Value) -> Option<&'static str> {
        let (messages, call, outcome) = match self {
            Self::Anthropic => ("messages", r#""type":"tool_use""#, r#""type":"tool_result""#),
            Self::OpenAi | Self::Ollama => ("messages", r#""arguments":"#, r#""role":"tool""#),
            Self::Gemini => ("contents", r#""functionCall":"#, r#""functionResponse":"#),
        };
        let (text, messages) = (request[messages].to_string(), request[messages].as_array()?);
        let mut roles = messages.iter().map(|it| &it["role"]).filter(|role| *role != "system");
        if text.matches(call).count() != text.matches(outcome).count() {
            Some("Each tool call must have one result.")
        } else if roles.next()? != "user" {
            Some("The first message must be the user's.")
        } else if text.contains(r#""input":""#) || text.contains(r#""args":""#) {
            Some("A tool's input must be an object.")
        } else if text.contains(r#""content":[]"#) || text.contains(r#""text":"""#) {
            Some("A message must not be empty.")
        } else {
            None
        }
    }

    pub(super) fn error(self, message: &str) -> Value {
        match self {
            Self::Anthropic => {
                json!({"type": "error", "error": {"type": "api_error", "message": message}})
            }
            Self::OpenAi | Self::Gemini => json!({"error": {"message": message}}),
            Self::Ollama => json!({"error": message}),
        }
    }

    pub(super) fn media_type(self) -> &'static str {
        if matches!(self, Self::Ollama) { "application/x-ndjson" } else { "text/event-stream" }
    }

    pub(super) fn start(self) -> String {
        let usage = json!({"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 1});
        match self {
            Self::Anthropic => self.frames([
                json!({"type": "message_start", "message": {"id": "msg_1", "role": "assistant", "content": [], "usage": usage}}),
                block_start(0, json!({"type": "thinking", "thinking": ""})),
                block_delta(0, json!({"type": "thinking_delta", "thinking": "Hmm."})),
                block_delta(0, json!({"type": "signature_delta", "signature": "signed-thought"})),
                block_stop(0),
                json!({"type": "ping"}),
                block_start(1, json!({"type": "text", "text": ""})),
            ]),
            Self::OpenAi => self.frames([choice(json!({"role": "assistant", "content": ""}), None)]),
            Self::Gemini | Self::Ollama => String::new(),
        }
    }

    pub(super) fn text(self, text: &str) -> String {
        self.frames([match self {
            Self::Anthropic => block_delta(1, json!({"type": "text_delta", "text": text})),
            Self::OpenAi => choice(json!({"content": text}), None),
            Self::Gemini => candidate(json!({"text": text})),
            Self::Ollama => {
                json!({"message": {"role": "assistant", "content": text}, "done": false})
            }
        }])
    }

    pub(super) fn calls(self, calls: &[(String, Value)]) -> String {
        let end_of_text = matches!(self, Self::Anthropic).then(|| block_stop(1));
        let calls = calls.iter().enumerate().flat_map(|(at, (name, it))| self.call(at, name, it));
        self.frames(end_of_text.into_iter().chain(calls))
    }

    fn call(self, index: usize, name: &str, arguments: &Value) -> Vec<Value> {
        let text = arguments.as_str().map_or_else(|| arguments.to_string(), Into::into);
        let (head, tail) = text.split_at(text.floor_char_boundary(text.len() / 2));
        let (id, block) = (format!("call_{index}"), index + 2);
        let part = |call: Value| choice(json!({"tool_calls": [call]}), None);
        match self {
            Self::Anthropic => vec![
                block_start(
                    block,
                    json!({"type": "tool_use", "id": id, "name": name, "input": {}}),
                ),
                block_delta(block, json!({"type": "input_json_delta", "partial_json": head})),
                block_delta(block, json!({"type": "input_json_delta", "partial_json": tail})),
                block_stop(block),
            ],
            // Some compatible servers count the text as a call, so these begin at 1.
            Self::OpenAi => vec![
                part(
                    json!({"index": index + 1, "id": id, "type": "function", "function": {"name": name, "arguments": head}}),
                ),
                part(json!({"index": index + 1, "function": {"arguments": tail}})),
            ],
            Self::Gemini => {
                let mut part = json!({"functionCall": {"name": name, "args": arguments}});
                if index == 0 {
                    part["thoughtSignature"] = "signed-thought".into();
                }
                vec![candidate(part)]
            }
            Self::Ollama => {
                let call = json!({"function": {"name": name, "arguments": arguments}});
                vec![
                    json!({"message": {"role": "assistant", "content": "", "tool_calls": [call]}, "done": false}),
                ]
            }
        }
    }

    pub(super) fn end(self, has_calls: bool) -> String {
        match self {
            Self::Anthropic => {
                let reason = if has_calls { "tool_use" } else { "end_turn" };
                self.frames([
                    json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 7}}),
                    json!({"type": "message_stop"}),
                ])
            }
            Self::OpenAi => {
                let usage = json!({"prompt_tokens": 100, "completion_tokens": 7, "prompt_tokens_details": {"cached_tokens": 40}});
                let reason = if has_calls { "tool_calls" } else { "stop" };
                self.frames([choice(json!({}), Some(reason)), json!({"choices": [], "usage": usage})])
                    + "data: [DONE]\n\n"
            }
            Self::Gemini => {
                let mut last = candidate(json!({"text": ""}));
                last["candidates"][0]["finishReason"] = "STOP".into();
                last["usageMetadata"] = json!({"promptTokenCount": 100, "cachedContentTokenCount": 40, "candidatesTokenCount": 7});
                self.frames([last])
            }
            Self::Ollama => self.frames([json!({
                "message": {"role": "assistant", "content": ""}, "done": true, "done_reason": "stop",
                "prompt_eval_count": 100, "prompt_eval_cached_count": 40, "eval_count": 7,
            })]),
        }
    }

    fn frames(self, messages: impl IntoIterator<Item = Value>) -> String {
        let frame = |message: Value| match self {
            Self::Anthropic => {
                format!(
                    "event: {}\ndata: {message}\n\n",
                    message["type"].as_str().unwrap_or_default()
                )
            }
            Self::OpenAi => format!("data: {message}\n\n"),
            Self::Gemini => format!("data: {message}\r\n\r\n"),
            Self::Ollama => format!("{message}\n"),
        };
        messages.into_iter().map(frame).collect()
    }
}

fn block_start(index: usize, block: Value) -> Value {
    json!({"type": "content_block_start", "index": index, "content_block": block})
}

fn block_delta(index: usize, delta: Value) -> Value {
    json!({"type": "content_block_delta", "index": index, "delta": delta})
}

fn block_stop(index: usize) -> Value {
    json!({"type": "content_block_stop", "index": index})
}

fn choice(delta: Value, reason: Option<&str>) -> Value {
    json!({"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": delta, "finish_reason": reason}]})
}

fn candidate(part: Value) -> Value {
    json!({"candidates": [{"index": 0, "content": {"role": "model", "parts": [part]}}]})
}
