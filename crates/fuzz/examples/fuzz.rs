//! Runs the target that `SABLON_FUZZ_TARGET` names, confined to the working folder.

#![no_main]

use std::{env, os::unix::fs::chroot, sync::LazyLock};

use sablon_fuzz::{block_on, files, guest, wire};

static TARGET: LazyLock<fn(&[u8])> =
    LazyLock::new(|| match &*env::var("SABLON_FUZZ_TARGET").unwrap_or_default() {
        "wire" => wire::frames,
        "guest" => guest::answers,
        "zip" => files::zip,
        "layer" => files::layer,
        "layout" => |data| block_on(sablon_images::fuzzing::layout(&files::resealed(data))),
        "dotenv" => sablon_projects::fuzzing::dotenv,
        "git-address" => sablon_projects::fuzzing::git_address,
        "git-index" => sablon_workspace::fuzzing::git_index,
        "plan" => sablon_publish::fuzzing::plan,
        "cookies" => sablon_gateway::fuzzing::cookies,
        "pages" => sablon_gateway::fuzzing::pages,
        "envelopes" => sablon_e2b::fuzzing::envelopes,
        "dns" => sablon_network::fuzzing::dns,
        other => panic!("there is no target {other:?}"),
    });

libfuzzer_sys::fuzz_target!(
    init: {
        // A fault that is found in unpacking must not reach the host's files.
        chroot(".").expect("this runs as root");
        files::seed_with_our_zip();
    },
    |data: &[u8]| TARGET(data)
);
