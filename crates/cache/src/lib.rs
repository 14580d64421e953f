//! Images and starters, unpacked on disk.
