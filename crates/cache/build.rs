//! Rebuilds when a file joins an embedded folder, which the compiler alone would not notice.

fn main() {
    println!("cargo::rerun-if-changed=recipe");
    println!("cargo::rerun-if-changed=../../starters");
}
