//! A sandbox's volume: one sparse ext4 image, which is its hard disk limit too.
//!
//! A volume is never in the host's mount table. It stays mounted while a [`Volume`] or a container
//! holds it, and the kernel unmounts it and frees its loop device after the last, even if we crash.

mod freezing;
mod image;
mod loop_device;
mod mounted;

use std::{
    collections::HashMap,
    fs::{self, File, TryLockError},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    sync::{Arc, Weak},
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use sablon_cache::Cache;
use sablon_protocol::{
    Code, Id, Slug,
    machine::{Files, Limits},
};
use tempfile::{NamedTempFile, TempPath};

use self::loop_device::LoopDevice;
pub(crate) use self::{
    loop_device::CONTROL as LOOP_CONTROL,
    mounted::{FOLDERS, LOGS, Volume, detached_mount},
};
use crate::{Paths, paths};

const DRAFT_PREFIX: &str = "draft-";
const ASIDE: &str = "aside";
const UNMOUNT_DEADLINE: Duration = Duration::from_secs(60);

/// Every method blocks.
pub(crate) struct Volumes {
    dir: PathBuf,
    cache: Cache,
    templates: PathBuf,
    /// By the inode of the image, which a rename keeps and a new volume never shares.
    mounted: Mutex<HashMap<u64, Weak<Volume>>>,
}

/// A new volume that is no sandbox's yet. Dropping it removes it.
pub(crate) struct Draft(TempPath);

impl Draft {
    pub(crate) fn name(&self) -> String {
        self.0.file_name().unwrap_or_default().display().to_string()
    }
}

impl Volumes {
    pub(crate) fn open(paths: &Paths, cache: Cache, templates: PathBuf) -> Result<Self> {
        paths::make_dir(&paths.volumes(), 0o700)?;
        paths::make_dir(&templates, 0o700)?;
        remove_drafts(paths)?;
        Ok(Self { dir: paths.volumes(), cache, templates, mounted: Mutex::default() })
    }

    pub(crate) fn exists(&self, sandbox: &Id) -> Result<bool> {
        Ok(self.image_of(sandbox).try_exists()?)
    }

    /// How much of the host's disk it takes.
    pub(crate) fn allocated(&self, sandbox: &Id) -> u64 {
        fs::metadata(self.image_of(sandbox)).map_or(0, |image| image.blocks() * 512)
    }

    /// For a sandbox that has no volume.
    pub(crate) fn first_draft(&self, files: &Files, size_mb: u32) -> Result<Draft> {
        match files {
            Files::Empty => self.draft(None, size_mb),
            Files::Starter(name) => self.draft(Some(name), size_mb),
            Files::Volume | Files::Archive => Err(Code::RestoreFailed.because(
                "The sandbox's volume is missing from the data folder. Put it back from a \
                 backup and start again, supply a zip, or use Delete to begin with no files.",
            ))?,
        }
    }

    pub(crate) fn empty_draft(&self, size_mb: u32) -> Result<(Arc<Volume>, Draft)> {
        let draft = self.draft(None, size_mb)?;
        Ok((self.mount_draft(&draft)?, draft))
    }

    pub(crate) fn has_size(&self, sandbox: &Id, size_mb: u32) -> Result<bool> {
        Ok(fs::metadata(self.image_of(sandbox))?.len() == u64::from(size_mb) << 20)
    }

    /// On a copy, so that a crash or a refusal leaves the volume as it was.
    pub(crate) fn resize(&self, sandbox: &Id, size_mb: u32) -> Result<()> {
        let (image, draft) = (File::open(self.image_of(sandbox))?, self.new_file()?);
        let began = Instant::now();
        while !try_claim(&image, began)? {}
        image::copy(&image, draft.as_file())?;
        image::resize(&draft, size_mb)?;
        draft.as_file().sync_all()?;
        self.replace(Draft(draft.into_temp_path()), sandbox)
    }

    /// One that is mounted takes no writes meanwhile.
    pub(crate) fn copy(&self, sandbox: &Id) -> Result<Draft> {
        let gone = || Code::NotFound.because("The disk to copy has been removed.");
        let image = paths::if_present(File::open(self.image_of(sandbox)))?.ok_or_else(gone)?;
        let draft = self.new_file()?;
        let copy = || Ok(image::copy(&image, draft.as_file())?);
        match self.mounted_or_claimed(&image)? {
            Some(volume) => volume.while_frozen(copy),
            None => copy(),
        }?;
        Ok(Draft(draft.into_temp_path()))
    }

    pub(crate) fn assign_synced(&self, draft: Draft, sandbox: &Id) -> Result<()> {
        File::open(&draft.0)?.sync_all()?;
        self.assign(draft, sandbox)
    }

    fn new_file(&self) -> Result<NamedTempFile> {
        Ok(tempfile::Builder::new().prefix(DRAFT_PREFIX).tempfile_in(&self.dir)?)
    }

    fn draft(&self, starter: Option<&Slug>, size_mb: u32) -> Result<Draft> {
        let missing = || Code::ImageUnavailable.because("The starter has left the cache.");
        let tree = starter.map(|name| self.cache.starter(name).ok_or_else(missing)).transpose()?;
        let draft = self.new_file()?;
        if size_mb == Limits::default().disk_mb {
            image::copy(&self.template(tree.as_deref(), size_mb)?, draft.as_file())?;
        } else {
            image::format(&draft, tree.as_deref(), size_mb)?;
        }
        draft.as_file().sync_all()?;
        Ok(Draft(draft.into_temp_path()))
    }

    /// Makes a draft the sandbox's volume. One that it has already is never replaced.
    pub(crate) fn assign(&self, draft: Draft, sandbox: &Id) -> Result<()> {
        draft.0.persist_noclobber(self.image_of(sandbox))?;
        Ok(File::open(&self.dir)?.sync_all()?)
    }

    /// Keeps a volume that may hold newer files than its replacement, until the next erase.
    pub(crate) fn set_aside(&self, sandbox: &Id) -> Result<()> {
        let image = self.image_of(sandbox);
        Ok(paths::if_present(fs::rename(&image, image.with_extension(ASIDE))).map(drop)?)
    }

    pub(crate) fn replace(&self, draft: Draft, sandbox: &Id) -> Result<()> {
        draft.0.persist(self.image_of(sandbox))?;
        Ok(File::open(&self.dir)?.sync_all()?)
    }

    pub(crate) fn erase(&self, sandbox: &Id) -> Result<()> {
        paths::remove_if_present(&self.image_of(sandbox).with_extension(ASIDE))?;
        let image = paths::if_present(File::open(self.image_of(sandbox)))?;
        paths::remove_if_present(&self.image_of(sandbox))?;
        File::open(&self.dir)?.sync_all()?;
        // The last close is what frees its blocks, and nobody need wait for that.
        tokio::task::spawn_blocking(move || drop(image));
        Ok(())
    }

    pub(crate) fn mount(&self, sandbox: &Id) -> Result<Arc<Volume>> {
        self.mount_image(&self.image_of(sandbox))
    }

    pub(crate) fn mount_draft(&self, draft: &Draft) -> Result<Arc<Volume>> {
        self.mount_image(&draft.0)
    }

    /// Takes hold of a volume that a surviving container has mounted.
    pub(crate) fn adopt(&self, sandbox: &Id, device: u32) -> Result<Arc<Volume>> {
        let inode = fs::metadata(self.image_of(sandbox))?.ino();
        self.remember(inode, &LoopDevice::holding(device, inode)?)
    }

    fn mount_image(&self, path: &Path) -> Result<Arc<Volume>> {
        let image = File::options().read(true).write(true).open(path).context("no volume")?;
        if let Some(volume) = self.mounted_or_claimed(&image)? {
            return Ok(volume);
        }
        let inode = image.metadata()?.ino();
        let mount = || self.remember(inode, &LoopDevice::attach(&image)?);
        if !image::has_errors(&image)?
            && let Ok(volume) = mount()
        {
            return Ok(volume);
        }
        tracing::warn!("checking {}, which has errors", path.display());
        image::check(path, &image)?;
        mount()?.with_orphans_in_sight()
    }

    /// With none, nothing else can mount the image for as long as this file is open.
    fn mounted_or_claimed(&self, image: &File) -> Result<Option<Arc<Volume>>> {
        let (inode, began) = (image.metadata()?.ino(), Instant::now());
        loop {
            let volume = self.mounted.lock().get(&inode).and_then(Weak::upgrade);
            if volume.is_some() || try_claim(image, began)? {
                return Ok(volume);
            }
        }
    }

    fn remember(&self, inode: u64, device: &LoopDevice) -> Result<Arc<Volume>> {
        let volume = Arc::new(Volume::mount(device)?);
        let mut mounted = self.mounted.lock();
        mounted.retain(|_, volume| volume.strong_count() > 0);
        mounted.insert(inode, Arc::downgrade(&volume));
        Ok(volume)
    }

    /// A volume of the usual size is a copy of one that was formatted once.
    fn template(&self, tree: Option<&Path>, size_mb: u32) -> Result<File> {
        let name = tree.and_then(Path::file_name).unwrap_or("empty".as_ref()).display();
        let path = self.templates.join(format!("{name}-{size_mb}-v{}.img", image::FORMAT));
        if !path.exists() {
            let template = NamedTempFile::new_in(&self.templates)?;
            image::format(&template, tree, size_mb)?;
            template.as_file().sync_all()?;
            template.persist(&path)?;
        }
        Ok(File::open(path)?)
    }

    fn image_of(&self, sandbox: &Id) -> PathBuf {
        self.dir.join(file_name(sandbox))
    }
}

pub(crate) fn file_name(sandbox: &Id) -> String {
    format!("{sandbox}.img")
}

/// A loop device keeps its file open, and so this lock, until it is freed. Two devices on one
/// image would corrupt it. Waits a moment before it says no.
fn try_claim(image: &File, began: Instant) -> Result<bool> {
    match image.try_lock() {
        Ok(()) => return Ok(true),
        Err(TryLockError::WouldBlock) => sleep(Duration::from_millis(2)),
        Err(TryLockError::Error(error)) => return Err(error.into()),
    }
    ensure!(began.elapsed() < UNMOUNT_DEADLINE, "a volume is still in use");
    Ok(false)
}

pub(crate) fn remove_drafts(paths: &Paths) -> Result<()> {
    let is_draft = |name: &std::ffi::OsStr| name.to_string_lossy().starts_with(DRAFT_PREFIX);
    let images = paths::entries(&paths.volumes())?;
    let mut drafts = images.iter().filter(|image| image.file_name().is_some_and(is_draft));
    drafts.try_for_each(|draft| paths::remove_if_present(draft))
}
