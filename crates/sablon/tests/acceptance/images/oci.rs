//! Makes small OCI images around busybox: no `user` account, and no bash.

use std::{collections::BTreeMap, env, fs, io::Write, path::PathBuf, process::Command};

use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tar::{Builder, EntryType, Header};

pub(super) const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
pub(super) const INDEX: &str = "application/vnd.oci.image.index.v1+json";
pub(super) const OUR_ARCHITECTURE: &str =
    if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" };

pub(crate) struct Image {
    pub(super) config: Value,
    /// Each layer's media type and blob.
    pub(super) layers: Vec<(&'static str, Vec<u8>)>,
}

impl Image {
    /// Three layers: gzip, zstd and plain. `/etc/edition` and `$EDITION` tell images apart.
    ///
    /// Equal editions make equal images, which tests leave in the cache for one another.
    pub(crate) fn busybox(edition: &str) -> Self {
        let tars = [
            busybox_layer(),
            tar_of([("etc/edition", edition.as_bytes()), ("etc/hidden", b"")]),
            tar_of([("etc/.wh.hidden", &b""[..])]),
        ];
        let config = json!({
            "os": "linux",
            "architecture": OUR_ARCHITECTURE,
            "config": { "Env": ["PATH=/bin", format!("EDITION={edition}")] },
            "rootfs": { "type": "layers", "diff_ids": tars.each_ref().map(|tar| digest(tar)) },
        });
        let [lowest, middle, top] = tars;
        let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
        gzip.write_all(&lowest).unwrap();
        let layers = vec![
            ("application/vnd.oci.image.layer.v1.tar+gzip", gzip.finish().unwrap()),
            ("application/vnd.oci.image.layer.v1.tar+zstd", zstd::encode_all(&*middle, 1).unwrap()),
            ("application/vnd.oci.image.layer.v1.tar", top),
        ];
        Self { config, layers }
    }

    pub(super) fn for_architecture(mut self, architecture: &str) -> Self {
        self.config["architecture"] = architecture.into();
        self
    }

    /// Puts another plain layer on top of the others, in place of the highest.
    pub(super) fn topped_with(mut self, tar: Vec<u8>) -> Self {
        self.config["rootfs"]["diff_ids"][2] = digest(&tar).into();
        self.layers[2].1 = tar;
        self
    }

    pub(crate) fn id(&self) -> String {
        hex::encode(Sha256::digest(self.config.to_string()))
    }

    pub(super) fn cached_at(&self) -> PathBuf {
        let cache = env::var_os("SABLON_CACHE_DIR").unwrap_or("/var/cache/sablon".into());
        PathBuf::from(cache).join("images").join(self.id())
    }
}

/// Images under one index.
#[derive(Default)]
pub(crate) struct Layout {
    pub(super) blobs: BTreeMap<String, Vec<u8>>,
    pub(super) manifests: Vec<Value>,
}

impl Layout {
    pub(crate) fn of<'a>(images: impl IntoIterator<Item = &'a Image>) -> Self {
        let mut layout = Self::default();
        for Image { config, layers } in images {
            let config_type = "application/vnd.oci.image.config.v1+json";
            let manifest = json!({
                "schemaVersion": 2,
                "mediaType": MANIFEST,
                "config": layout.add(config_type, config.to_string().as_bytes()),
                "layers": Value::from_iter(layers.iter().map(|(kind, blob)| layout.add(kind, blob))),
            });
            let mut listed = layout.add(MANIFEST, manifest.to_string().as_bytes());
            listed["platform"] = json!({ "os": "linux", "architecture": config["architecture"] });
            layout.manifests.push(listed);
        }
        layout
    }

    fn add(&mut self, media_type: &str, blob: &[u8]) -> Value {
        self.blobs.insert(digest(blob), blob.to_vec());
        json!({ "mediaType": media_type, "digest": digest(blob), "size": blob.len() })
    }

    pub(super) fn index(&self) -> String {
        json!({ "schemaVersion": 2, "mediaType": INDEX, "manifests": self.manifests }).to_string()
    }

    pub(crate) fn tar(&self) -> Vec<u8> {
        let index = self.index();
        let path = |digest: &str| format!("blobs/{}", digest.replace(':', "/"));
        let blobs = self.blobs.iter().map(|(digest, blob)| (path(digest), &blob[..]));
        tar_of(blobs.chain([
            ("./index.json".into(), index.as_bytes()),
            ("oci-layout".into(), br#"{"imageLayoutVersion":"1.0.0"}"#),
        ]))
    }
}

pub(super) fn digest(bytes: &[u8]) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(bytes)))
}

pub(super) fn tar_of<'a>(files: impl IntoIterator<Item = (impl AsRef<str>, &'a [u8])>) -> Vec<u8> {
    let mut tar = Builder::new(Vec::new());
    for (path, data) in files {
        tar.append_data(&mut header(EntryType::Regular, data), path.as_ref(), data).unwrap();
    }
    tar.into_inner().unwrap()
}

fn busybox_layer() -> Vec<u8> {
    let program = fs::read("/bin/busybox").expect("busybox-static is installed");
    let applets = Command::new("/bin/busybox").arg("--list").output().unwrap().stdout;
    let mut tar = Builder::new(Vec::new());
    tar.append_data(&mut header(EntryType::Regular, &program), "bin/busybox", &*program).unwrap();
    for applet in str::from_utf8(&applets).unwrap().lines().filter(|name| *name != "busybox") {
        let path = format!("bin/{applet}");
        tar.append_link(&mut header(EntryType::Link, b""), path, "bin/busybox").unwrap();
    }
    tar.into_inner().unwrap()
}

fn header(kind: EntryType, data: &[u8]) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_size(data.len() as u64);
    header.set_mode(0o755);
    header.set_uid(0);
    header.set_gid(0);
    header
}
