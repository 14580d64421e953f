//! Finds each sandbox's owner, and brings the machine's events to it.

use std::{collections::HashMap, io, sync::Arc};

use sablon_lifecycle::{Request, Spec, Transition};
use sablon_protocol::{
    Code, Id, Result,
    api::{Cause, SandboxView, State},
    machine::{self, Catalog, Container, Event, Files, Kernel, Starter},
    wire::Reader,
};
use sablon_store::{SandboxRecord, Store};
use tokio::sync::{RwLock, Semaphore};

use crate::{
    Config, Context, Images, KeyWitness, Sandbox, Vault,
    archive::Shelf,
    machine::Machine,
    owner::{Message, Owner},
    places::Places,
};

/// The name under which a lone machine holds its sandboxes.
pub(crate) const MACHINE: &str = "local";

#[derive(Clone)]
pub struct Sandboxes {
    pub(crate) context: Arc<Context>,
    starters: Arc<[Starter]>,
    has_gvisor: bool,
    /// A sandbox at rest gets its owner only when something asks for it.
    pub(crate) owned: Arc<RwLock<HashMap<Id, Sandbox>>>,
}

impl Sandboxes {
    /// Reconciles the records with the machine. The future that comes back relays the machine's
    /// events, and ends when the machine does.
    pub async fn open(
        store: Store,
        config: Config,
    ) -> Result<(Self, impl Future<Output = io::Error>)> {
        // A full disk must not keep the server from starting.
        _ = store.choose(Some(&KeyWitness(config.vault.seal("")?))).await;
        let machine = Machine { sockets: config.sockets };
        let catalog: Catalog = machine.ask(machine::Request::Catalog).await?;
        let images = Images::open(
            store.clone(),
            machine.clone(),
            catalog.default_image,
            config.scratch_dir.clone(),
            config.egress,
        );
        let context = Arc::new(Context {
            images: images.await?,
            places: Places::new(config.max_running),
            shelf: Shelf::in_folder(config.archive_dir, &config.scratch_dir)?,
            archivers: Semaphore::new(2),
            intake: Default::default(),
            readers: Default::default(),
            downloads: Default::default(),
            restricting: Default::default(),
            kernel: machine.ask(machine::Request::Kernel).await?,
            scratch_dir: config.scratch_dir,
            vault: config.vault,
            start_timeout: config.start_timeout,
            idle: config.idle,
            expired: Default::default(),
            store,
            machine,
        });
        let (containers, events): (Vec<(Container, bool)>, _) =
            context.machine.open(machine::Request::Watch).await?;
        let mut kernels = containers.iter().map(|(it, _)| it.kernel).chain([context.kernel]);
        let has_gvisor = kernels.any(|kernel| kernel == Kernel::Gvisor);
        let this =
            Self { context, starters: catalog.starters.into(), has_gvisor, owned: Arc::default() };
        this.load_quotas().await?;
        this.reconcile(containers).await?;
        this.remove_throwaways().await;
        this.erase_stranded_copies().await?;
        let relay = this.clone();
        Ok((this, async move {
            let _keeps_the_line_open = events.writer;
            tokio::select! {
                lost = relay.relay(events.reader) => lost,
                never = relay.pulse() => match never {},
            }
        }))
    }

    /// Records that the machine's containers were stopped on purpose while no server ran.
    pub async fn record_purge(store: &Store) -> Result<()> {
        for mut record in store.sandboxes_needing_owners(MACHINE).await? {
            store.end_interval_unseen(&record.id).await?;
            let status = &record.latest.status;
            // What was being removed is still to be finished.
            let is_removing = match status.intent() {
                Some(Transition::Archive) => record.is_archived(),
                intent => intent == Some(Transition::Delete),
            };
            if !is_removing && (status.has_processes() || status.takes_a_place()) {
                record.revise(State::Off.into(), Cause::Purge);
                store.save_sandbox(&record, &[]).await?;
            }
        }
        Ok(())
    }

    pub fn images(&self) -> &Images {
        &self.context.images
    }

    /// For new containers, or for any that has outlived that setting.
    pub fn has_gvisor(&self) -> bool {
        self.has_gvisor
    }

