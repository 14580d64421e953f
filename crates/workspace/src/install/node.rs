//! Installs of Node packages: by which package manager, and from which folder.

use std::os::fd::BorrowedFd;

use globset::GlobBuilder;
use serde_json::Value;

use super::{Stage, Step, quote};
use crate::folder::{Folder, ancestors, below};

#[derive(Clone, Copy, PartialEq)]
enum Manager {
    Npm,
    Pnpm,
    Yarn,
    Bun,
}

/// npm comes first, as the one that every image with Node has.
const LOCK_FILES: [(&str, Manager); 6] = [
    ("package-lock.json", Manager::Npm),
    ("npm-shrinkwrap.json", Manager::Npm),
    ("pnpm-lock.yaml", Manager::Pnpm),
    ("yarn.lock", Manager::Yarn),
    ("bun.lock", Manager::Bun),
    ("bun.lockb", Manager::Bun),
];

/// What each leaves in `node_modules`. Projects often carry the lock files of several.
const TRACES: [(&str, Manager); 4] = [
    (".modules.yaml", Manager::Pnpm),
    (".yarn-state.yml", Manager::Yarn),
    (".yarn-integrity", Manager::Yarn),
    (".package-lock.json", Manager::Npm),
];

const PNPM_WORKSPACE: &str = "pnpm-workspace.yaml";

pub(super) fn install(volume: BorrowedFd, project: &[u8]) -> Option<Step> {
    let own = Package::open(volume, project)?;
    let monorepo = ancestors(project).rev().find_map(|above| {
        let (root, member) = (Package::open(volume, above)?, below(above, project)?);
        root.has_member(member).then_some((above, root))
    });
    let (folder, package) =
        monorepo.filter(|_| own.locked_by().is_none()).unwrap_or((project, own));
    Some(Step { stage: Stage::Node, folder: folder.to_vec(), commands: package.commands()? })
}

pub(super) fn build(project: &[u8]) -> Step {
    let commands = "npm run build --if-present".to_owned();
    Step { stage: Stage::Build, folder: project.to_vec(), commands }
}

pub(super) fn lacks_packages(project: &Folder) -> bool {
    let json = package_json(project);
    let needs = ["dependencies", "devDependencies", "optionalDependencies"];
    !project.has("node_modules")
        && needs.iter().any(|&key| json[key].as_object().is_some_and(|it| !it.is_empty()))
}

pub(crate) fn package_json(project: &Folder) -> Value {
    let text = project.text("package.json").unwrap_or_default();
    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default()
}

struct Package {
    folder: Folder,
    json: Value,
}

impl Package {
    fn open(volume: BorrowedFd, path: &[u8]) -> Option<Self> {
        let folder = Folder::open(volume, path).ok()?;
        Some(Self { json: package_json(&folder), folder })
    }

    fn has_member(&self, path: &[u8]) -> bool {
        let path = String::from_utf8_lossy(path);
        let matches = |pattern: &str| {
            let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
            let glob = GlobBuilder::new(pattern).literal_separator(true).build();
            let set = glob.and_then(|glob| globset::GlobSet::new([glob]));
            set.is_ok_and(|set| set.is_match(&*path))
        };
        let workspaces = &self.json["workspaces"];
        let patterns = workspaces.as_array().or(workspaces["packages"].as_array());
        let patterns = patterns.into_iter().flatten().filter_map(Value::as_str);
        // Wherever it is run below that file, pnpm installs the whole workspace.
        self.folder.has(PNPM_WORKSPACE)
            || patterns.fold(false, |member, pattern| match pattern.strip_prefix('!') {
                Some(excluded) => member && !matches(excluded),
                None => member || matches(pattern),
            })
    }

    fn locked_by(&self) -> Option<Manager> {
        first_present(&self.folder, &LOCK_FILES)
    }

    /// The `packageManager` field, without its checksum.
    fn pinned(&self) -> Option<(Manager, &str)> {
        let (name, version) = self.json["packageManager"].as_str()?.split_once('@')?;
        let manager = match name {
            "npm" => Manager::Npm,
            "pnpm" => Manager::Pnpm,
            "yarn" => Manager::Yarn,
            "bun" => Manager::Bun,
            _ => return None,
        };
        Some((manager, version.split('+').next()?))
    }

    fn manager(&self) -> Manager {
        let installed = Folder::open(&self.folder, b"node_modules").ok();
        installed
            .and_then(|installed| first_present(&installed, &TRACES))
            .or(self.pinned().map(|(manager, _)| manager))
            .or(self.locked_by())
            .unwrap_or(if self.folder.has(PNPM_WORKSPACE) { Manager::Pnpm } else { Manager::Npm })
    }

    /// None of these writes a lock file. One that is behind `package.json` stops only Yarn 2 and up.
    fn commands(&self) -> Option<String> {
        let manager = self.manager();
        let pinned = self.pinned().filter(|pin| pin.0 == manager).map(|(_, version)| version);
        let tool = |package: &str, usual: &str| {
            let package = quote(&format!("{package}@{}", pinned.unwrap_or(usual)))?;
            Some(format!("with_tool {package}"))
        };
        let lock_says =
            |name, text: &str| self.folder.text(name).is_some_and(|it| it.contains(text));
        Some(match manager {
            Manager::Npm => {
                let quiet = "--prefer-offline --no-audit --no-fund";
                let install = format!("npm install --no-save {quiet}");
                // `npm ci` would empty the `node_modules` of a member that has kept its own.
                let exact =
                    self.locked_by() == Some(Manager::Npm) && self.json["workspaces"].is_null();
                if exact { format!("npm ci {quiet} || {install}") } else { install }
            }
            Manager::Pnpm => {
                let older = [("lockfileVersion: 5", "7"), ("lockfileVersion: '6", "8")];
                let older = older.into_iter().find(|(text, _)| lock_says("pnpm-lock.yaml", text));
                let pnpm = tool("pnpm", older.map_or("10", |(_, version)| version))?;
                format!(
                    "{pnpm} pnpm install --frozen-lockfile || {pnpm} pnpm install --no-lockfile"
                )
            }
            Manager::Yarn => {
                let is_modern = |version: &str| !version.starts_with("1.");
                if pinned.map_or_else(|| lock_says("yarn.lock", "\n__metadata:"), is_modern) {
                    format!("{} yarn install --immutable", tool("@yarnpkg/cli-dist", "4")?)
                } else {
                    format!("{} yarn install --pure-lockfile", tool("yarn", "1")?)
                }
            }
            Manager::Bun => format!("{} bun install --no-save", tool("bun", "1")?),
        })
    }
}

fn first_present(folder: &Folder, files: &[(&str, Manager)]) -> Option<Manager> {
    files.iter().find(|(name, _)| folder.has(name)).map(|&(_, manager)| manager)
}
