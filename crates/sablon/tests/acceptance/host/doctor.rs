//! `sablon doctor` names what the host lacks.

use std::path::Path;
use std::process::{Command, Output};

use crate::network::world::sh;

fn doctor(programs: &Path) -> (bool, String) {
    let mut command = Command::new(sablon_testbed::binary());
    let Output { status, stdout, stderr } =
        command.arg("doctor").env("PATH", programs).output().unwrap();
    (status.success(), String::from_utf8([stdout, stderr].concat()).unwrap())
}

#[test]
fn doctor_names_a_missing_program_and_its_package() {
    let programs = tempfile::tempdir().unwrap();
    sh(&format!(
        "IFS=:; for folder in $PATH; do cp -sn \"$folder\"/* {} 2>/dev/null || true; done",
        programs.path().display()
    ));
    let (is_well, report) = doctor(programs.path());
    assert!(is_well, "{report}");

    std::fs::remove_file(programs.path().join("nft")).unwrap();
    let (is_well, report) = doctor(programs.path());
    assert!(!is_well && report.contains("install nftables"), "{report}");
}
