//! An entry as it is to be restored, whichever program wrote it.

use bstr::ByteSlice;
use rustix::fs::FileType;

use super::{listing::Record, window::Window};
use crate::{
    errors::Fault,
    format::{Attributes, LocalHeader, Sums},
    select::is_archived,
};

/// The upper half of code page 437, in which a zip's names are unless it says otherwise.
const CP437: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐\
                     └┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{a0}";

pub(super) struct Item {
    /// Within the zip. It leads nowhere else, and is empty for the zip's own top.
    pub path: Vec<u8>,
    pub attributes: Attributes,
    pub offset: u64,
    pub content_offset: u64,
    pub deflated: bool,
    pub sums: Sums,
}

impl Item {
    /// A fault comes with the best name that there is for the entry.
    pub(super) fn read(window: &mut Window, record: &Record) -> Result<Self, (Vec<u8>, Fault)> {
        let Some(mut header) = window.header(record.offset) else {
            return Err((format!("the file at byte {}", record.offset).into(), Fault::DAMAGED));
        };
        Self::of(&mut header, record).map_err(|fault| (header.name, fault))
    }

    fn of(header: &mut LocalHeader, record: &Record) -> Result<Self, Fault> {
        if crc32fast::hash(&header.name) != record.name_crc {
            return Err(Fault::Entry("has a damaged name"));
        }
        let from_windows = header.attributes.is_none() && record.mode.is_none();
        let converted = from_windows.then(|| windows_name(&header.name));
        let name = converted.as_ref().unwrap_or(&header.name);
        let attributes = header.attributes.take().unwrap_or_else(|| {
            foreign_attributes(name, record.mode.unwrap_or(0).into(), header.modified)
        });
        if !is_archived(attributes.kind()) {
            return Err(Fault::Entry("is a device or a socket"));
        }
        Ok(Self {
            path: confine(name)?,
            attributes,
            offset: record.offset,
            content_offset: record.offset + header.len,
            deflated: header.is_deflated()?,
            sums: record.sums,
        })
    }
}

fn confine(name: &[u8]) -> Result<Vec<u8>, Fault> {
    let names: Vec<_> = name.split_str("/").filter(|it| !matches!(*it, b"" | b".")).collect();
    // Some programs give the zip's top an entry named `/`.
    if name.starts_with(b"/") && !names.is_empty() || names.contains(&&b".."[..]) {
        return Err(Fault::Entry("would lead outside the project"));
    }
    Ok(names.join(&b'/'))
}

fn windows_name(name: &[u8]) -> Vec<u8> {
    let letter = |&byte: &u8| match byte.checked_sub(128) {
        Some(high) => CP437.chars().nth(high.into()).unwrap_or_default(),
        None => byte.into(),
    };
    let name =
        str::from_utf8(name).map_or_else(|_| name.iter().map(letter).collect(), String::from);
    name.replace('\\', "/").into()
}

/// Ids from another machine mean nothing here, so all goes to the user, who can then change it.
fn foreign_attributes(name: &[u8], mode: u32, modified: i64) -> Attributes {
    let kind = match FileType::from_raw_mode(mode) {
        _ if name.ends_with(b"/") => FileType::Directory,
        kind @ (FileType::Directory | FileType::Symlink) => kind,
        _ => FileType::RegularFile,
    };
    let permissions = match (mode & 0o777, kind.is_dir()) {
        (0, true) => 0o755,
        (0, false) => 0o644,
        (given, true) => given | 0o700,
        (given, false) => given | 0o400,
    };
    // Nothing tells which zeros were holes, and holes may be more than the disk holds.
    Attributes { sparse: true, ..Attributes::of_user(kind, permissions, modified) }
}
