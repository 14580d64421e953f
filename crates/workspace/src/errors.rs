//! Says what went wrong, and with which file, in plain words.

use std::io;

use bstr::ByteSlice;
use rustix::io::Errno;
use sablon_protocol::{Code, Error, Result, archive::MAX_LISTED};

/// A path as people read it. One that would fill a screen loses its middle.
pub(crate) fn shown(path: &[u8]) -> String {
    const EACH_END: usize = 150;
    if path.len() <= 2 * EACH_END {
        return path.to_str_lossy().into_owned();
    }
    format!("{}…{}", path[..EACH_END].as_bstr(), path[path.len() - EACH_END..].as_bstr())
}

/// Adds a path to a list for people, unless that is long enough already.
pub(crate) fn list(paths: &mut Vec<String>, path: &[u8]) {
    if paths.len() < MAX_LISTED {
        paths.push(shown(path));
    }
}

pub(crate) fn is_disk_full(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
}

/// Whether a file was removed, or replaced by one of another kind, since it was listed.
fn has_vanished(error: &io::Error) -> bool {
    matches!(
        Errno::from_io_error(error),
        Some(Errno::NOENT | Errno::NOTDIR | Errno::LOOP | Errno::NXIO | Errno::INVAL)
    )
}

pub(crate) trait Reading<T> {
    /// A file that has vanished is no error: the sandbox may be running.
    fn unless_vanished(self, path: &[u8]) -> Result<Option<T>>;
}

impl<T, E: Into<io::Error>> Reading<T> for Result<T, E> {
    fn unless_vanished(self, path: &[u8]) -> Result<Option<T>> {
        match self.map_err(Into::into) {
            Ok(found) => Ok(Some(found)),
            Err(error) if has_vanished(&error) => Ok(None),
            Err(error) => Err(unreadable(path, &error)),
        }
    }
}

pub(crate) fn unreadable(path: &[u8], error: &io::Error) -> Error {
    Code::Internal.because(format!("Cannot read {}: {error}.", shown(path)))
}

pub(crate) fn unwritable(error: io::Error) -> Error {
    use io::ErrorKind::{BrokenPipe, ConnectionReset};
    if is_disk_full(&error) {
        Code::DiskFull.because("Cannot write the archive: the disk is full.")
    } else if matches!(error.kind(), BrokenPipe | ConnectionReset) {
        Code::Interrupted.because("The archive was given up before it was complete.")
    } else {
        Code::Internal.because(format!("Cannot write the archive: {error}."))
    }
}

/// `reason` completes the sentence "The files cannot be archived: …".
pub(crate) fn too_large(reason: impl AsRef<str>) -> Error {
    Code::TooLarge.because(format!("The files cannot be archived: {}.", reason.as_ref()))
}

/// `finding` completes the sentence "The archive cannot be restored: …".
pub(crate) fn refused(finding: impl AsRef<str>) -> Error {
    Code::RestoreFailed.because(format!("{NOT_RESTORED}: {}.", finding.as_ref()))
}

const NOT_RESTORED: &str = "The archive cannot be restored";

/// The same findings, for someone who has brought a zip of their own.
pub(crate) fn not_imported(error: Error) -> Error {
    match error.message.strip_prefix(NOT_RESTORED) {
        Some(finding) => {
            Code::InvalidRequest.because(format!("The zip cannot be imported{finding}"))
        }
        None if error.code == Code::DiskFull => Code::TooLarge
            .because(format!("The zip expands past the project's disk. {}", error.message)),
        None => error,
    }
}

/// Why one entry of a zip was not restored.
#[derive(Debug)]
pub(crate) enum Fault {
    /// Completes a sentence that begins with the entry's name.
    Entry(&'static str),
    Disk(io::Error),
}

impl Fault {
    pub(crate) const DAMAGED: Self = Self::Entry("is damaged");

    pub(crate) fn at(self, name: &[u8]) -> Error {
        let name = shown(name);
        let error = match self {
            Self::Entry(finding) => return refused(format!("{name} {finding}")),
            Self::Disk(error) => error,
        };
        if is_disk_full(&error) {
            return Code::DiskFull.because(format!("Cannot restore {name}: the disk is full."));
        }
        let finding = match Errno::from_io_error(&error) {
            Some(Errno::EXIST) => "is in it twice",
            Some(Errno::LOOP | Errno::NOTDIR) => "would go through a link or a file",
            Some(Errno::NAMETOOLONG) => "has too long a name",
            Some(Errno::INVAL | Errno::NOENT | Errno::FBIG | Errno::MLINK) => "cannot be made",
            _ => return Code::Internal.because(format!("Cannot restore {name}: {error}.")),
        };
        Self::Entry(finding).at(name.as_bytes())
    }
}

impl<E: Into<io::Error>> From<E> for Fault {
    fn from(error: E) -> Self {
        Self::Disk(error.into())
    }
}
