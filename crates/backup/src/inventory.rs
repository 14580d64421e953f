//! A copy of the database, and the files that it names, held open.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io::{self, ErrorKind},
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use rustix::fs::{Mode, OFlags, ResolveFlags, openat2};
use sablon_lifecycle::{Retention, Transition};
use sablon_protocol::{ImageId, machine::Files};
use sablon_publish::{Stock, needed_images};
use sablon_sandboxes::{KeyWitness, Sandboxes, Vault};
use sablon_store::{SandboxRecord, Store};
use tokio::time::sleep;

use crate::{Installation, Summary, format::Item};

const ATTEMPTS: usize = 10;

pub(crate) struct Inventory {
    pub(crate) database: File,
    pub(crate) files: BTreeMap<Item, File>,
    /// Any of these may be cleared meanwhile.
    pub(crate) logs: Vec<Item>,
    pub(crate) images: BTreeMap<ImageId, String>,
    pub(crate) summary: Summary,
}

impl Inventory {
    /// A file may go in the moment between the copy and its opening. The records have moved on
    /// then, and are copied again. One that is missing twice was lost before the backup began.
    pub(crate) async fn take(of: &Installation, key: [u8; 32], scratch: &Path) -> Result<Self> {
        let (mut opened, mut missed) = (BTreeMap::new(), BTreeSet::new());
        for _ in 0..ATTEMPTS {
            let (mut inventory, named) = Self::copy_records(of, key, scratch).await?;
            let mut missing = BTreeSet::new();
            for item in &named {
                match open(item, of).with_context(|| format!("cannot open {item}"))? {
                    Some(file) => drop(opened.insert(item.clone(), file)),
                    None if opened.contains_key(item) => {}
                    None => _ = missing.insert(item.clone()),
                }
            }
            if missing.is_subset(&missed) {
                let lost = |item| format!("{item} is missing, and so is not in the backup.");
                inventory.summary.warnings.extend(missing.iter().map(lost));
                opened.retain(|item, _| named.contains(item));
                return Ok(Self { files: opened, ..inventory });
            }
            missed.extend(missing);
            sleep(Duration::from_millis(200)).await;
        }
        anyhow::bail!("files kept going before they could be opened; try again")
    }

    async fn copy_records(
        of: &Installation,
        key: [u8; 32],
        scratch: &Path,
    ) -> Result<(Self, BTreeSet<Item>)> {
        let path = scratch.join("sablon.db");
        open(&Item::Database, of).context("cannot open the database")?;
        Store::copy(&Item::Database.path_in(of), &path)
            .await
            .context("cannot copy the database")?;
        let copy = Store::open(&path).await.context("cannot read the database")?;
        let witness = copy.chosen::<KeyWitness>().await?;
        ensure!(
            witness.is_none_or(|witness| Vault::new(key).open(&witness.0).is_some()),
            "this is not the server's secret key; give `sablon backup` its SABLON_SECRET_KEY"
        );
        // No process comes with a backup.
        Sandboxes::record_purge(&copy).await?;
        let Stock { layers, logs, needless_sandboxes } = Stock::take(&copy).await?;
        let mut sandboxes = copy.all_sandboxes().await?;
        sandboxes.retain(|sandbox| !needless_sandboxes.contains(&sandbox.id));

        let mut named = BTreeSet::from_iter(sandboxes.iter().filter_map(files_of));
        named.extend(copy.volumes_of_templates().await?.into_iter().map(Item::Volume));
        named.extend(layers.into_iter().map(|(app, digest)| Item::Layer { app, digest }));
        let logs = logs.into_iter().map(|(app, release)| Item::BuildLog { app, release }).collect();
        let (census, images) = (copy.census().await?, needed_images(&copy).await?);
        let summary = Summary { projects: census.projects, apps: census.apps, ..<_>::default() };
        copy.close().await?;

        let database = File::open(&path)?;
        fs::remove_file(path)?;
        Ok((Self { database, files: BTreeMap::new(), logs, images, summary }, named))
    }
}

fn files_of(sandbox: &SandboxRecord) -> Option<Item> {
    let is_copied = matches!(sandbox.spec.retention, Retention::Archive | Retention::Keep)
        && sandbox.latest.status.intent() != Some(Transition::Delete);
    let item = match sandbox.current_archive() {
        Some(archive) => Item::Archive { sandbox: sandbox.id.clone(), id: archive.id.clone() },
        None if sandbox.storage.files == Files::Volume => Item::Volume(sandbox.id.clone()),
        None => return None,
    };
    is_copied.then_some(item)
}

/// The server's account writes in these folders, so root follows no link in them.
pub(crate) fn open(item: &Item, of: &Installation) -> Result<Option<File>> {
    let (folder, path) = item.place_in(of);
    let flags = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NONBLOCK;
    let opened = File::open(folder).and_then(|folder| {
        let file = openat2(folder, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS);
        file.map(File::from).map_err(io::Error::from)
    });
    let file = match opened {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        opened => opened?,
    };
    ensure!(file.metadata()?.is_file(), "it is not a plain file");
    Ok(Some(file))
}
