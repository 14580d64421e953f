//! Turns the kernel's errors into ones that a user can act on.

use std::{fmt::Display, io};

use rustix::io::Errno;
use sablon_protocol::{Code, Error, Result};

pub(crate) trait Explain<T> {
    /// `action` completes the sentence "Cannot …".
    fn cannot(self, action: impl Display) -> Result<T>;
}

impl<T, E: Into<io::Error>> Explain<T> for Result<T, E> {
    fn cannot(self, action: impl Display) -> Result<T> {
        self.map_err(|error| explain(&error.into(), action))
    }
}

fn explain(error: &io::Error, action: impl Display) -> Error {
    let (code, cause) = match Errno::from_io_error(error) {
        Some(Errno::NOENT) => (Code::NotFound, "there is no such file or folder"),
        Some(Errno::EXIST) => (Code::AlreadyExists, "something is already there"),
        Some(Errno::NOTEMPTY) => (Code::AlreadyExists, "a folder with files is already there"),
        Some(Errno::ISDIR) => (Code::InvalidRequest, "a folder is there"),
        Some(Errno::NOTDIR) => (Code::InvalidRequest, "part of the path is not a folder"),
        Some(Errno::NAMETOOLONG) => (Code::InvalidRequest, "the name is too long"),
        Some(Errno::LOOP) => (Code::InvalidRequest, "its links go round in a loop"),
        Some(Errno::TOOBIG) => (Code::InvalidRequest, "its variables are too large"),
        Some(Errno::ACCESS | Errno::PERM | Errno::ROFS) => (Code::Forbidden, "it is not permitted"),
        Some(Errno::NOSPC | Errno::DQUOT) => (Code::DiskFull, "the sandbox's disk is full"),
        Some(Errno::AGAIN) => (Code::Exhausted, "the sandbox is at its limit of processes"),
        Some(Errno::NOMEM) => (Code::Exhausted, "the sandbox is short of memory"),
        Some(Errno::MFILE | Errno::NFILE) => {
            (Code::Exhausted, "the sandbox is at its limit of open files")
        }
        _ => {
            let invalid = error.kind() == io::ErrorKind::InvalidInput;
            (if invalid { Code::InvalidRequest } else { Code::Internal }, &*error.to_string())
        }
    };
    code.because(format!("Cannot {action}: {cause}."))
}
