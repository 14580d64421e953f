//! Working out how an app is built and run. Whatever its owner has edited wins.

mod node;
mod python;
#[cfg(test)]
mod tests;

use std::{
    fs::{self, File},
    os::fd::AsFd,
    path::Path,
};

use sablon_protocol::{
    Code, OrInternal, Result,
    api::{Obstacle, ObstacleKind, Plan, PlanKind},
};
use sablon_sandboxes::check_command;

use crate::source::Source;

pub(crate) const DEFAULT_PORT: u16 = 8080;
const DOCKERFILES: &[&str] = &["Dockerfile", "Containerfile", "dockerfile"];
const SITES: &[&str] =
    &["index.html", "public/index.html", "dist/index.html", "docs/index.html", "site/index.html"];
const SERVERS: &[&str] = &[
    "Cargo.toml",
    "Gemfile",
    "composer.json",
    "go.mod",
    "index.php",
    "pom.xml",
    "pyproject.toml",
    "requirements.txt",
];
/// The files that say what is to be installed.
pub(crate) const MANIFESTS: &[&str] = &[
    ".npmrc",
    ".python-version",
    ".yarnrc.yml",
    "bun.lock",
    "bun.lockb",
    "npm-shrinkwrap.json",
    "package-lock.json",
    "package.json",
    "pnpm-lock.yaml",
    "pnpm-workspace.yaml",
    "poetry.lock",
    "pyproject.toml",
    "requirements.txt",
    "uv.lock",
    "yarn.lock",
];

/// Refuses edits that cannot work, and tidies their paths.
pub(crate) fn checked(mut edits: Plan) -> Result<Plan> {
    let invalid = |why: String| Code::InvalidRequest.because(why);
    for command in [&edits.setup, &edits.install, &edits.build, &edits.start] {
        command.iter().filter(|it| !it.trim().is_empty()).try_for_each(|it| check_command(it))?;
    }
    for (field, path) in [
        ("folder", &mut edits.folder),
        ("dockerfile", &mut edits.dockerfile),
        ("output", &mut edits.output),
    ] {
        let Some(path) = path.as_mut().filter(|path| !path.trim().is_empty()) else { continue };
        let parts: Vec<_> =
            path.trim().split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        if path.starts_with('/') || parts.contains(&"..") || path.contains(char::is_control) {
            return Err(invalid(format!(
                "`{field}` must be a relative path with no `..`, not {path:.200?}."
            )));
        }
        *path = if parts.is_empty() { ".".into() } else { parts.join("/") };
    }
    edits.folder.take_if(|folder| matches!(folder.trim(), "" | "."));
    if edits.port == Some(0) {
        return Err(invalid("A port is a number from 1 to 65535.".into()));
    }
    let is_path = |it: &String| {
        it.is_empty() || it.starts_with('/') && it.parse::<hyper::http::uri::PathAndQuery>().is_ok()
    };
    match edits.health.as_ref().filter(|health| !is_path(health)) {
        Some(health) => {
            Err(invalid(format!("`health` must be a path such as /healthz, not {health:.200?}.")))
        }
        None => Ok(edits),
    }
}

/// In the result, null means that there is none.
pub(crate) fn work_out(
    edits: &Plan,
    source: &Source,
    setup: Option<&str>,
    scratch: &Path,
) -> Result<Plan> {
    let kind = edits.kind.or_else(|| recognise(edits, source));
    let mut found = match kind {
        Some(PlanKind::Dockerfile) => return Ok(over(edits, for_dockerfile(edits, source))),
        Some(PlanKind::Vite) => node::vite(source),
        Some(PlanKind::Next) => node::next(source),
        Some(PlanKind::Node) => node::server(source),
        Some(PlanKind::Python) => python::server(source),
        Some(PlanKind::Static) => site(source),
        Some(PlanKind::Custom) | None => Plan::default(),
    };
    if kind.is_some_and(|kind| kind != PlanKind::Custom) {
        // What a kind adds to the install comes after the packages that the app lists.
        let steps = install_commands(source, scratch)?.into_iter().chain([found.install]);
        let is_built = found.output.is_none() || found.build.is_some() || edits.build.is_some();
        found.install = Some(Vec::from_iter(steps.flatten()).join(" && ")).filter(|_| is_built);
    }
    if found.output.is_none() {
        found.start = procfile(source).or(found.start);
    }
    found.output.take_if(|_| edits.start.as_ref().is_some_and(|start| !start.trim().is_empty()));
    let (setup, port) = (setup.map(String::from), Some(DEFAULT_PORT));
    let mut plan = over(edits, Plan { kind, setup, port, ..found });
    plan.start.take_if(|_| plan.output.is_some());
    plan.setup.take_if(|_| plan.output.is_some() && plan.build.is_none());
    plan.dockerfile = None;
    Ok(plan)
}

