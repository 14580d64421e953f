//! The platform's current image. Changing it touches no container: each takes it when it is made.

use std::{path::PathBuf, time::Duration};

use parking_lot::RwLock;
use sablon_egress::Egress;
use sablon_protocol::{
    Code, ImageId, Result,
    api::{Image, Role},
    machine::{Fittings, Limits, Request, Shape},
};
use sablon_store::Store;
use tokio::{io::AsyncRead, sync::Mutex, time::timeout};

use crate::machine::Machine;

const PULL_DEADLINE: std::time::Duration = std::time::Duration::from_mins(30);
const LAYOUT: &str = "layout";

pub struct Images {
    store: Store,
    machine: Machine,
    scratch_dir: PathBuf,
    egress: Egress,
    default: Image,
    current: RwLock<Image>,
    choosing: Mutex<()>,
}

impl Images {
    pub(crate) async fn open(
        store: Store,
        machine: Machine,
        default: ImageId,
        scratch_dir: PathBuf,
        egress: Egress,
    ) -> Result<Self> {
        let default = Image { id: default, source: Image::DEFAULT.into() };
        let current = store.chosen().await?.unwrap_or(default.clone()).into();
        let this = Self {
            store,
            machine,
            scratch_dir,
            egress,
            default,
            current,
            choosing: Mutex::new(()),
        };
        this.keep_ready().await?;
        Ok(this)
    }

    pub fn current(&self) -> Image {
        self.current.read().clone()
    }

    /// Sablon's own, whichever is current.
    pub fn default(&self) -> Image {
        self.default.clone()
    }

    /// Only an operator may use a registry at a private address.
    pub fn guard_for(&self, role: Role) -> Option<&Egress> {
        (role < Role::Operator).then_some(&self.egress)
    }

    pub async fn pull(&self, reference: &str, by: Role) -> Result<Image> {
        let machine = self.machine.sockets.machine();
        let pull = timeout(
            PULL_DEADLINE,
            Box::pin(sablon_images::pull(reference, self.guard_for(by), &machine)),
        );
        let slow = |_| Code::ImageUnavailable.because("The image has not arrived in 30 minutes.");
        let id = pull.await.map_err(slow)??;
        Ok(Image { id, source: reference.into() })
    }

    /// Takes a tar of an OCI layout.
    pub async fn load(&self, layout: impl AsyncRead + Send + Unpin + 'static) -> Result<Image> {
        let machine = self.machine.sockets.machine();
        let id = sablon_images::load_layout(layout, &self.scratch_dir, &machine).await?;
        Ok(Image { id, source: LAYOUT.into() })
    }

    /// Makes an image the current one, or with `None` the default.
    pub async fn choose(&self, image: Option<Image>) -> Result<Image> {
        let _one_at_a_time = self.choosing.lock().await;
        self.store.choose(image.as_ref()).await?;
        *self.current.write() = image.unwrap_or(self.default.clone());
        self.keep_ready().await?;
        Ok(self.current())
    }

    /// Removes what neither this instance nor another on the same cache has needed for `grace`.
    pub async fn clear_unused(&self, needed: Vec<ImageId>, grace: Duration) -> Result<()> {
        self.machine.ask(Request::ClearCache { needed, grace }).await
    }

    /// For an image that has gone from the cache.
    pub(crate) async fn fetch_again(&self, image: &Image) -> Result<ImageId> {
        let advice = match image.source.as_str() {
            // An earlier Sablon's, which a published app was built on.
            Image::DEFAULT if image.id != self.default.id => return Ok(self.default.id.clone()),
            Image::DEFAULT => "Restart Sablon to build it again.",
            LAYOUT => "Give it again with `sablon image set`.",
            reference => {
                // Who chose it is not recorded, but only an operator can have chosen these.
                let is_trusted =
                    *image == self.current() || sablon_images::is_on_loopback(reference);
                let by = if is_trusted { Role::Operator } else { Role::Editor };
                return Ok(self.pull(reference, by).await?.id);
            }
        };
        Err(Code::ImageUnavailable.because(format!("The image has left the cache. {advice}")))
    }

    async fn keep_ready(&self) -> Result<()> {
        let shape = Shape {
            image: self.current().id,
            limits: Limits::default(),
            fittings: Fittings::default(),
        };
        self.machine.ask(Request::KeepReady(shape)).await
    }
}
