//! The machine's process.

use anyhow::Result;
use sablon_machine::{Config, Machine, Paths};
use tokio::signal::unix::{SignalKind, signal};

use super::{account, child::Parent};

/// It holds the instance's lock, so that no new machine starts until this one has gone.
pub(super) fn run() -> Result<()> {
    let parent = Parent::greet(c"sablon-machine")?;
    parent.follow()?;
    let settings = parent.orders.settings.clone();
    let config = Config {
        paths: Paths::of(&settings.data_dir)?,
        cache_dir: settings.cache_dir,
        runtime: settings.runtime,
        egress_allow: settings.egress_allow,
        swap: settings.swap,
        floors: settings.floors,
        server: account::find_or_make()?,
    };
    crate::on_one_thread(async {
        let mut terminate = signal(SignalKind::terminate())?;
        let machine = Machine::open(config).await?;
        parent.tell_ready("")?;
        machine.serve(async { _ = terminate.recv().await }).await;
        Ok(())
    })
}
