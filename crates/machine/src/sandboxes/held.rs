//! What the machine holds for one sandbox.

use std::sync::Arc;

use anyhow::Result;

use crate::{container::Container, paging::Paging, program::release, volume::Volume};

#[derive(Default)]
pub(super) struct Held {
    pub(super) container: Option<Arc<Container>>,
    pub(super) volume: Option<Arc<Volume>>,
    /// Another sandbox's, whose `/data` the container has.
    pub(super) borrowed: Option<Arc<Volume>>,
    /// For as long as the container is frozen.
    pub(super) paging: Option<Paging>,
}

impl Held {
    pub(super) fn living(&self) -> Result<&Container> {
        let container = self.container.as_deref().filter(|container| container.is_alive());
        Ok(container.ok_or_else(sablon_protocol::Error::unexpected_stop)?)
    }

    pub(super) async fn end_paging(&mut self) -> Result<()> {
        match self.paging.take() {
            Some(paging) => paging.end().await,
            None => Ok(()),
        }
    }

    /// No process runs again, not even to hear of it.
    pub(super) async fn kill(&mut self) -> Result<()> {
        if let Some(container) = &self.container {
            container.kill().await?;
        }
        release(std::mem::take(self)).await;
        Ok(())
    }

    pub(super) async fn retire(&mut self) -> Result<()> {
        // Its cgroup may have gone already.
        _ = self.end_paging().await;
        if let Some(container) = &self.container {
            container.stop().await?;
        }
        self.container = None;
        Ok(())
    }
}
