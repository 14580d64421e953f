//! Restoring a backup, into folders that hold nothing.
//!
//! The folder `restoring` exists from before the first file is written until the last is on disk.
//! While it does nothing is served, and the next restore clears away what this one wrote.

use std::{
    collections::BTreeMap,
    env::consts::ARCH,
    fs::{self, DirBuilder, File, Permissions},
    io::{self, BufReader, ErrorKind, Read},
    os::unix::{
        ffi::OsStrExt,
        fs::{DirBuilderExt, PermissionsExt, lchown},
    },
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use rustix::fs::syncfs;
use sablon_cache::Cache;
use sablon_machine::Account;
use sablon_protocol::{Env, Id, ImageId, step};
use sablon_store::Store;

use crate::{
    Heading, Installation, Summary,
    format::Item,
    images::Described,
    reading::{self, Entry},
};

const UNDER_WAY: &str = "restoring";
/// In that folder: where archives were being written.
const ARCHIVE_DIR: &str = "archive-dir";
/// All that a restore writes in the data folder.
const WRITTEN: [&str; 4] = ["server", "volumes", "secret-key", "admin-token"];

pub fn was_cut_off(data_dir: &Path) -> bool {
    data_dir.join(UNDER_WAY).exists()
}

/// The caller holds the instance's lock. If this fails, the folders are empty again.
pub async fn restore(
    into: &Installation,
    server: Account,
    backup: impl Read,
) -> Result<(Heading, Summary)> {
    let under_way = into.paths.data_dir().join(UNDER_WAY);
    clear_away(into).context("cannot clear away a restore that was cut off")?;
    require_unused(into)?;
    let cache = Cache::open(&into.cache_dir)?;
    DirBuilder::new().mode(0o700).create(&under_way)?;
    let mut restore = Restore { into, server, cache, under_way, images: BTreeMap::new() };
    let restored = restore.run(backup).await;
    if restored.is_err() {
        _ = clear_away(into);
    }
    restored
}

struct Restore<'a> {
    into: &'a Installation,
    server: Account,
    cache: Cache,
    under_way: PathBuf,
    /// By the ids that the backup gives them.
    images: BTreeMap<ImageId, Arriving>,
}

struct Arriving {
    id: ImageId,
    env: Env,
    /// None if the cache has it.
    tar: Option<File>,
}

impl Restore<'_> {
    async fn run(&mut self, backup: impl Read) -> Result<(Heading, Summary)> {
        fs::write(self.under_way.join(ARCHIVE_DIR), self.into.archive_dir.as_os_str().as_bytes())?;
        self.sync()?;
        let (heading, mut summary) = reading::read(backup, |heading, item, entry| {
            self.take(heading, &item, entry).with_context(|| format!("cannot restore {item}"))
        })?;
        step("backup-unpacked")?;
        self.require_same_key()?;
        if heading.architecture != ARCH {
            summary.warnings.push(format!(
                "The backup was made on {}, so its images are left out. Publish each app again.",
                heading.architecture
            ));
        }

        let database = Item::Database.path_in(self.into);
        let store = Store::open(&database).await.with_context(|| {
            format!("cannot open the database; restore it with Sablon {} or later", heading.version)
        })?;
        // Only now, since other instances share the cache and must get nothing that is damaged.
        for (named, Arriving { id, env, tar }) in &self.images {
            if tar.is_some() {
                let layer = File::open(self.under_way.join(named.as_str()))?;
                self.cache.import_layer(id, env, BufReader::with_capacity(1 << 20, layer))?;
            }
            if id != named {
                store.rename_image(named, id).await?;
            }
        }
        store.close().await?;
        self.sync()?;
        fs::remove_dir_all(&self.under_way)?;
        self.sync()?;
        Ok((heading, summary))
    }

    fn take(&mut self, heading: &Heading, item: &Item, entry: &mut Entry) -> Result<()> {
        match item {
            Item::Heading | Item::Summary => {}
            Item::Image(_) if heading.architecture != ARCH => {}
            Item::Image(named) => {
                let described: Described = reading::json(entry)?;
                let claims = self.into.paths.claims_on(&self.cache);
                claims.make(named)?;
                let id = described.id_in(&self.cache, named)?;
                claims.make(&id)?;
                let spool = || File::create(self.under_way.join(named.as_str()));
                let tar = self.cache.image(&id)?.is_none().then(spool).transpose()?;
                self.images.insert(named.clone(), Arriving { id, env: described.env, tar });
            }
            Item::ImagePart(named, _) => {
                if let Some(Arriving { tar: Some(tar), .. }) = self.images.get_mut(named) {
                    io::copy(entry, tar)?;
                }
            }
            Item::SecretKey | Item::AdminToken | Item::Volume(_) => {
                self.place(item, entry, None)?
            }
            Item::Database | Item::Archive { .. } | Item::Layer { .. } | Item::BuildLog { .. } => {
                self.place(item, entry, Some(self.server))?;
            }
        }
        Ok(())
    }

    fn place(&self, item: &Item, entry: &mut Entry, owner: Option<Account>) -> Result<()> {
        let (folder, below) = item.place_in(self.into);
        let path = folder.join(&below);
        DirBuilder::new().recursive(true).mode(0o700).create(path.parent().unwrap_or(&folder))?;
        entry.set_mask(0o7177);
        entry.unpack(&path)?;
        fs::set_permissions(&path, Permissions::from_mode(0o600))?;
        let Some(Account { uid, gid }) = owner else { return Ok(()) };
        let mut made = path.ancestors().take(below.components().count());
        Ok(made.try_for_each(|path| lchown(path, Some(uid), Some(gid)))?)
    }

    fn require_same_key(&self) -> Result<()> {
        let restored = fs::read_to_string(Item::SecretKey.path_in(self.into))?;
        ensure!(
            self.into.secret_key.is_none_or(|given| hex::encode(given) == restored),
            "SABLON_SECRET_KEY is not the backup's key, so no variable could be read. Unset it: \
             the backup brings its own"
        );
        Ok(())
    }

    fn sync(&self) -> io::Result<()> {
        let folders = [self.into.paths.data_dir(), &self.into.archive_dir];
        folders.into_iter().try_for_each(|folder| Ok(syncfs(File::open(folder)?)?))
    }
}

