//! Sablon's extra field, with all that a zip has no exact place for. It sits in the local header
//! and checks itself, so an entry can be restored from an archive that has lost its end.

use std::ffi::c_uint;

use bytes::{Buf, BufMut};
use rustix::fs::{FileType, Stat, Timespec};
use sablon_protocol::guest::USER_ID;

use crate::folder::kind_of;

pub(super) const FIELD: u16 = u16::from_le_bytes(*b"Sb");

const SPARSE: u8 = 1;
const LINKED: u8 = 2;

/// The other namespaces belong to the host.
pub(crate) fn is_kept_xattr(name: &[u8]) -> bool {
    name.starts_with(b"user.")
        || name.starts_with(b"system.posix_acl_")
        || name == b"security.capability"
}

#[derive(Debug, Clone)]
pub(crate) struct Attributes {
    /// With the kind of file.
    pub mode: u32,
    pub uid: u32,
    pub gid: u32,
    pub modified: Timespec,
    pub sparse: bool,
    /// The same number for all the hard links to one file.
    pub link_group: Option<u64>,
    pub xattrs: Vec<(Vec<u8>, Vec<u8>)>,
}

impl Attributes {
    pub(crate) fn of(stat: &Stat) -> Self {
        let kind = kind_of(stat);
        Self {
            mode: stat.st_mode as _,
            uid: stat.st_uid,
            gid: stat.st_gid,
            modified: Timespec { tv_sec: stat.st_mtime, tv_nsec: stat.st_mtime_nsec as _ },
            sparse: kind.is_file() && stat.st_blocks * 512 < stat.st_size,
            link_group: (stat.st_nlink > 1 && !kind.is_dir()).then_some(stat.st_ino),
            xattrs: Vec::new(),
        }
    }

    pub(crate) fn of_user(kind: FileType, permissions: u32, modified: i64) -> Self {
        Self {
            mode: kind.as_raw_mode() as c_uint | permissions,
            uid: USER_ID,
            gid: USER_ID,
            modified: Timespec { tv_sec: modified, tv_nsec: 0 },
            sparse: false,
            link_group: None,
            xattrs: Vec::new(),
        }
    }

    pub(crate) fn give_to_user(&mut self) {
        (self.uid, self.gid, self.xattrs) = (USER_ID, USER_ID, Vec::new());
        // Setuid, setgid and sticky.
        self.mode &= !0o7000;
    }

    pub(crate) fn kind(&self) -> FileType {
        FileType::from_raw_mode(self.mode as _)
    }

    /// The field of the entry `name`, whose header is at `offset` in the archive.
    pub(super) fn encode(&self, name: &[u8], offset: u64) -> Vec<u8> {
        let mut field = Vec::with_capacity(48);
        field.put_u32_le(offset as u32);
        field.put_u16_le(self.mode as u16);
        field.put_u32_le(self.uid);
        field.put_u32_le(self.gid);
        field.put_i64_le(self.modified.tv_sec);
        field.put_u32_le(self.modified.tv_nsec as u32);
        field.put_u8(u8::from(self.sparse) * SPARSE + u8::from(self.link_group.is_some()) * LINKED);
        if let Some(group) = self.link_group {
            field.put_u64_le(group);
        }
        for part in self.xattrs.iter().flat_map(|(name, value)| [name, value]) {
            field.put_u16_le(part.len() as u16);
            field.put_slice(part);
        }
        field.put_u32_le(checksum(name, &field));
        field
    }

    /// Also gives the low half of the offset at which the header was written.
    pub(super) fn decode(name: &[u8], field: &[u8]) -> Option<(Self, u32)> {
        let (mut field, claimed) = field.split_last_chunk()?;
        if checksum(name, field) != u32::from_le_bytes(*claimed) {
            return None;
        }
        let mut fixed = field.split_off(..27)?;
        let (offset, mode) = (fixed.get_u32_le(), fixed.get_u16_le().into());
        let (uid, gid) = (fixed.get_u32_le(), fixed.get_u32_le());
        let modified = Timespec { tv_sec: fixed.get_i64_le(), tv_nsec: fixed.get_u32_le().into() };
        let flags = fixed.get_u8();
        let link_group = (flags & LINKED != 0).then(|| field.try_get_u64_le()).transpose().ok()?;
        let mut xattrs = Vec::new();
        while !field.is_empty() {
            xattrs.push((take_counted(&mut field)?, take_counted(&mut field)?));
        }
        let sparse = flags & SPARSE != 0;
        Some((Self { mode, uid, gid, modified, sparse, link_group, xattrs }, offset))
    }
}

fn take_counted(field: &mut &[u8]) -> Option<Vec<u8>> {
    let len = usize::from(field.try_get_u16_le().ok()?);
    field.split_off(..len).map(<[u8]>::to_vec)
}

fn checksum(name: &[u8], field: &[u8]) -> u32 {
    let mut crc = crc32fast::Hasher::new();
    crc.update(name);
    crc.update(field);
    crc.finalize()
}
