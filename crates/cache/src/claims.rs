//! Which instances need each image and starter, and the removal of those that none does.
//!
//! A claim is an empty file, `claims/INSTANCE/ENTRY`, as old as the entry's last use. Only its own
//! instance lets it lapse, so one that is stopped keeps all that it had. An entry goes with its last
//! claim. Claims are made under a shared lock, and lapse under an exclusive one.

use std::{
    collections::HashSet,
    ffi::{OsStr, OsString},
    fs::{self, File},
    io,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use sablon_protocol::ImageId;

use crate::{Cache, draft::Draft, make_private};

/// A link to the instance's data folder.
const HOME: &str = ".data";
/// An instance in a container has a data folder that others cannot see, and renews its claims
/// more often than this.
const LEAST_GRACE_FOR_OTHERS: Duration = Duration::from_hours(24);

/// One instance's.
pub struct Claims {
    cache: Cache,
    dir: PathBuf,
    data_dir: PathBuf,
}

impl Cache {
    pub fn claims_of(&self, instance: &str, data_dir: &Path) -> Claims {
        let dir = self.dir.join("claims").join(instance);
        Claims { cache: self.clone(), dir, data_dir: data_dir.into() }
    }
}

impl Claims {
    /// To be made before looking for the image: if it is there then, it stays.
    pub fn make(&self, image: &ImageId) -> io::Result<()> {
        let turn = File::open(self.cache.dir.join("images"))?;
        turn.lock_shared()?;
        self.renew(image.as_str().as_ref())
    }

    /// Renews the claims on `needed`, or with `None` on everything, and on this version's default
    /// image and starters. The others lapse after `grace`. Returns the names of what was removed.
    pub fn review(&self, needed: Option<&[ImageId]>, grace: Duration) -> io::Result<Vec<String>> {
        let Cache { dir, recipes } = &self.cache;
        // Dropped last, so that nobody waits while its contents are deleted.
        let bin = Draft::new(&self.cache.drafts_dir())?;
        let turn = File::open(dir.join("images"))?;
        turn.lock()?;

        let mut entries = list(&dir.join("images"))?;
        entries.extend(list(&dir.join("starters"))?);
        let images = needed.into_iter().flatten().chain([&recipes.image.id]);
        let starters = recipes.starters.iter().map(|recipe| self.cache.starter_dir(recipe));
        let wanted = Vec::from_iter(images.map(|id| self.cache.image_dir(id)).chain(starters));
        // One that nobody has claimed may be an earlier version's, so it gets a grace too.
        let claimed = self.all_claimed()?;
        for entry in &entries {
            if needed.is_none() || wanted.contains(entry) || !claimed.contains(name_of(entry)) {
                self.renew(name_of(entry))?;
            }
        }
        let renewed = |claim: &Path| needed.is_none() || wanted.iter().any(|it| same(it, claim));

        for instance in list(&dir.join("claims"))? {
            if instance == self.dir {
                lapse(&instance, grace, renewed)?;
            } else if instance.join(HOME).try_exists().is_ok_and(|exists| !exists) {
                lapse(&instance, grace.max(LEAST_GRACE_FOR_OTHERS), |_| false)?;
                if claims_in(&instance)?.is_empty() {
                    fs::remove_dir_all(instance)?;
                }
            }
        }

        let claimed = self.all_claimed()?;
        entries.retain(|entry| !claimed.contains(name_of(entry)));
        for entry in &entries {
            // It leaves whole or not at all, as it came.
            fs::rename(entry, bin.result().join(name_of(entry)))?;
        }
        let removed = Vec::from_iter(entries.iter().map(|it| name_of(it).display().to_string()));
        // The volumes that were formatted with those starters.
        for volume in list(&dir.join("volumes"))? {
            let name = name_of(&volume).to_string_lossy();
            if removed.iter().any(|starter| name.starts_with(&format!("{starter}-"))) {
                fs::rename(&volume, bin.result().join(&*name))?;
            }
        }
        Ok(removed)
    }

    fn renew(&self, entry: &OsStr) -> io::Result<()> {
        if !self.dir.join(HOME).is_symlink() {
            make_private(&self.dir, &[""])?;
            match symlink(&self.data_dir, self.dir.join(HOME)) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                linked => linked?,
            }
        }
        let claim = File::options().create(true).append(true).open(self.dir.join(entry))?;
        claim.set_modified(SystemTime::now())
    }

    fn all_claimed(&self) -> io::Result<HashSet<OsString>> {
        let mut claimed = HashSet::new();
        for instance in list(&self.cache.dir.join("claims"))? {
            claimed.extend(claims_in(&instance)?.iter().map(|claim| name_of(claim).to_owned()));
        }
        Ok(claimed)
    }
}

