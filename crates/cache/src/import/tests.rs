//! Imports of real tars through a real connection. They need root.

use std::{
    os::unix::fs::{FileTypeExt, MetadataExt},
    path::PathBuf,
};

use tar::{Builder, EntryType, Header};
use tempfile::TempDir;
use tokio::net::UnixStream;

use super::*;

const TIME: u64 = 1_600_000_000;

struct Layer(Builder<Vec<u8>>);

fn layer() -> Layer {
    Layer(Builder::new(Vec::new()))
}

impl Layer {
    /// Writes the path unchecked, as a hostile author would.
    fn with(mut self, kind: EntryType, path: &str, data: &str, edit: impl Fn(&mut Header)) -> Self {
        let mut header = Header::new_gnu();
        header.set_entry_type(kind);
        header.set_mode(0o755);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(TIME);
        header.set_size(data.len() as u64);
        edit(&mut header);
        header.set_cksum();
        self.0.append_pax_extensions([("path", path.as_bytes())]).unwrap();
        self.0.append(&header, data.as_bytes()).unwrap();
        self
    }

    fn file(self, path: &str, text: &str) -> Self {
        self.with(EntryType::Regular, path, text, |_| ())
    }

    fn other(self, kind: EntryType, path: &str) -> Self {
        self.with(kind, path, "", |_| ())
    }

    fn link(self, kind: EntryType, path: &str, target: impl AsRef<Path>) -> Self {
        self.with(kind, path, "", |header| header.set_link_name(&target).unwrap())
    }

    fn tar(self) -> Vec<u8> {
        self.0.into_inner().unwrap()
    }
}

struct Trial {
    dir: TempDir,
    allowance: Allowance,
    ends_bodies: bool,
}

fn trial() -> Trial {
    Trial { dir: TempDir::new().unwrap(), allowance: Allowance::FOR_AN_IMAGE, ends_bodies: true }
}

impl Trial {
    /// The root folder; or the refusal, once it is seen to have left nothing.
    async fn import(&self, layers: &[Vec<u8>]) -> Result<PathBuf, String> {
        let cache = Cache::open(self.dir.path()).unwrap();
        let id = "a".repeat(64).parse().unwrap();
        let env = Env::from([("PATH".into(), "/bin".into())]);
        let (near, far) = UnixStream::pair().unwrap();
        let send = async {
            let mut writer = wire::Connection::new(near).writer;
            for layer in layers {
                writer.data(layer).await?;
                if self.ends_bodies {
                    writer.end_body().await?;
                }
            }
            io::Result::Ok(())
        };
        let receive = async {
            let mut reader = wire::Connection::new(far).reader;
            cache.import_within(self.allowance, &id, env.clone(), layers.len(), &mut reader).await
        };
        let (_, outcome) = tokio::join!(send, receive);

        assert!(names(&cache.drafts_dir()).is_empty());
        let image = cache.image(&id).unwrap();
        assert_eq!(image.as_ref().map(|image| &image.env), outcome.as_ref().ok().map(|()| &env));
        outcome.map(|()| image.unwrap().rootfs).map_err(|error| {
            assert_eq!(error.code, Code::ImageUnavailable);
            error.message
        })
    }

