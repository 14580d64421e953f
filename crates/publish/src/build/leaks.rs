//! Looks for secrets in what a build has made, since a bundler can put any variable in a page.

use std::io::{self, Read};

use sablon_protocol::{Code, Error, Result};
use tokio::task::spawn_blocking;

use crate::{
    log::Log,
    secrets::{self, Secrets},
};

/// The folders of a layer that browsers can read.
const SERVED: &[&str] = &[
    "srv/site/",
    "usr/share/nginx/html/",
    "workspace/.output/public/",
    "workspace/build/client/",
    "workspace/dist/client/",
    "workspace/dist/public/",
    "workspace/public/",
    "workspace/static/",
];
/// Where bundlers put a page's scripts, whatever then serves them.
const BUNDLES: [&str; 3] = ["/.next/static/", "/build/static/", "/dist/assets/"];
/// Bounds what `tar` holds in memory for one entry's name.
const MAX_HEADER: u64 = 1 << 20;

/// A secret that a browser could read fails the build. One elsewhere in the image is a warning.
pub(super) async fn check(
    layer: impl Read + Send + 'static,
    secrets: Secrets,
    log: &Log,
) -> Result<()> {
    if secrets.is_empty() {
        return Ok(());
    }
    let found = spawn_blocking(move || find(layer, &secrets)).await.map_err(Error::internal)?;
    match found.map_err(|error| {
        Code::BuildFailed.because(format!("The image could not be packed: {error:.300}"))
    })? {
        Some((name, path)) if is_served(&path) => {
            let shown = path.strip_prefix(SERVED[0]).or(path.strip_prefix("workspace/"));
            return Err(Code::UnsafeToPublish
                .because(secrets::served(&name, shown.unwrap_or(&path)).message));
        }
        Some((name, path)) => log.say(format_args!(
            "The value of {name} is in /{path}. Whoever gets the image can read it."
        )),
        None => {}
    }
    Ok(())
}

/// A secret's name and a path: one that is served, if there is any.
fn find(layer: impl Read, secrets: &Secrets) -> io::Result<Option<(String, String)>> {
    let (mut found, mut long_name) = (None, None);
    for entry in tar::Archive::new(layer).entries()?.raw(true) {
        let mut entry = entry?;
        if entry.header().entry_type().is_gnu_longname() {
            let name = long_name.insert(Vec::new());
            entry.take(MAX_HEADER).read_to_end(name)?;
        } else if !entry.header().entry_type().is_gnu_longlink() {
            let path = long_name.take().unwrap_or_else(|| entry.path_bytes().into());
            let path = String::from_utf8_lossy(&path).trim_end_matches('\0').to_owned();
            if (found.is_none() || is_served(&path))
                && let Some(name) = secrets.found_in(&mut entry)?
                && is_served(&found.insert((name.to_owned(), path)).1)
            {
                break;
            }
        }
    }
    Ok(found)
}

fn is_served(path: &str) -> bool {
    let is_page = [".body", ".html", ".rsc"].iter().any(|kind| path.ends_with(kind));
    SERVED.iter().any(|folder| path.starts_with(folder))
        || BUNDLES.iter().any(|folder| path.contains(folder))
        || path.ends_with("/index.html")
        || is_page && path.starts_with("workspace/.next/server/")
}
