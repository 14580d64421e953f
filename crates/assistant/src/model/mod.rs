//! A model at its provider, reached through `genai`.

mod provider;
mod reply;
mod trouble;

use std::time::Duration;

use genai::{
    ModelIden, ServiceTarget,
    chat::{ChatMessage, ChatRequest},
    resolver::{AuthData, Endpoint},
};
use sablon_protocol::{
    Code, OrInternal, Result,
    api::{self, NewModel},
};
use tokio::time::timeout;

use self::provider::Provider;
pub(crate) use self::{
    reply::{Ending, Reply},
    trouble::{Remedy, Trouble},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// A local model may have to be loaded first.
const TRIAL_TIMEOUT: Duration = Duration::from_mins(2);

pub struct Model {
    /// As `PROVIDER/MODEL`.
    pub(crate) name: String,
    pub(crate) window: u32,
    provider: Provider,
    url: Option<String>,
    key: Option<String>,
    target: ServiceTarget,
    client: genai::Client,
}

impl Model {
    /// Whether the description makes sense. Nothing is sent.
    pub fn check(new: &NewModel) -> Result<()> {
        Self::parse(new).map(drop)
    }

    fn parse(new: &NewModel) -> Result<(Provider, ServiceTarget)> {
        let (provider, model) = Provider::split(new.name.trim())?;
        let key = given(&new.key);
        if key.as_ref().is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(Code::InvalidRequest.because("A key is ASCII, with no spaces."));
        }
        if new.window.is_some_and(|window| !(4096..=10_000_000).contains(&window)) {
            return Err(
                Code::InvalidRequest.because("A window is from 4,096 to 10,000,000 tokens.")
            );
        }
        let target = ServiceTarget {
            endpoint: Endpoint::from_owned(provider.endpoint(given(&new.url).as_deref())?),
            // A local server takes any key, and `genai` wants one.
            auth: AuthData::from_single(key.as_deref().unwrap_or("none")),
            model: ModelIden::new(provider.adapter(), model),
        };
        Ok((provider, target))
    }

    pub(crate) fn new(new: NewModel) -> Result<Self> {
        let (provider, target) = Self::parse(&new)?;
        // A redirect would take the key to another host.
        let http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
        let http = http.connect_timeout(CONNECT_TIMEOUT).tcp_nodelay(true).build();
        let client = genai::Client::builder().with_reqwest(http.or_internal("making a client")?);
        Ok(Self {
            name: new.name.trim().into(),
            window: new.window.unwrap_or(provider.usual_window()),
            provider,
            url: given(&new.url),
            key: given(&new.key),
            target,
            client: client.build().or_internal("making a client")?,
        })
    }

    pub(crate) fn describe(&self) -> api::Model {
        let (name, url) = (self.name.clone(), self.url.clone());
        api::Model { name, url, has_key: self.key.is_some(), window: self.window }
    }

    pub(crate) async fn try_out(&self) -> Result<()> {
        let request = ChatRequest::new(vec![ChatMessage::user("Answer with the word: ready")]);
        let (spoke, mut has_spoken) = tokio::sync::mpsc::unbounded_channel();
        let trial = async {
            tokio::select! {
                reply = self.reply(request, "trial", |_| _ = spoke.send(())) => reply.map(drop),
                _ = has_spoken.recv() => Ok(()),
            }
        };
        let silent = Code::ModelFailed.because("The model did not answer in 2 minutes.");
        timeout(TRIAL_TIMEOUT, trial).await.map_err(|_| silent)?.map_err(|trouble| trouble.error)
    }
}

/// A form sends an empty field for what is left out.
fn given(text: &Option<String>) -> Option<String> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(Into::into)
}
