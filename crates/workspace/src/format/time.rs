//! Modification times as other programs write and read them. The exact one is in
//! [`Attributes`](super::Attributes).

use bytes::Buf;
use rawzip::time::{DosDateTime, UtcDateTime};

/// Info-ZIP's "extended timestamp".
pub(super) const UNIX_FIELD: u16 = 0x5455;
const HAS_MODIFIED: u8 = 1;

/// From 1980 to the end of 2107.
const DOS_SECONDS: (i64, i64) = (315_532_800, 4_354_819_198);

pub(super) fn to_dos(seconds: i64) -> u32 {
    let time = UtcDateTime::from_unix(seconds.clamp(DOS_SECONDS.0, DOS_SECONDS.1));
    let time = DosDateTime::from(&time);
    u32::from(time.packed_date()) << 16 | u32::from(time.packed_time())
}

/// A DOS time has no zone, and is taken as UTC.
pub(super) fn from_dos(packed: u32) -> i64 {
    let bits = |from: u32, count: u32| (packed >> from & ((1 << count) - 1)) as u8;
    let (year, month, day) = (1980 + u16::from(bits(25, 7)), bits(21, 4), bits(16, 5));
    UtcDateTime::from_components(year, month, day, bits(11, 5), bits(5, 6), 2 * bits(0, 5), 0)
        .map_or(DOS_SECONDS.0, |time| time.to_unix())
}

pub(super) fn to_unix_field(seconds: i64) -> [u8; 5] {
    let [a, b, c, d] = (seconds.clamp(0, u32::MAX.into()) as u32).to_le_bytes();
    [HAS_MODIFIED, a, b, c, d]
}

pub(super) fn from_unix_field(mut field: &[u8]) -> Option<i64> {
    field.try_get_u8().ok().filter(|flags| flags & HAS_MODIFIED != 0)?;
    field.try_get_u32_le().ok().map(i64::from)
}
