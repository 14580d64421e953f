//! What a Python environment holds, as arguments for an installer. `None` means that it cannot be
//! told, and so that the environment must stay.

use rustix::io::Errno;
use serde::Deserialize;

use crate::folder::Folder;

/// More than a script has room for.
const MAX_PACKAGES: usize = 5000;

pub(super) const ON_WINDOWS: &str = "Lib/site-packages";

/// `direct_url.json`, as the Python Packaging User Guide specifies it.
#[derive(Deserialize)]
struct DirectUrl {
    url: String,
    subdirectory: Option<String>,
    vcs_info: Option<Checkout>,
    dir_info: Option<LocalFolder>,
}

#[derive(Deserialize)]
struct Checkout {
    vcs: String,
    commit_id: String,
}

#[derive(Deserialize)]
struct LocalFolder {
    #[serde(default)]
    editable: bool,
}

impl DirectUrl {
    fn requirement(self, name: &str) -> String {
        let mut url = match self.vcs_info {
            Some(Checkout { vcs, commit_id }) => format!("{vcs}+{}@{commit_id}", self.url),
            None => self.url,
        };
        if let Some(subdirectory) = self.subdirectory {
            url = format!("{url}#subdirectory={subdirectory}");
        }
        match self.dir_info {
            Some(LocalFolder { editable: true }) => format!("--editable={url}"),
            _ => format!("{name} @ {url}"),
        }
    }
}

pub(super) fn of_pip(env: &Folder) -> Option<Vec<String>> {
    let mut packages = Vec::new();
    let pythons = names(env, "lib", |name| name.starts_with("py"))?;
    let sites = pythons.iter().map(|python| format!("lib/{python}/site-packages"));
    for site in sites.chain([ON_WINDOWS.into()]) {
        let is_record = |name: &str| {
            [".dist-info", ".egg-info", ".egg-link"].iter().any(|end| name.ends_with(end))
        };
        for record in names(env, &site, is_record)? {
            let file = |name| env.text(&format!("{site}/{record}{name}"));
            if file("/INSTALLER").is_some_and(|installer| installer.trim() == "conda") {
                continue;
            }
            let (stem, kind) = record.rsplit_once('.')?;
            let mut parts = stem.split('-');
            let name = parts.next()?;
            packages.push(match file("/direct_url.json") {
                Some(json) => serde_json::from_str::<DirectUrl>(&json).ok()?.requirement(name),
                None if kind == "egg-link" => format!("--editable={}", file("")?.lines().next()?),
                None => format!("{name}=={}", parts.next()?),
            });
        }
    }
    Some(packages)
}

pub(super) fn of_conda(env: &Folder) -> Option<Vec<String>> {
    #[derive(Deserialize)]
    struct Record {
        url: String,
    }
    let records = names(env, "conda-meta", |name| name.ends_with(".json"))?;
    let urls = records.iter().map(|record| {
        // A record lists every file of its package.
        let json = env.read(format!("conda-meta/{record}"), 32 << 20).ok()?;
        serde_json::from_slice::<Record>(&json).ok().map(|record| record.url)
    });
    urls.collect()
}

/// Sorted. What is not a folder, such as conda's link `lib/python3.1`, holds none.
fn names(env: &Folder, path: &str, wanted: impl Fn(&str) -> bool) -> Option<Vec<String>> {
    let folder = match Folder::open(env, path.as_bytes()) {
        Err(Errno::NOENT | Errno::NOTDIR | Errno::LOOP) => return Some(Vec::new()),
        folder => folder.ok()?,
    };
    let mut names = Vec::new();
    for name in folder.names().ok()? {
        names.extend(String::from_utf8(name.ok()?).ok().filter(|name| wanted(name)));
        if names.len() > MAX_PACKAGES {
            return None;
        }
    }
    names.sort();
    Some(names)
}
