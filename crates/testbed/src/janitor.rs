//! Cleans up after an instance, however its test ends.
//!
//! A killed test runs no destructor. So the cleaning is left to a process in a group of its own,
//! which waits for the end of a pipe that only the test holds.

use std::{
    ffi::OsString,
    fs::File,
    os::unix::process::CommandExt,
    path::Path,
    process::{Child, Command, Stdio},
};

/// After a failed purge the folder stays, since another purge needs it.
const SCRIPT: &str = r#"read -r _; "$1" purge --yes && rm -rf --one-file-system "$2""#;

pub(crate) struct Janitor(Child);

impl Janitor {
    pub(crate) fn hire(folder: &Path, settings: &[(OsString, OsString)], log: &File) -> Self {
        let child = Command::new("sh")
            .args(["-c", SCRIPT, "janitor"])
            .args([&crate::binary(), folder])
            .envs(settings.iter().cloned())
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(share(log))
            .stderr(share(log))
            .spawn();
        Self(child.expect("a shell starts"))
    }

    /// Whether nothing is left.
    pub(crate) fn clean_up(&mut self) -> bool {
        // Waiting closes the pipe first.
        self.0.wait().is_ok_and(|status| status.success())
    }
}

pub(crate) fn share(file: &File) -> File {
    file.try_clone().expect("a descriptor is free")
}
