//! Builds `studio/` with Vite, and writes the table of its files for `lib.rs` to embed.

use std::{
    env,
    error::Error,
    fmt::Write,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const STUDIO: &str = "../../studio";

fn main() -> Result<()> {
    for source in ["src", "index.html", "vite.config.ts", "package-lock.json"] {
        println!("cargo::rerun-if-changed={STUDIO}/{source}");
    }
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    let built = out_dir.join("dist");
    install_packages()?;
    npm(&["run", "build", "--", "--emptyOutDir", "--outDir", &built.to_string_lossy()])?;

    let mut assets = Vec::new();
    for file in fs::read_dir(built.join("assets"))? {
        assets.push(file?.path());
    }
    assets.retain(|path| path.extension().is_some_and(|extension| extension != "gz"));
    assets.sort();
    let mut table = format!("static PAGE: File = {};", literal(&built.join("index.html")));
    let assets: Vec<_> = assets.iter().map(|path| literal(path)).collect();
    write!(table, "static ASSETS: &[File] = &[{}];", assets.join(","))?;
    Ok(fs::write(out_dir.join("files.rs"), table)?)
}

fn literal(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    let gzip = match path.with_added_extension("gz") {
        gzip if gzip.exists() => format!("Some(include_bytes!({gzip:?}))"),
        _ => "None".into(),
    };
    format!("File {{ name: {name:?}, plain: include_bytes!({path:?}), gzip: {gzip} }}")
}

/// A copy of the lock file records what is installed.
fn install_packages() -> Result<()> {
    let wanted = fs::read(format!("{STUDIO}/package-lock.json"))?;
    let record = format!("{STUDIO}/node_modules/.installed");
    if fs::read(&record).is_ok_and(|installed| installed == wanted) {
        return Ok(());
    }
    npm(&["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"])?;
    Ok(fs::write(record, wanted)?)
}

fn npm(arguments: &[&str]) -> Result<()> {
    let needs =
        "The Studio is built with npm and Node 20.19 or later, which scripts/start installs";
    let status = Command::new("npm").args(arguments).current_dir(STUDIO).status();
    match status.map_err(|cause| format!("{needs}: {cause}"))? {
        status if status.success() => Ok(()),
        _ => Err(format!("`npm {}` failed. {needs}", arguments.join(" ")).into()),
    }
}
