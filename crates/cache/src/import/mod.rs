//! Flattens an image's layers, which are hostile, into one root folder.

mod body;
mod layer;
#[cfg(test)]
mod tests;
mod tree;

use std::{
    fs,
    io::{self, ErrorKind, Read},
    os::unix::fs::chroot,
    path::Path,
    thread,
};

use rustix::{fs::Mode, thread::UnshareFlags};
use sablon_protocol::{Code, Env, Error, ImageId, OrInternal, Result, wire};

use self::{body::Bodies, layer::Allowance};
use crate::{
    Cache, ENV_FILE, ROOTFS,
    draft::{self, Draft},
    make_private,
};

impl Cache {
    /// Reads one body for each layer, lowest first. The image is kept only once the last has ended.
    pub async fn import(
        &self,
        id: &ImageId,
        env: Env,
        layers: usize,
        from: &mut wire::Reader,
    ) -> Result<()> {
        self.import_within(Allowance::FOR_AN_IMAGE, id, env, layers, from).await
    }

    /// For an image that is one layer. Blocks.
    pub fn import_layer(&self, id: &ImageId, env: &Env, layer: impl Read + Send) -> Result<()> {
        let mut allowance = Allowance::FOR_AN_IMAGE;
        assemble(&self.drafts_dir(), &self.image_dir(id), env, || apply(layer, 1, &mut allowance))
    }

    async fn import_within(
        &self,
        allowance: Allowance,
        id: &ImageId,
        env: Env,
        layers: usize,
        from: &mut wire::Reader,
    ) -> Result<()> {
        make_private(&self.dir, &["drafts", "images"]).map_err(host_failure)?;
        let (feeder, bodies) = body::channel(layers);
        let (drafts, destination) = (self.drafts_dir(), self.image_dir(id));
        let mut unpacking = tokio::task::spawn_blocking(move || {
            assemble(&drafts, &destination, &env, || unpack(bodies, allowance))
        });
        let outcome = tokio::select! {
            outcome = &mut unpacking => outcome,
            () = feeder.feed(from) => unpacking.await,
        };
        outcome.or_internal("importing an image")?
    }
}

fn assemble(
    drafts: &Path,
    destination: &Path,
    env: &Env,
    unpack: impl FnOnce() -> Result<()> + Send,
) -> Result<()> {
    draft::sweep(drafts).map_err(host_failure)?;
    let draft = Draft::new(drafts).map_err(host_failure)?;
    let rootfs = draft.result().join(ROOTFS);
    fs::create_dir(&rootfs).map_err(host_failure)?;
    confined_to(&rootfs, unpack).map_err(host_failure)??;

    let env = serde_json::to_vec(env).or_internal("encoding an image's environment")?;
    fs::write(draft.result().join(ENV_FILE), env).map_err(host_failure)?;
    draft.publish(destination).map_err(host_failure)
}

/// Runs `work` on a thread for which `root` is `/`, so that no path or symlink leads out of it.
fn confined_to<T: Send>(root: &Path, work: impl FnOnce() -> T + Send) -> io::Result<T> {
    thread::scope(|scope| {
        let confined = scope.spawn(|| {
            #[allow(unsafe_code)]
            // SAFETY: only the root, working folder and umask are unshared. Unsharing is unsafe
            // for the descriptor table, which stays shared.
            unsafe { rustix::thread::unshare_unsafe(UnshareFlags::FS) }?;
            chroot(root)?;
            std::env::set_current_dir("/")?;
            rustix::process::umask(Mode::from_raw_mode(0o022));
            rustix::fs::chmod("/", Mode::from_raw_mode(0o755))?;
            Ok(work())
        });
        confined.join().map_err(|_| io::Error::other("the confined thread panicked"))?
    })
}

fn unpack(mut bodies: Bodies, mut allowance: Allowance) -> Result<()> {
    let mut number = 0;
    while let Some(body) = bodies.next_body() {
        number += 1;
        apply(body, number, &mut allowance)?;
    }
    Ok(())
}

fn apply(layer: impl Read, number: usize, allowance: &mut Allowance) -> Result<()> {
    layer::apply(layer, allowance).map_err(|error| match error.kind() {
        ErrorKind::StorageFull => host_failure(error),
        _ => Code::ImageUnavailable
            .because(format!("Layer {number} of the image cannot be unpacked: {error}.")),
    })
}

fn host_failure(error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::StorageFull => Code::DiskFull.because("The machine has no room for the image."),
        _ => Error::internal(format_args!("importing an image: {error}")),
    }
}
