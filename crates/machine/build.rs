//! Builds the guest as a static program, for `platform.rs` to embed. It is done here, and not in
//! `.cargo/config.toml`, because `cargo install --git` ignores that file.

use std::{env, error::Error, path::PathBuf, process::Command};

fn main() -> Result<(), Box<dyn Error>> {
    for source in ["../guest", "../protocol", "../../Cargo.lock"] {
        println!("cargo::rerun-if-changed={source}");
    }
    let target = env::var("TARGET")?;
    // OUT_DIR is TARGET/PROFILE/build/CRATE/out. One folder serves every profile, and clippy.
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    let target_dir = out_dir.ancestors().nth(4).ok_or("OUT_DIR is too shallow")?.join("embedded");

    let status = Command::new(env::var("CARGO")?)
        .args(["build", "--package=sablon-guest", "--profile=guest", "--target", &target])
        .arg("--target-dir")
        .arg(&target_dir)
        .env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-feature=+crt-static")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    if !status.success() {
        return Err("the guest did not build".into());
    }
    std::fs::copy(target_dir.join(target).join("guest/sablon-guest"), out_dir.join("guest"))?;
    Ok(())
}
