//! All that containers are made from on this host.

use std::{path::PathBuf, sync::Arc};

use anyhow::Result;
use sablon_cache::{Cache, Image};
use sablon_network::Network;
use sablon_protocol::{
    Code, Id,
    machine::{Kernel, Shape},
};
use tokio::sync::watch;

use crate::{Config, Paths, container::Container, platform::Platform, volume::Volumes};

pub(crate) struct Host {
    pub(crate) paths: Paths,
    pub(crate) cache: Cache,
    pub(crate) network: Network,
    pub(crate) platform: Platform,
    pub(crate) volumes: Volumes,
    pub(crate) runtime: PathBuf,
    /// In bytes.
    pub(crate) disk_floor: u64,
    pub(crate) is_disk_full: watch::Sender<bool>,
}

impl Host {
    /// Comes with the containers that have survived the last process.
    pub(crate) async fn open(config: Config) -> Result<(Arc<Self>, Vec<Container>)> {
        let Config { paths, cache_dir, runtime, egress_allow: allow, floors, .. } = config;
        let survivors = Container::survivors(&paths).await?;
        let (instance, run_dir) = (paths.instance().into(), paths.run_dir().into());
        let network = Network::open(sablon_network::Config { instance, run_dir, allow }).await?;
        let platform = Platform::install(&paths, &network.resolv_conf())?;
        if survivors.is_empty() {
            platform.remove_earlier(&paths)?;
        }
        let cache = Cache::open(&cache_dir)?;
        let volumes = Volumes::open(&paths, cache.clone(), cache_dir.join("volumes"))?;
        let disk_floor = floors.of_disk(paths.data_dir());
        let is_disk_full = watch::Sender::new(false);
        let host =
            Self { paths, cache, network, platform, volumes, runtime, disk_floor, is_disk_full };
        Ok((Arc::new(host), survivors))
    }

    pub(crate) fn kernel(&self) -> Kernel {
        Kernel::of_runtime(&self.runtime)
    }

    /// With no shelf, the shared cache.
    pub(crate) fn images(&self, shelf: Option<&Id>) -> Cache {
        shelf.map_or_else(|| self.cache.clone(), |shelf| self.cache.apart(self.paths.shelf(shelf)))
    }

    /// A shape's image and then its layers.
    pub(crate) fn stack(&self, shape: &Shape) -> Result<Vec<Image>> {
        let shelf = self.images(shape.fittings.shelf.as_ref());
        let find = |id| {
            let missing = || Code::ImageUnavailable.because("The image has left the cache.");
            Ok(shelf.image(id)?.or(self.cache.image(id)?).ok_or_else(missing)?)
        };
        [&shape.image].into_iter().chain(&shape.fittings.layers).map(find).collect()
    }
}
