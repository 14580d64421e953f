//! The providers, and where each is found.

use genai::adapter::AdapterKind;
use sablon_protocol::{Code, Result};
use url::Url;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Provider {
    Anthropic,
    /// And any server that speaks Chat Completions.
    OpenAi,
    Gemini,
    Ollama,
}

impl Provider {
    /// The model's own name may have slashes too.
    pub(super) fn split(name: &str) -> Result<(Self, &str)> {
        let (provider, model) = name.split_once('/').unwrap_or_default();
        let provider = match provider.to_ascii_lowercase().as_str() {
            "anthropic" => Some(Self::Anthropic),
            "openai" => Some(Self::OpenAi),
            "gemini" => Some(Self::Gemini),
            "ollama" => Some(Self::Ollama),
            _ => None,
        };
        provider.zip(Some(model).filter(|model| (1..=200).contains(&model.len()))).ok_or_else(
            || {
                Code::InvalidRequest.because(format!(
                "{name:.80?} is not PROVIDER/MODEL. The providers are anthropic, openai, gemini \
                 and ollama."
            ))
            },
        )
    }

    pub(super) fn adapter(self) -> AdapterKind {
        match self {
            Self::Anthropic => AdapterKind::Anthropic,
            Self::OpenAi => AdapterKind::OpenAI,
            Self::Gemini => AdapterKind::Gemini,
            Self::Ollama => AdapterKind::Ollama,
        }
    }

    /// With the slash that `genai` appends paths to. A bare host gets the provider's usual path.
    pub(super) fn endpoint(self, url: Option<&str>) -> Result<String> {
        let (origin, path) = match self {
            Self::Anthropic => ("https://api.anthropic.com", "/v1"),
            Self::OpenAi => ("https://api.openai.com", "/v1"),
            Self::Gemini => ("https://generativelanguage.googleapis.com", "/v1beta"),
            Self::Ollama => ("http://127.0.0.1:11434", ""),
        };
        // The address is shown, so it may hold no password.
        let is_plain =
            |url: &Url| matches!(url.scheme(), "http" | "https") && !url.authority().contains('@');
        let mut url =
            Url::parse(url.unwrap_or(origin))
                .ok()
                .filter(is_plain)
                .ok_or(Code::InvalidRequest.because(
                    "The model's address must be a URL such as http://127.0.0.1:8080/v1.",
                ))?;
        let given = Some(url.path().trim_end_matches('/')).filter(|path| !path.is_empty());
        url.set_path(&format!("{}/", given.unwrap_or(path)));
        Ok(url.into())
    }

    /// Less than some of their models hold, since every token in it is paid for at every step.
    pub(super) fn usual_window(self) -> u32 {
        match self {
            Self::Anthropic | Self::Gemini => 200_000,
            Self::OpenAi => 128_000,
            Self::Ollama => 32_768,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_works_however_it_is_written() {
        let (provider, model) = Provider::split("OpenAI/meta/llama").unwrap();
        assert_eq!(model, "meta/llama");
        for url in ["http://a:1", "http://a:1/", "http://a:1/v1", "HTTP://a:1/v1/"] {
            assert_eq!(provider.endpoint(Some(url)).unwrap(), "http://a:1/v1/");
        }
        for url in ["a:1", "file:///v1", "http://me:secret@a/v1"] {
            assert!(provider.endpoint(Some(url)).is_err(), "{url}");
        }
    }
}
