//! Writing a backup.

use std::{
    env::consts::ARCH,
    fs::{self, DirBuilder, File},
    io::{BufWriter, Read, Write},
    os::unix::fs::DirBuilderExt,
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use sablon_cache::Cache;
use sablon_protocol::{ImageId, api};
use serde::Serialize;

use crate::{
    Heading, Installation, Summary,
    format::{FORMAT, Item},
    images::{self, Described},
    inventory::{self, Inventory},
    was_cut_off,
};

/// Far above what a build may write.
const LARGEST_LOG: u64 = 256 << 20;

/// Higher levels take twice the time to save a tenth.
const LEVEL: i32 = 1;
const IMAGE_PART_BYTES: u64 = 16 << 20;

/// If this fails, what was written does not pass for a backup.
pub async fn write(of: &Installation, to: impl Write) -> Result<Summary> {
    let data_dir = of.paths.data_dir();
    ensure!(
        Item::Database.path_in(of).is_file() && !was_cut_off(data_dir),
        "{} holds no installation of Sablon; SABLON_DATA_DIR names another folder",
        data_dir.display()
    );
    let (key, scratch) = (secret_key(of)?, Scratch::take(data_dir.join("backing-up"))?);
    let (created_at, version) = (sablon_store::now(), env!("CARGO_PKG_VERSION").into());
    let Inventory { mut database, files, logs, images, mut summary } =
        Inventory::take(of, key, &scratch.0).await?;

    let mut out = Writer::new(to)?;
    let heading = Heading { format: FORMAT, version, created_at, architecture: ARCH.into() };
    out.json(&Item::Heading, &heading)?;
    out.bytes(&Item::SecretKey, hex::encode(key).as_bytes())?;
    out.file(&Item::Database, &mut database)?;
    for item in [Item::AdminToken].into_iter().chain(logs) {
        // Read whole, since a log may be growing.
        if let Some(file) = inventory::open(&item, of)? {
            let mut bytes = Vec::new();
            file.take(LARGEST_LOG).read_to_end(&mut bytes)?;
            out.bytes(&item, &bytes)?;
        }
    }
    for (item, mut file) in files {
        if let Item::Volume(sandbox) = &item {
            file = of.paths.still_of(sandbox, file).await?;
            summary.volumes += 1;
        }
        summary.archives += u64::from(matches!(item, Item::Archive { .. }));
        out.file(&item, &mut file)?;
    }
    let cache = Cache::open(&of.cache_dir)?;
    for (id, source) in images {
        match cache.image(&id)? {
            Some(image) => {
                out.image(&id, &image, source == api::Image::DEFAULT)?;
                summary.images += 1;
            }
            None => summary.warnings.push(format!(
                "The image {source} ({:.12}) has left the cache, and so is not in the backup.",
                id.as_str()
            )),
        }
    }
    out.json(&Item::Summary, &summary)?;
    out.finish().context("cannot write the backup")?;
    Ok(summary)
}

fn secret_key(of: &Installation) -> Result<[u8; 32]> {
    let from_file = || {
        let text = fs::read_to_string(Item::SecretKey.path_in(of)).ok()?;
        hex::FromHex::from_hex(text.trim()).ok()
    };
    of.secret_key.or_else(from_file).context(
        "the data folder has no secret key, without which variables are lost; give the server's \
         SABLON_SECRET_KEY",
    )
}

/// A folder that one backup has at a time. The next clears it, if this one is killed.
struct Scratch(PathBuf, #[expect(dead_code)] File);

impl Scratch {
    fn take(dir: PathBuf) -> Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(&dir)?;
        let lock = File::open(&dir)?;
        ensure!(lock.try_lock().is_ok(), "another backup of this installation is under way");
        fs::read_dir(&dir)?.try_for_each(|entry| fs::remove_file(entry?.path()))?;
        Ok(Self(dir, lock))
    }
}

struct Writer<W: Write>(tar::Builder<BufWriter<zstd::Encoder<'static, W>>>);

impl<W: Write> Writer<W> {
    fn new(to: W) -> Result<Self> {
        let mut frame = zstd::Encoder::new(to, LEVEL)?;
        frame.include_checksum(true)?;
        Ok(Self(tar::Builder::new(BufWriter::with_capacity(1 << 20, frame))))
    }

    /// Its holes stay holes.
    fn file(&mut self, item: &Item, file: &mut File) -> Result<()> {
        self.0.append_file(item.to_string(), file).with_context(|| format!("cannot write {item}"))
    }

    fn bytes(&mut self, item: &Item, bytes: &[u8]) -> Result<()> {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o600);
        header.set_mtime(sablon_store::now().as_second().unsigned_abs());
        let written = self.0.append_data(&mut header, item.to_string(), bytes);
        written.with_context(|| format!("cannot write {item}"))
    }

    fn json(&mut self, item: &Item, value: &impl Serialize) -> Result<()> {
        self.bytes(item, &serde_json::to_vec(value)?)
    }

    fn image(&mut self, id: &ImageId, image: &sablon_cache::Image, is_default: bool) -> Result<()> {
        self.json(&Item::Image(id.clone()), &Described::of(image, is_default)?)?;
        let mut tar = images::pack(image)?;
        let (mut layer, mut part) = (tar.stdout.take().context("tar has no output")?, Vec::new());
        for number in 0.. {
            part.clear();
            if layer.by_ref().take(IMAGE_PART_BYTES).read_to_end(&mut part)? == 0 {
                break;
            }
            self.bytes(&Item::ImagePart(id.clone(), number), &part)?;
        }
        // With 1 it says only that a file's times changed, as they do when somebody links to it.
        ensure!(matches!(tar.wait()?.code(), Some(0 | 1)), "tar could not read the image {id}");
        Ok(())
    }

    fn finish(self) -> std::io::Result<()> {
        self.0.into_inner()?.into_inner().map_err(|it| it.into_error())?.finish()?.flush()
    }
}
