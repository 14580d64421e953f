//! Which model is in use: the one in the server's settings, or else the one that was connected.

use std::sync::Arc;

use parking_lot::RwLock;
use sablon_protocol::{
    Code, Result,
    api::{ModelChoice, NewModel},
};
use sablon_sandboxes::{Sealed, Vault};
use sablon_store::{Choice, Store};
use serde::{Deserialize, Serialize};

use crate::Model;

pub struct Models {
    store: Store,
    vault: Vault,
    current: RwLock<Option<Arc<Model>>>,
    is_fixed: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    name: String,
    url: Option<String>,
    key: Option<Sealed>,
    window: Option<u32>,
}

impl Choice for Stored {
    const NAME: &str = "model";
}

impl Models {
    pub async fn open(store: Store, vault: Vault, setting: Option<NewModel>) -> Result<Self> {
        let is_fixed = setting.is_some();
        let stored = store.chosen().await?.map(|Stored { name, url, key, window }| {
            // Under another secret key the provider will refuse, and say that the key is wrong.
            NewModel { name, url, key: key.and_then(|key| vault.open(&key)), window }
        });
        let current = setting.or(stored).map(Model::new).transpose()?.map(Arc::new);
        Ok(Self { store, vault, current: current.into(), is_fixed })
    }

    pub fn choice(&self) -> ModelChoice {
        ModelChoice {
            model: self.current.read().as_deref().map(Model::describe),
            fixed: self.is_fixed,
        }
    }

    /// The model must answer first.
    pub async fn connect(&self, new: NewModel) -> Result<ModelChoice> {
        self.require_freedom()?;
        let model = Model::new(new.clone())?;
        model.try_out().await?;
        let key = new.key.map(|key| self.vault.seal(&key)).transpose()?;
        let stored = Stored { name: new.name, url: new.url, key, window: new.window };
        self.store.choose(Some(&stored)).await?;
        *self.current.write() = Some(Arc::new(model));
        Ok(self.choice())
    }

    pub async fn disconnect(&self) -> Result<ModelChoice> {
        self.require_freedom()?;
        self.store.choose::<Stored>(None).await?;
        *self.current.write() = None;
        Ok(self.choice())
    }

    pub fn require(&self) -> Result<()> {
        self.current().map(drop)
    }

    pub(crate) fn current(&self) -> Result<Arc<Model>> {
        self.current.read().clone().ok_or(Code::NoModel.because(
            "No model is connected. Connect one in the Studio's chat panel, with `sablon model \
             set`, or with the setting SABLON_MODEL.",
        ))
    }

    fn require_freedom(&self) -> Result<()> {
        (!self.is_fixed).then_some(()).ok_or(
            Code::Conflict.because("The model comes from the server's setting SABLON_MODEL."),
        )
    }
}
