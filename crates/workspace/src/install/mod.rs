//! The shell script that makes left-out folders again.

pub(crate) mod fresh;
pub(crate) mod node;
mod packages;
pub(crate) mod python;

use std::{
    collections::{BTreeMap, btree_map},
    os::fd::BorrowedFd,
};

use sablon_protocol::Result;

use crate::{
    WORKSPACE,
    folder::{Folder, below, split},
    select::Remade,
    walk::{Found, walk},
};

/// With its functions the script must fit in one argument, to which Linux allows 128 KiB.
const MAX_STEPS_LEN: usize = 100 << 10;

/// In the order in which they run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Node,
    Python,
    Build,
}

struct Step {
    stage: Stage,
    /// Where the commands run, as a path on the volume.
    folder: Vec<u8>,
    commands: String,
}

pub(crate) struct Script<'a> {
    volume: BorrowedFd<'a>,
    /// A set, so that the members of a monorepo install once.
    lines: BTreeMap<(Stage, Vec<u8>, String), String>,
    len: usize,
}

impl<'a> Script<'a> {
    pub(crate) fn new(volume: BorrowedFd<'a>) -> Self {
        Self { volume, lines: BTreeMap::new(), len: 0 }
    }

    /// Plans to make a folder again. If that cannot be done, the folder must not be left out.
    #[must_use]
    pub(crate) fn remake(&mut self, remade: Remade, folder: &Found) -> bool {
        let project = split(folder.path).0;
        let Ok(inside) = Folder::open(folder.parent, folder.name) else { return false };
        let step = match remade {
            Remade::Cache => return true,
            // A dev server needs none, but `next start` serves what `next build` has left.
            Remade::NextBuild if !inside.has("BUILD_ID") => return true,
            Remade::NextBuild => Some(node::build(project)),
            Remade::NodeModules => node::install(self.volume, project)
                .filter(|step| step.folder == project || !self.leaves_alone(&step.folder)),
            Remade::VirtualEnv => python::virtual_env(folder.path, &inside),
            Remade::CondaEnv => python::conda_env(folder.path, &inside),
        };
        step.and_then(|step| self.add(step)).is_some()
    }

    /// For files that came with no record of what was installed.
    pub(crate) fn infer(volume: BorrowedFd<'a>) -> Result<Option<String>> {
        let mut script = Self::new(volume);
        walk(volume, WORKSPACE.as_bytes(), (), |found, ()| {
            let project = split(found.path).0;
            let step = match found.name {
                b"package.json" if node::lacks_packages(found.parent) => {
                    node::install(volume, project)
                }
                b"requirements.txt" | b"pyproject.toml" => python::infer(volume, project),
                _ => None,
            };
            step.and_then(|step| script.add(step));
            let is_source = found.name != b".git" && Remade::suspect(found.name).is_none();
            Ok(is_source.then_some(()))
        })?;
        Ok(script.finish())
    }

    /// Whether a monorepo keeps its own `node_modules`, which a member's install would rewrite.
    fn leaves_alone(&self, root: &[u8]) -> bool {
        Folder::open(self.volume, root).is_ok_and(|root| root.has("node_modules"))
            && !self.lines.keys().any(|(stage, folder, _)| *stage == Stage::Node && folder == root)
    }

    fn add(&mut self, Step { stage, folder, commands }: Step) -> Option<()> {
        let relative = str::from_utf8(below(WORKSPACE.as_bytes(), &folder)?).ok()?;
        let line = format!("step {} {}\n", quote(&format!("./{relative}"))?, quote(&commands)?);
        if let btree_map::Entry::Vacant(place) = self.lines.entry((stage, folder, commands)) {
            self.len = Some(self.len + line.len()).filter(|&len| len <= MAX_STEPS_LEN)?;
            place.insert(line);
        }
        Some(())
    }

    pub(crate) fn finish(self) -> Option<String> {
        let has = |wanted| self.lines.keys().any(|(stage, ..)| *stage == wanted);
        let steps: String = self.lines.values().map(String::as_str).collect();
        let parts = [
            Some(include_str!("prelude.sh")),
            has(Stage::Node).then_some(include_str!("node.sh")),
            has(Stage::Python).then_some(include_str!("python.sh")),
            Some(&steps),
            Some("exit \"$failed\"\n"),
        ];
        (!steps.is_empty()).then(|| parts.into_iter().flatten().collect::<Vec<_>>().join("\n"))
    }
}

/// The script that installs what the workspace's files ask for and do not have.
pub fn infer_install(volume: BorrowedFd) -> Option<String> {
    Script::infer(volume).ok()?
}

/// `None` for a word that no shell can hold.
fn quote(word: &str) -> Option<String> {
    shlex::try_quote(word).ok().map(String::from)
}
