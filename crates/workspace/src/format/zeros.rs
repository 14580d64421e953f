//! The holes of sparse files. Other programs must find real zeros there, so a hole is written as
//! copies of one ready-made piece of Deflate, which Sablon recognises and steps over.

use crc32fast::Hasher;

/// How many zeros [`RUN`] stands for.
pub(crate) const RUN_SIZE: u64 = 1 << 20;
const RUN_CRC: u32 = 0xa738_ea1c;

/// A block that needs nothing before it, then an empty one that ends on a byte. It is spelled out
/// so that it stays the same whatever a library would make of the zeros.
pub(crate) static RUN: [u8; 1037] = {
    let mut run = [0; 1037];
    let codes = b"\xec\xc1\x31\x01\0\0\0\xc2\x20\xfb\xa7\x5e\x08\x5f\x60";
    *run.first_chunk_mut().expect("the run is longer") = *codes;
    *run.last_chunk_mut().expect("the run is longer") = *b"\xa7\0\0\0\xff\xff";
    run
};

/// Adds the zeros of one run to a checksum.
pub(crate) fn add_run(crc: &mut Hasher) {
    crc.combine(&Hasher::new_with_initial_len(RUN_CRC, RUN_SIZE));
}