    pub fn starters(&self) -> &[Starter] {
        &self.starters
    }

    /// The record of a sandbox that has never run, to be stored with whatever it belongs to.
    pub fn draft(&self, owner: Id, spec: Spec, files: Files) -> SandboxRecord {
        SandboxRecord::new(owner, MACHINE.into(), spec, files)
    }

    pub fn vault(&self) -> &Vault {
        &self.context.vault
    }

    /// For a list. A sandbox with no owner has no clocks, and is not given one for this.
    pub async fn view_of(&self, record: &SandboxRecord) -> SandboxView {
        let owned = self.owned.read().await;
        owned
            .get(&record.id)
            .map_or_else(|| record.latest.view(), |sandbox| sandbox.view_of(record))
    }

    pub async fn get(&self, id: &Id) -> Result<Sandbox> {
        if let Some(sandbox) = self.owned.read().await.get(id) {
            return Ok(sandbox.clone());
        }
        // Held across the read, so that there is never a second owner, nor one of a removed row.
        let mut owned = self.owned.write().await;
        if !owned.contains_key(id) {
            let record = self.context.store.sandbox(id).await?;
            let record = record.ok_or(Code::NotFound.because("There is no such sandbox."))?;
            owned.insert(id.clone(), Owner::spawn(self.context.clone(), record, None));
        }
        Ok(owned[id].clone())
    }

    /// Deletes a sandbox's container and files, and then its record.
    pub async fn remove(&self, id: &Id) -> Result<()> {
        let (this, sandbox) = (self.clone(), self.get(id).await?);
        // A task of its own: a caller who leaves must not strand a record whose owner has ended.
        let removal = tokio::spawn(async move {
            sandbox.request(Request::Remove, Cause::Request).await?;
            let mut owned = this.owned.write().await;
            owned.remove(&sandbox.id);
            this.context.store.remove_sandbox(&sandbox.id).await
        });
        removal.await.map_err(sablon_protocol::Error::internal)?
    }

    async fn reconcile(&self, containers: Vec<(Container, bool)>) -> Result<()> {
        let mut containers: HashMap<Id, _> =
            containers.into_iter().map(|it| (it.0.sandbox.clone(), it)).collect();
        let mut owned = self.owned.write().await;
        for mut record in self.context.store.sandboxes_needing_owners(MACHINE).await? {
            let container = containers.remove(&record.id);
            if container.is_none() && record.latest.status.state == State::Running {
                self.context.store.end_interval_unseen(&record.id).await?;
            }
            // A start may have been cut off before its generation was written.
            let generation = container.as_ref().map_or(0, |(it, _)| it.generation);
            record.generation = record.generation.max(generation);
            owned.insert(record.id.clone(), Owner::spawn(self.context.clone(), record, container));
        }
        for (id, stray) in containers {
            match self.context.store.sandbox(&id).await? {
                Some(record) => {
                    owned.insert(id, Owner::spawn(self.context.clone(), record, Some(stray)));
                }
                // Its files stay: the database may be the thing that is wrong.
                None => self.context.machine.ask(machine::Request::Stop { sandbox: id }).await?,
            }
        }
        Ok(())
    }

    async fn relay(&self, mut events: Reader) -> io::Error {
        loop {
            let event: Event = match events.message().await {
                Ok(event) => event,
                Err(lost) => return lost,
            };
            let owned = self.owned.read().await;
            let (sandbox, message) = match event {
                Event::Container(container, mishap) => {
                    (owned.get(&container.sandbox), Message::Mishap(container.generation, mishap))
                }
                Event::MemoryShort => (longest_paused(owned.values()), Message::Shed),
                Event::DiskFull(is_full) => {
                    self.context.places.set_disk_full(is_full);
                    continue;
                }
            };
            if let Some(sandbox) = sandbox {
                sandbox.tell_owner(message);
            }
        }
    }
}

/// While it is being turned off it is still the answer, so sandboxes go one at a time.
fn longest_paused<'a>(all: impl Iterator<Item = &'a Sandbox>) -> Option<&'a Sandbox> {
    let paused = all.filter(|sandbox| sandbox.record().latest.status.state == State::Paused);
    paused.min_by_key(|sandbox| sandbox.live.activity.last())
}
