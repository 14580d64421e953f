//! A folder laid out as a sandbox's volume, and a zip in a file.

use std::{
    fs::{self, File},
    io::Write,
    os::fd::AsFd,
    path::{Path, PathBuf},
    process::Command,
};

use rawzip::{ZipArchiveWriter, path::EntryPath};
use sablon_protocol::{
    Code, Result,
    archive::{Contents, Unpacked},
};
use sablon_workspace::{Damage, pack, unpack, verify};
use tempfile::{NamedTempFile, TempDir};

use crate::snapshot::{Content, Snapshot, snapshot};

/// `put PATH...` makes files that hold their own path, with their folders.
const HELPERS: &str = r#"
    put() { for p; do mkdir -p -- "$(dirname -- "$p")"; printf %s "$p" >"$p"; done; }
    git() { command git -c user.name=Test -c user.email=test@example.com "$@"; }
"#;

/// Runs a script that must succeed, and gives its output.
fn bash(folder: &Path, script: &str) -> String {
    let mut bash = Command::new("bash");
    bash.args(["-euo", "pipefail", "-c", &format!("{HELPERS}{script}")]).current_dir(folder);
    // Under a Git hook, the environment names the repository that is being worked on.
    bash.env_clear().env("PATH", env!("PATH")).env("LC_ALL", "C.UTF-8");
    let output = bash.output().unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(
        output.status.success(),
        "{script}\n{stdout}{}",
        String::from_utf8_lossy(&output.stderr)
    );
    stdout
}

pub(crate) struct Volume(TempDir);

impl Volume {
    pub(crate) fn empty() -> Self {
        let volume = Self(TempDir::new().unwrap());
        for folder in ["workspace", "data", "logs"] {
            fs::create_dir(volume.path(folder)).unwrap();
        }
        volume
    }

    pub(crate) fn with(script: &str) -> Self {
        let volume = Self::empty();
        volume.run(script);
        volume
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub(crate) fn handle(&self) -> File {
        File::open(self.0.path()).unwrap()
    }

    /// Runs a script in the workspace.
    pub(crate) fn run(&self, script: &str) -> String {
        bash(&self.path("workspace"), script)
    }

    /// The paths of all but the folders, in order.
    pub(crate) fn files(&self) -> Vec<String> {
        let files = self.snapshot().into_iter().filter(|(_, facts)| facts.content != Content::None);
        files.map(|(path, _)| path.to_string()).collect()
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        snapshot(self.handle())
    }

    pub(crate) fn try_pack(&self, keep: &[&str]) -> Result<(Zip, Contents)> {
        let zip = Zip::holding(b"");
        let keep: Vec<_> = keep.iter().map(ToString::to_string).collect();
        let contents = pack(self.handle().as_fd(), &keep, zip.0.as_file(), &|_| {})?;
        Ok((zip, contents))
    }

    pub(crate) fn pack(&self) -> (Zip, Contents) {
        self.try_pack(&[]).unwrap()
    }

    /// Checks that everything comes back as it was.
    pub(crate) fn round_trip(&self) -> (Zip, Volume) {
        let (zip, contents) = self.pack();
        zip.verify().unwrap();
        let (restored, unpacked) = zip.unpack(Damage::Refuse).unwrap();
        assert_eq!(unpacked, Unpacked { contents, lost: Vec::new() });
        let (before, after) = (self.snapshot(), restored.snapshot());
        for (path, file) in &before {
            assert_eq!(after.get(path), Some(file), "{path}");
        }
        assert_eq!(before.len(), after.len());
        (zip, restored)
    }
}

pub(crate) struct Zip(NamedTempFile);

impl Zip {
    pub(crate) fn holding(bytes: &[u8]) -> Self {
        let zip = Self(NamedTempFile::with_suffix(".zip").unwrap());
        fs::write(zip.path(), bytes).unwrap();
        zip
    }

    /// What Info-ZIP makes of a folder.
    pub(crate) fn of_folder(folder: &Path, arguments: &str) -> Self {
        let zip = Self::holding(b"");
        bash(folder, &format!("rm {0}; zip -qry {0} {arguments}", zip.path()));
        zip
    }

    /// With exactly these names and contents, and with no Unix modes but those given.
    pub(crate) fn of_entries(entries: &[(&[u8], Option<u32>, &str)]) -> Self {
        let mut zip = ZipArchiveWriter::new(Vec::new());
        for &(name, mode, content) in entries {
            let mut file = zip.new_file(EntryPath::verbatim(name));
            if let Some(mode) = mode {
                file = file.unix_permissions(mode);
            }
            let (mut entry, config) = file.start().unwrap();
            let mut writer = config.wrap(&mut entry);
            writer.write_all(content.as_bytes()).unwrap();
            let (_, sums) = writer.finish().unwrap();
            entry.finish(sums).unwrap();
        }
        Self::holding(&zip.finish().unwrap())
    }

    pub(crate) fn path(&self) -> &str {
        self.0.path().to_str().unwrap()
    }

    pub(crate) fn open(&self) -> File {
        File::open(self.path()).unwrap()
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        fs::read(self.path()).unwrap()
    }

    /// Why a restore refuses it.
    pub(crate) fn refusal(&self) -> String {
        let error = self.unpack_into(&Volume::empty(), Damage::Refuse).unwrap_err();
        assert_eq!(error.code, Code::RestoreFailed, "{error}");
        error.message
    }

    pub(crate) fn verify(&self) -> Result<()> {
        verify(&self.open(), &|_| {})
    }

    pub(crate) fn unpack_into(&self, volume: &Volume, damage: Damage) -> Result<Unpacked> {
        unpack(&self.open(), volume.handle().as_fd(), damage, &|_| {})
    }

    pub(crate) fn unpack(&self, damage: Damage) -> Result<(Volume, Unpacked)> {
        let volume = Volume::empty();
        self.unpack_into(&volume, damage).map(|unpacked| (volume, unpacked))
    }
}
