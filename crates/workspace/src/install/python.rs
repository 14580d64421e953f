//! Python environments, made again from the list of what they held.

use std::os::fd::BorrowedFd;

use super::{Stage, Step, packages, quote};
use crate::folder::{Folder, ancestors, split};

pub(super) fn virtual_env(path: &[u8], env: &Folder) -> Option<Step> {
    let settings = env.text("pyvenv.cfg")?;
    let setting = |wanted: &str| {
        let mut pairs = settings.lines().filter_map(|line| line.split_once('='));
        pairs.find(|(key, _)| key.trim() == wanted).map(|(_, value)| value.trim())
    };
    let version = setting("version").or(setting("version_info")).unwrap_or("3");
    let version = quote(&version.split('.').take(2).collect::<Vec<_>>().join("."))?;
    let shares = setting("include-system-site-packages") == Some("true");
    let options = if shares { " --system-site-packages" } else { "" };
    let packages = words(&packages::of_pip(env)?)?;

    let (make, installer) = if setting("uv").is_some() {
        (format!("with_uv venv --allow-existing --python {version}"), "uv_install")
    } else {
        (format!("\"$(python_for {version})\" -m venv"), "pip_install")
    };
    let mut fill = format!("fill {installer} {packages}");
    // One from Windows may hold packages that exist nowhere else.
    if env.has(packages::ON_WINDOWS) {
        fill = format!(
            "if [ -f requirements.txt ]; then {installer} -r requirements.txt; else {fill}; fi"
        );
    }
    let commands = format!("{make}{options} \"$venv\" && {fill}");
    for_env(path, &commands)
}

pub(super) fn conda_env(path: &[u8], env: &Folder) -> Option<Step> {
    let (of_conda, of_pip) = (words(&packages::of_conda(env)?)?, words(&packages::of_pip(env)?)?);
    let make = format!("with_conda create --yes --prefix \"$PWD/$venv\" {of_conda}");
    for_env(path, &format!("{make} && fill pip_install {of_pip}"))
}

/// The name of the environment that a folder has, or that an install is to give it.
pub(crate) fn env_of(volume: BorrowedFd, path: &[u8]) -> Option<&'static str> {
    let project = Folder::open(volume, path).ok()?;
    if project.has("venv/pyvenv.cfg") {
        return Some("venv");
    }
    (project.has(".venv") || infer(volume, path).is_some()).then_some(".venv")
}

/// An environment for a project that came without one.
pub(super) fn infer(volume: BorrowedFd, path: &[u8]) -> Option<Step> {
    let project = Folder::open(volume, path).ok()?;
    let declares = |project: &Folder, table: &str| {
        project.text("pyproject.toml").is_some_and(|toml| toml.lines().any(|it| it.trim() == table))
    };
    let is_uv_root = |above| {
        Folder::open(volume, above).is_ok_and(|above| declares(&above, "[tool.uv.workspace]"))
    };
    let with_pip =
        |what| format!("python3 -m venv .venv && .venv/bin/python -m pip install {what}");

    let commands = if project.has(".venv") || project.has("venv") {
        return None;
    } else if project.has("uv.lock") {
        "with_uv sync --frozen --all-packages".to_owned()
    } else if project.has("requirements.txt") {
        with_pip("-r requirements.txt")
    } else if declares(&project, "[project]") && !ancestors(path).any(is_uv_root) {
        with_pip("--editable .")
    } else if declares(&project, "[tool.poetry]") {
        // Poetry takes the `.venv` that it finds.
        "python3 -m venv .venv && with_uv tool run poetry install --no-root".to_owned()
    } else {
        return None;
    };
    Some(Step { stage: Stage::Python, folder: path.to_vec(), commands })
}

fn for_env(path: &[u8], commands: &str) -> Option<Step> {
    let (project, name) = split(path);
    let commands = format!("venv={}; {commands}", quote(str::from_utf8(name).ok()?)?);
    Some(Step { stage: Stage::Python, folder: project.to_vec(), commands })
}

fn words(words: &[String]) -> Option<String> {
    shlex::try_join(words.iter().map(String::as_str)).ok()
}