pub(crate) fn unrecognised(plan: &Plan, source: &Source) -> Option<Obstacle> {
    let subject = plan.folder.clone().unwrap_or(".".into());
    let message = match (&plan.dockerfile, &plan.folder) {
        (_, Some(folder)) if source.paths.is_empty() => {
            format!("There is no code in the folder {folder:.200}.")
        }
        (_, None) if source.paths.is_empty() => "There is no code to publish.".into(),
        (Some(file), _) if source.has(file) => return None,
        (Some(file), _) => format!("The code has no file {file:.200}."),
        (None, _) if plan.start.is_some() || plan.output.is_some() => return None,
        (None, _) => "Sablon cannot tell how this app runs. Add a Dockerfile, or set `start` or \
                      `output` in the plan. For an app in a sub-folder, set `folder`."
            .into(),
    };
    Some(Obstacle { kind: ObstacleKind::Unrecognised, subject, message })
}

fn recognise(edits: &Plan, source: &Source) -> Option<PlanKind> {
    let named = edits.dockerfile.as_ref().map(|file| !file.trim().is_empty());
    if named.unwrap_or(source.first_of(DOCKERFILES).is_some()) {
        return Some(PlanKind::Dockerfile);
    }
    // A Python app may have a package.json for its assets, and a site one for its tools.
    let python = python::server(source).start.map(|_| PlanKind::Python);
    let custom =
        edits.start.clone().or(edits.output.clone()).or(procfile(source)).map(|_| {
            match (python::has_packages(source), source.has("package.json")) {
                (true, _) => PlanKind::Python,
                (false, true) => PlanKind::Node,
                (false, false) => PlanKind::Custom,
            }
        });
    // Beside a server that we do not know, a site made of the folder would give its source away.
    let has_server = procfile(source).is_some() || source.first_of(SERVERS).is_some();
    let site = source.first_of(SITES).filter(|_| !has_server).map(|_| PlanKind::Static);
    python.or(node::recognise(source)).or(site).or(custom)
}

fn for_dockerfile(edits: &Plan, source: &Source) -> Plan {
    let named = edits.dockerfile.as_deref().filter(|file| !file.trim().is_empty());
    let dockerfile = named.or(source.first_of(DOCKERFILES)).unwrap_or(DOCKERFILES[0]);
    Plan {
        kind: Some(PlanKind::Dockerfile),
        dockerfile: Some(dockerfile.into()),
        ..Plan::default()
    }
}

fn site(source: &Source) -> Plan {
    node::built_site(source).unwrap_or_else(|| {
        let folder = source.first_of(SITES).and_then(|index| index.strip_suffix("/index.html"));
        Plan { output: Some(folder.unwrap_or(".").into()), ..Plan::default() }
    })
}

fn procfile(source: &Source) -> Option<String> {
    source.text("Procfile").lines().find_map(|line| Some(line.strip_prefix("web:")?.trim().into()))
}

fn over(edits: &Plan, found: Plan) -> Plan {
    let pick = |edit: &Option<String>, found: Option<String>| {
        edit.clone().or(found).filter(|it| !it.trim().is_empty())
    };
    let is_recipe = found.dockerfile.is_none();
    let step = |edit, found| pick(edit, found).filter(|_| is_recipe);
    Plan {
        kind: found.kind,
        dockerfile: found.dockerfile,
        setup: step(&edits.setup, found.setup),
        install: step(&edits.install, found.install),
        build: step(&edits.build, found.build),
        output: step(&edits.output, found.output),
        start: pick(&edits.start, found.start),
        port: edits.port.or(found.port),
        health: pick(&edits.health, Some("/".into())),
        ..edits.clone()
    }
}

/// The same that a sandbox would run, worked out from a copy of the few files that matter.
fn install_commands(source: &Source, scratch: &Path) -> Result<[Option<String>; 2]> {
    let work_out = || {
        let volume = tempfile::tempdir_in(scratch)?;
        let workspace = volume.path().join("workspace");
        fs::create_dir(&workspace)?;
        for name in MANIFESTS.iter().filter(|name| source.has(name)) {
            fs::write(workspace.join(name), source.bytes(name))?;
        }
        std::io::Result::Ok(sablon_workspace::install_commands(File::open(&volume)?.as_fd()))
    };
    work_out().or_internal("working out an install")
}
