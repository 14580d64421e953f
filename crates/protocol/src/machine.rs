//! What the server asks of the machine, which runs as root. Requests carry ids and limits, never
//! paths or OCI specs. Both ends are the same binary, so this protocol changes freely.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize};

use crate::{Env, Id, ImageId, Slug, api::Outbound, archive::Reading, code};

/// Where an instance's sockets are.
#[derive(Debug, Clone)]
pub struct Sockets(PathBuf);

impl Sockets {
    pub fn in_run_dir(run_dir: &Path) -> Self {
        Self(run_dir.join("sockets"))
    }

    pub fn dir(&self) -> &Path {
        &self.0
    }

    pub fn machine(&self) -> PathBuf {
        self.0.join("machine")
    }

    pub fn guest(&self, container: &Id) -> PathBuf {
        self.0.join(container.as_str())
    }
}

/// Each variant names the `T` of the `Result<T>` that answers it, and what follows.
/// All can be repeated safely.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// → `Catalog`
    Catalog,
    /// → `Kernel`, that of new containers.
    Kernel,
    /// → `Vec<(Container, bool)>`, those that exist and whether each is frozen;
    /// then an `Event` for each thing that befalls one
    /// of them, or the host.
    Watch,
    /// Keeps a few containers of this shape ready, each around an empty volume. → `()`
    KeepReady(Shape),

    /// Makes a new container for a sandbox, in place of any that it has. Hanging up gives up.
    /// → `Container`
    Start(Start),
    /// → `()`
    Freeze { sandbox: Id },
    /// → `()`
    Thaw { sandbox: Id },
    /// Ends the sandbox's container, if it has one, and keeps its volume mounted for the next.
    /// → `()`
    Retire { sandbox: Id },
    /// Ends the sandbox's container, if it has one, and unmounts its volume. → `()`
    Stop { sandbox: Id },
    /// As `Stop`, but with no grace: no process runs again. → `()`
    Kill { sandbox: Id },
    /// Kills the sandbox's container and removes its volume. → `()`
    Erase { sandbox: Id },
    /// Copies a volume as it is at one instant, under an id that has none. → `()`
    CopyVolume { from: Id, to: Id },
    /// As `CopyVolume`, for a backup. → `String`, the copy's name among the volumes, which it has
    /// until the caller hangs up.
    LendCopy { sandbox: Id },
    /// Replaces the rules of the sandbox's container, if it has one. → `()`
    Restrict { sandbox: Id, outbound: Outbound },
    /// → `LogRange`, then one chunk with the bytes.
    ReadLog { sandbox: Id, service: Slug, offset: u64 },
    /// → `Vec<Gauges>`, one for each.
    Measure { sandboxes: Vec<Id> },

    /// Zips the sandbox's files, and changes nothing. Hanging up gives up.
    /// → `()`, then the zip's data among `Report`s.
    Pack { sandbox: Id, files: Files, disk_mb: u32, keep: Vec<String> },
    /// Makes a zip the sandbox's files, if all goes well, and kills any container that it has.
    /// → `()`; the zip's descriptor is taken; then `Report`s, and `()` once it is all on disk.
    Unpack { sandbox: Id, disk_mb: u32, reading: Reading, sets_volume_aside: bool },
    /// Works on the sandbox's code. Files that are archived are unpacked for the occasion.
    /// → `()`; the archive's descriptor is taken, if it holds the files; then `Report`s.
    Code { sandbox: Id, files: Files, disk_mb: u32, keep: Vec<String>, job: code::Job },

    /// → `bool`
    HasImage { image: ImageId, shelf: Option<Id> },
    /// Takes one body for each layer, lowest first, each a plain tar. → `()`
    ImportImage { image: ImageId, shelf: Option<Id>, env: Env, layers: usize },
    /// Removes the other images of a shelf, which no container may be using. → `()`
    KeepOnShelf { shelf: Id, images: Vec<ImageId> },
    /// Removes from the shared cache what no instance has needed for `grace`. This one needs these
    /// images, and those of its containers. → `()`
    ClearCache { needed: Vec<ImageId>, grace: Duration },
}

/// What answers a container's system calls.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kernel {
    #[default]
    Host,
    Gvisor,
}

impl Kernel {
    /// gVisor is known by its program's name.
    pub fn of_runtime(program: &Path) -> Self {
        let name = program.file_name().unwrap_or_default();
        if name.as_encoded_bytes().starts_with(b"runsc") { Self::Gvisor } else { Self::Host }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Catalog {
    pub default_image: ImageId,
    pub starters: Vec<Starter>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Starter {
    pub name: Slug,
    pub description: String,
    /// The command of its `dev` service.
    pub command: String,
    pub port: u16,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Limits {
    pub memory_mb: u32,
    pub cpus: f64,
    pub disk_mb: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { memory_mb: 2048, cpus: 2.0, disk_mb: 10 * 1024 }
    }
}

/// All that makes one container differ from another, apart from its files.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub image: ImageId,
    pub limits: Limits,
    pub fittings: Fittings,
}

/// What a container has beyond its image and its own volume. It is stored as JSON.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fittings {
    /// A set of images that belong to one app, and are kept out of the shared cache. With one, the
    /// image may come from there, and `/workspace` is the image's and not the volume's.
    pub shelf: Option<Id>,
    /// Images of the shelf that are laid over the image, lowest first.
    pub layers: Vec<ImageId>,
    /// Another sandbox, whose `/data` it has in place of its own.
    pub data_of: Option<Id>,
    /// It may make user namespaces and mounts, as building an image does.
    pub nests: bool,
    /// Not even its root can write in `/workspace`.
    pub read_only: bool,
    /// It has all that the last container wrote, outside `/workspace` and `/data` too.
    pub keeps_layer: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Start {
    pub sandbox: Id,
    pub generation: u64,
    pub shape: Shape,
    pub files: Files,
}

/// Where a sandbox's files come from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Files {
    /// It has none yet.
    Empty,
    /// It has none yet, and begins with a starter's.
    Starter(Slug),
    /// Its volume. If that is missing the start fails: a sandbox never opens empty by accident.
    Volume,
    /// Its archive. A volume or a container that it still has is a leftover.
    Archive,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Container {
    pub id: Id,
    pub sandbox: Id,
    pub generation: u64,
    #[serde(default)]
    pub kernel: Kernel,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Container(Container, Mishap),
    /// Swap has not been enough. It is repeated for as long as that lasts.
    MemoryShort,
    /// Whether the host's disk is too full for any sandbox to start or resume.
    DiskFull(bool),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mishap {
    /// The container ended, whether or not that was asked for.
    Ended,
    /// The kernel killed one of its processes for memory.
    OutOfMemory,
    /// It is writing while the host's disk is below its floor.
    FillingDisk,
    DiskDamaged,
}

/// What a sandbox uses. What it does not have reads as zero.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Gauges {
    /// Since its container began.
    pub cpu_micros: u64,
    pub memory_bytes: u64,
    pub cache_bytes: u64,
    pub swap_bytes: u64,
    pub disk_bytes: u64,
    /// Known only while its volume is mounted.
    pub disk_free_bytes: Option<u64>,
    /// The kernel has met errors on its volume, which may no longer take writes.
    pub is_disk_damaged: bool,
}

/// The offsets of the bytes that follow. `start` is past the offset asked for if those are gone.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogRange {
    pub start: u64,
    pub end: u64,
    /// Where the whole log ends at present.
    pub log_end: u64,
}