fn require_unused(into: &Installation) -> Result<()> {
    let data_dir = into.paths.data_dir();
    for name in WRITTEN {
        let path = data_dir.join(name);
        ensure!(
            !path.is_file() && entries(&path)?.is_empty(),
            "{} holds an installation already, and nothing was changed. Run `sablon purge --yes` \
             and move the folder away, or name another with SABLON_DATA_DIR",
            data_dir.display()
        );
    }
    ensure!(
        !into.paths.has_containers()?,
        "sandboxes of an earlier installation in {} still run; end them with `sablon purge --yes`",
        data_dir.display()
    );
    // They may be newer than the backup, and the restored installation would remove them.
    ensure!(
        archives_in(&into.archive_dir)?.is_empty(),
        "{} holds archives already, and nothing was changed. Move them away, or name another \
         folder with SABLON_ARCHIVE_URL",
        into.archive_dir.display()
    );
    Ok(())
}

/// These held nothing when the restore began, so all that they hold is its own.
fn clear_away(into: &Installation) -> io::Result<()> {
    let (data_dir, under_way) = (into.paths.data_dir(), into.paths.data_dir().join(UNDER_WAY));
    if !was_cut_off(data_dir) {
        return Ok(());
    }
    let mut written = entries(&data_dir.join(WRITTEN[0]))?;
    written.extend(WRITTEN[1..].iter().map(|name| data_dir.join(name)));
    let archive_dir = into.archive_dir.as_os_str().as_bytes();
    if fs::read(under_way.join(ARCHIVE_DIR)).is_ok_and(|noted| noted == archive_dir) {
        written.extend(archives_in(&into.archive_dir)?);
    }
    for path in written.into_iter().chain([under_way]).filter(|path| path.exists()) {
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }?;
    }
    Ok(())
}

fn archives_in(dir: &Path) -> io::Result<Vec<PathBuf>> {
    let is_a_sandboxes = |path: &PathBuf| {
        path.file_name().is_some_and(|name| name.to_string_lossy().parse::<Id>().is_ok())
    };
    Ok(entries(dir)?.into_iter().filter(is_a_sandboxes).collect())
}

fn entries(dir: &Path) -> io::Result<Vec<PathBuf>> {
    match fs::read_dir(dir) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries?.map(|entry| Ok(entry?.path())).collect(),
    }
}
