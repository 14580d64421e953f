//! A folder in the making, which joins the cache whole or not at all.
//!
//! Its maker holds a lock on it, so a draft without one was left by a process that died.

use std::{
    fs::{self, File},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use tempfile::TempDir;

pub(crate) struct Draft {
    dir: TempDir,
    lock: File,
}

impl Draft {
    pub(crate) fn new(drafts: &Path) -> io::Result<Self> {
        // Keeps a sweep from seeing the new folder before it is locked.
        let _drafts = lock(drafts)?;
        let dir = TempDir::with_prefix_in("draft-", drafts)?;
        let lock = lock(dir.path())?;
        let draft = Self { dir, lock };
        fs::create_dir(draft.result())?;
        Ok(draft)
    }

    /// What [`Self::publish`] keeps.
    pub(crate) fn result(&self) -> PathBuf {
        self.dir.path().join("result")
    }

    /// Room for what is needed only meanwhile.
    pub(crate) fn scratch(&self) -> PathBuf {
        self.dir.path().join("scratch")
    }

    /// If another instance got there first, its equal result stays.
    pub(crate) fn publish(self, destination: &Path) -> io::Result<()> {
        rustix::fs::syncfs(&self.lock)?;
        match fs::rename(self.result(), destination) {
            Err(error) if error.kind() != ErrorKind::DirectoryNotEmpty => Err(error),
            _ => File::open(destination.join(".."))?.sync_all(),
        }
    }
}

/// Removes the drafts that nobody is working on.
pub(crate) fn sweep(drafts: &Path) -> io::Result<()> {
    let _drafts = lock(drafts)?;
    for entry in fs::read_dir(drafts)? {
        let path = entry?.path();
        if File::open(&path).is_ok_and(|draft| draft.try_lock().is_ok()) {
            // Whatever resists, such as a dying build's last file, goes with the next sweep.
            let _ = fs::remove_dir_all(path);
        }
    }
    Ok(())
}

fn lock(dir: &Path) -> io::Result<File> {
    let file = File::open(dir)?;
    file.lock()?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_takes_abandoned_drafts_and_spares_live_ones() {
        let drafts = TempDir::new().unwrap();
        let abandoned = drafts.path().join("draft-abandoned");
        fs::create_dir_all(abandoned.join("result/rootfs")).unwrap();
        let live = Draft::new(drafts.path()).unwrap();

        sweep(drafts.path()).unwrap();

        assert!(!abandoned.exists());
        assert!(live.result().exists());
    }

    #[test]
    fn the_first_of_two_equal_drafts_wins() {
        let (drafts, images) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        let image = images.path().join("image");
        for maker in ["first", "second"] {
            let draft = Draft::new(drafts.path()).unwrap();
            fs::write(draft.result().join("maker"), maker).unwrap();
            draft.publish(&image).unwrap();
        }
        assert_eq!(fs::read_to_string(image.join("maker")).unwrap(), "first");
        assert_eq!(fs::read_dir(drafts.path()).unwrap().count(), 0);
    }
}