    async fn refuses(&self, tar: Vec<u8>, cause: &str) {
        let message = self.import(&[tar]).await.unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

fn names(dir: &Path) -> Vec<String> {
    let entries = fs::read_dir(dir).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[tokio::test]
async fn owners_modes_times_and_links_survive() {
    let trial = trial();
    let tar = layer()
        .other(EntryType::Directory, "./")
        .with(EntryType::Directory, "./tmp/", "", |header| header.set_mode(0o1777))
        .with(EntryType::Regular, "./tmp/su", "program", |header| {
            header.set_mode(0o4750);
            header.set_uid(7);
            header.set_gid(8);
        })
        .link(EntryType::Link, "twin", "tmp/su")
        .link(EntryType::Symlink, "dangling", "/nowhere")
        .other(EntryType::Fifo, "pipe")
        .tar();
    let root = trial.import(&[tar]).await.unwrap();

    let stat = |path| root.join(path).symlink_metadata().unwrap();
    let su = stat("tmp/su");
    assert_eq!((su.mode() & 0o7777, su.uid(), su.gid()), (0o4750, 7, 8));
    assert_eq!(stat("twin").ino(), su.ino());
    assert_eq!(stat("tmp").mode() & 0o7777, 0o1777);
    assert_eq!(fs::read_link(root.join("dangling")).unwrap(), Path::new("/nowhere"));
    assert!(stat("pipe").file_type().is_fifo());
    for path in ["tmp", "tmp/su", "dangling"] {
        assert_eq!(stat(path).mtime() as u64, TIME, "{path}");
    }
}

#[tokio::test]
async fn upper_layers_replace_and_hide_only_lower_ones() {
    let trial = trial();
    let lower = layer()
        .file("gone/deep/file", "")
        .file("opaque/old", "")
        .file("opaque/shared/old", "")
        .file("was-folder/file", "")
        .file("was-file", "")
        .file("usr/bin/sh", "old")
        .link(EntryType::Link, "usr/bin/dash", "usr/bin/sh")
        .link(EntryType::Symlink, "bin", "/usr/bin");
    let upper = layer()
        .file(".wh.gone", "")
        .file(".wh.never-there", "")
        .file("opaque/shared/before", "")
        .file("opaque/.wh..wh..opq", "")
        .file("opaque/after", "")
        .file("was-folder", "file")
        .other(EntryType::Directory, "was-file")
        .file("bin/sh", "new")
        .file("usr/bin/.wh.sh", "");
    let root = trial.import(&[lower.tar(), upper.tar()]).await.unwrap();

    assert_eq!(names(&root), ["bin", "opaque", "usr", "was-file", "was-folder"]);
    assert_eq!(names(&root.join("opaque")), ["after", "shared"]);
    assert_eq!(names(&root.join("opaque/shared")), ["before"]);
    assert!(root.join("was-file").is_dir());
    for (path, text) in [("was-folder", "file"), ("usr/bin/sh", "new"), ("usr/bin/dash", "old")] {
        assert_eq!(fs::read_to_string(root.join(path)).unwrap(), text);
    }
}

#[tokio::test]
async fn devices_and_extended_attributes_are_left_out() {
    let trial = trial();
    let mut tar = layer().other(EntryType::Char, "null").other(EntryType::Block, "disk");
    let opaque = "trusted.overlay.opaque";
    tar.0.append_pax_extensions([(&*format!("SCHILY.xattr.{opaque}"), &b"y"[..])]).unwrap();
    tar.0.append_dir("folder", trial.dir.path()).unwrap();
    let root = trial.import(&[tar.tar()]).await.unwrap();

    assert_eq!(names(&root), ["folder"]);
    let attribute = rustix::fs::getxattr(root.join("folder"), opaque, &mut [0; 8]);
    assert_eq!(attribute, Err(rustix::io::Errno::NODATA));
}

#[tokio::test]
async fn nothing_reaches_outside_the_image() {
    let outside = TempDir::new().unwrap();
    let secret = outside.path().join("secret");
    fs::write(&secret, "kept").unwrap();
    let twin = outside.path().to_str().unwrap();

    let through_symlinks = layer()
        .other(EntryType::Directory, twin)
        .link(EntryType::Symlink, "absolute", twin)
        .link(EntryType::Symlink, "relative", format!("../../../../../../../..{twin}"))
        .file("absolute/.wh.secret", "")
        .file("relative/.wh..wh..opq", "")
        .file("relative/secret", "changed")
        .file("absolute/planted", "");
    let trial = trial();
    trial.refuses(layer().link(EntryType::Link, "stolen", &secret).tar(), "No such file").await;
    trial.refuses(layer().file("../../planted", "").tar(), "`..`").await;
    trial.refuses(layer().file("etc/.wh...", "").tar(), "names no file").await;
    let root = trial.import(&[through_symlinks.tar()]).await.unwrap();

    assert_eq!(names(&root.join(&twin[1..])), ["planted", "secret"]);
    assert_eq!(names(outside.path()), ["secret"]);
    assert_eq!(fs::read_to_string(secret).unwrap(), "kept");
}

#[tokio::test]
async fn sizes_are_bounded() {
    let small = Trial { allowance: Allowance { bytes: 4000, entries: 3 }, ..trial() };
    let half = "x".repeat(2001);
    small.refuses(layer().file("a", &half).file("b", &half).tar(), "too many bytes").await;
    small.refuses(vec![0; 8192], "too many bytes").await;
    let four_files = ["a", "b", "c", "d"].iter().fold(layer(), |layer, name| layer.file(name, ""));
    small.refuses(four_files.tar(), "too many files").await;
    small.refuses(layer().file("a/b/c/d", "").tar(), "too many files").await;
    small.refuses(layer().file(&"a/".repeat(200), "").tar(), "nested too deeply").await;
    small.refuses(layer().file(&"a".repeat(2 << 20), "").tar(), "headers are too long").await;
}

#[tokio::test]
async fn a_layer_that_is_not_whole_leaves_nothing() {
    let tar = layer().file("file", &"x".repeat(4096)).tar();
    Trial { ends_bodies: false, ..trial() }.refuses(tar.clone(), "cut short").await;
    trial().refuses(tar[..2048].to_vec(), "ends inside this file").await;
    trial().refuses(b"not a tar ".repeat(100), "Layer 1").await;
}
