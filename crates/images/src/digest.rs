//! SHA-256 digests, by which each part of an image names the next.

use std::{
    fmt,
    io::{self, Read, Write},
};

use sablon_protocol::{ImageId, Result};
use serde::Deserialize;
use sha2::{Digest as _, Sha256};

use crate::unusable;

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Digest(pub(crate) ImageId);

impl Digest {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        Self::from_hash(Sha256::new_with_prefix(bytes))
    }

    fn from_hash(hash: Sha256) -> Self {
        Self(hex::encode(hash.finalize()).parse().expect("a SHA-256 is an image id"))
    }

    pub(crate) fn check(&self, bytes: &[u8]) -> Result<()> {
        self.check_hash(Sha256::new_with_prefix(bytes))
    }

    fn check_hash(&self, hash: Sha256) -> Result<()> {
        if Self::from_hash(hash) == *self {
            Ok(())
        } else {
            Err(unusable(format_args!("its part {self} does not match that digest")))
        }
    }
}

impl TryFrom<String> for Digest {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let hex = text.strip_prefix("sha256:").and_then(|hex| hex.parse().ok());
        hex.map(Self).ok_or_else(|| format!("{text:?} is not a SHA-256 digest"))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "sha256:{}", self.0)
    }
}

/// Hashes what passes through it.
pub(crate) struct Hashed<R> {
    inner: R,
    hash: Sha256,
}

impl<R> Hashed<R> {
    pub(crate) fn new(inner: R) -> Self {
        Self { inner, hash: Sha256::new() }
    }

    pub(crate) fn finish(self) -> (R, Digest) {
        (self.inner, Digest::from_hash(self.hash))
    }

    pub(crate) fn check(self, expected: &Digest) -> Result<()> {
        expected.check_hash(self.hash)
    }
}

impl<R: Read> Read for Hashed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.hash.update(&buffer[..count]);
        Ok(count)
    }
}

impl<W: Write> Write for Hashed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.inner.write(bytes)?;
        self.hash.update(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