fn lapse(instance: &Path, grace: Duration, is_spared: impl Fn(&Path) -> bool) -> io::Result<()> {
    for claim in claims_in(instance)? {
        if !is_spared(&claim) && claim.metadata()?.modified()?.elapsed().is_ok_and(|it| it > grace)
        {
            fs::remove_file(claim)?;
        }
    }
    Ok(())
}

fn claims_in(instance: &Path) -> io::Result<Vec<PathBuf>> {
    Ok(list(instance)?.into_iter().filter(|path| !path.ends_with(HOME)).collect())
}

fn list(dir: &Path) -> io::Result<Vec<PathBuf>> {
    match fs::read_dir(dir) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries?.map(|entry| Ok(entry?.path())).collect(),
    }
}

fn name_of(path: &Path) -> &OsStr {
    path.file_name().unwrap_or_default()
}

fn same(entry: &Path, claim: &Path) -> bool {
    name_of(entry) == name_of(claim)
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    const WEEK: Duration = Duration::from_hours(7 * 24);

    struct Scene {
        dir: TempDir,
        cache: Cache,
    }

    impl Scene {
        fn new() -> Self {
            let dir = TempDir::new().unwrap();
            Self { cache: Cache::open(&dir.path().join("cache")).unwrap(), dir }
        }

        fn instance(&self, name: &str) -> Claims {
            fs::create_dir(self.dir.path().join(name)).unwrap();
            self.cache.claims_of(name, &self.dir.path().join(name))
        }

        fn image(&self, digit: &str) -> ImageId {
            let id = digit.repeat(64).parse().unwrap();
            fs::create_dir(self.cache.image_dir(&id)).unwrap();
            id
        }

        /// What `instance` removes once every claim has aged past the grace.
        fn later(&self, instance: &Claims, needed: Option<&[ImageId]>) -> Vec<String> {
            for folder in list(&self.cache.dir.join("claims")).unwrap() {
                for claim in claims_in(&folder).unwrap() {
                    File::open(claim).unwrap().set_modified(SystemTime::now() - 2 * WEEK).unwrap();
                }
            }
            instance.review(needed, WEEK).unwrap()
        }
    }

    #[test]
    fn what_an_earlier_version_made_goes_after_a_grace_and_the_present_ones_stay() {
        let scene = Scene::new();
        let (ours, old, cache) = (scene.instance("ours"), scene.image("a"), &scene.cache);
        let present = cache.starter_dir(&cache.recipes.starters[0]);
        let kept = [
            cache.image_dir(&cache.recipes.image.id),
            cache.dir.join(format!("volumes/{}-10240-v1.img", name_of(&present).display())),
            present,
        ];
        let gone = ["starters/next-0123", "volumes/next-0123-10240-v1.img"];
        let gone = gone.map(|path| cache.dir.join(path));
        kept.iter().chain(&gone).for_each(|path| fs::create_dir_all(path).unwrap());

        assert!(ours.review(Some(&[]), WEEK).unwrap().is_empty());
        assert!(scene.later(&ours, None).is_empty(), "a container's images are unknown");
        assert_eq!(scene.later(&ours, Some(&[])), [old.as_str(), "next-0123"]);
        assert!(kept.iter().all(|path| path.exists()) && !gone.iter().any(|path| path.exists()));
        assert!(list(&cache.drafts_dir()).unwrap().is_empty());
    }

    #[test]
    fn a_stopped_instance_keeps_its_images_until_its_data_folder_has_gone() {
        let scene = Scene::new();
        let (ours, theirs, image) =
            (scene.instance("ours"), scene.instance("theirs"), scene.image("a"));
        ours.make(&image).and(theirs.make(&image)).unwrap();
        assert!(scene.later(&ours, Some(&[])).is_empty());

        fs::remove_dir(&theirs.data_dir).and(theirs.make(&image)).unwrap();
        assert!(ours.review(Some(&[]), Duration::ZERO).unwrap().is_empty(), "it may be hidden");
        assert_eq!(scene.later(&ours, Some(&[])), [image.as_str()]);
        assert!(!theirs.dir.exists());
    }

    #[test]
    fn an_image_that_a_pull_has_found_stays_whatever_a_review_does_meanwhile() {
        let scene = Scene::new();
        let (ours, theirs) = (scene.instance("ours"), scene.instance("theirs"));
        for round in 0..200 {
            let image = scene.image("a");
            ours.make(&image).unwrap();
            let was_found = std::thread::scope(|scope| {
                scope.spawn(|| ours.review(Some(&[]), Duration::ZERO).unwrap());
                std::thread::sleep(Duration::from_micros(round * 5));
                theirs.make(&image).unwrap();
                scene.cache.image_dir(&image).exists()
            });
            assert_eq!(scene.cache.image_dir(&image).exists(), was_found);
            theirs.review(Some(&[]), Duration::ZERO).unwrap();
        }
    }
}
