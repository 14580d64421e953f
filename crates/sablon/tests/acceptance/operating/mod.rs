//! What an operator relies on: backups, upgrades, metrics, logs, and a cache that stays small.

mod backups;
mod cache;
mod logs;
mod metrics;
mod refusals;
mod upgrades;

use std::{
    env,
    fs::{self, Permissions},
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
    process::{Command, Output},
};

use sablon_protocol::api::NewProject;
use sablon_testbed::{Sablon, binary, enter_new_network};
use tempfile::TempDir;

/// Folders for a machine that has no installation yet.
pub(crate) struct Site(TempDir);

impl Site {
    /// Its cache has only links to what the usual one holds, so nothing done here can harm that.
    pub(crate) fn new() -> Self {
        let mut folder = tempfile::Builder::new();
        folder.prefix("sablon-test-").permissions(Permissions::from_mode(0o755));
        let site = Self(folder.tempdir_in("/var/tmp").unwrap());
        assert!(Command::new(binary()).arg("prepare").status().unwrap().success());
        let usual = env::var_os("SABLON_CACHE_DIR").unwrap_or("/var/cache/sablon".into());
        for kind in ["images", "starters"] {
            fs::create_dir_all(site.path("cache").join(kind)).unwrap();
            for entry in fs::read_dir(Path::new(&usual).join(kind)).unwrap().flatten() {
                symlink(entry.path(), site.path("cache").join(kind).join(entry.file_name()))
                    .unwrap();
            }
        }
        site
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn text(&self, name: &str) -> String {
        self.path(name).display().to_string()
    }

    fn settings(&self) -> [(&'static str, String); 3] {
        [
            ("SABLON_DATA_DIR", self.text("data")),
            ("SABLON_CACHE_DIR", self.text("cache")),
            ("SABLON_ARCHIVE_URL", format!("file://{}", self.text("zips"))),
        ]
    }

    /// A shell line in the site's folder, in which `sablon` has the site's settings.
    pub(crate) fn sh(&self, line: &str) -> Output {
        let mut shell = Command::new("sh");
        shell.args(["-ec", &format!(r#"sablon() {{ "$0" "$@"; }}; {line}"#)]).arg(binary());
        shell.envs(self.settings()).current_dir(self.0.path()).output().unwrap()
    }

    /// Gives all that it printed.
    pub(crate) fn ok(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.sh(line);
        let printed = String::from_utf8([stdout, stderr].concat()).unwrap();
        assert!(status.success(), "`{line}`: {printed}");
        printed
    }

    fn fails(&self, line: &str, cause: &str) {
        let output = self.sh(line);
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && complaint.contains(cause), "`{line}`: {complaint}");
    }

    pub(crate) async fn serve(&self, more: &[(&str, &str)]) -> Sablon {
        enter_new_network();
        let own = self.settings();
        let own = own.iter().map(|(name, value)| (*name, value.as_str()));
        Sablon::here(&Vec::from_iter(own.chain(more.iter().copied()))).await
    }

    fn has_image(&self, id: &str) -> bool {
        self.path("cache/images").join(id).exists()
    }
}

fn named(name: &str) -> NewProject {
    NewProject { name: name.into(), ..NewProject::default() }
}

async fn find(sablon: &Sablon, name: &str) -> sablon_testbed::Project {
    sablon.existing(sablon.client.project(name).get().await.unwrap())
}
