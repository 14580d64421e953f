//! `sablon backup` and `sablon restore`: the file, and what the operator is told.

use std::{
    fs::{self, File, Permissions},
    io::{self, IsTerminal, Write},
    os::{
        fd::AsFd,
        unix::fs::{OpenOptionsExt, PermissionsExt},
    },
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use indicatif::{HumanBytes, ProgressBar, ProgressFinish, ProgressStyle};
use rustix::fs::{Advice, fadvise};
use sablon_backup::{Heading, Installation, Summary};
use sablon_machine::Paths;

use super::{account, data_dir, take_charge};
use crate::settings::{Given, Settings};

const STANDARD_STREAM: &str = "-";

#[derive(clap::Args)]
#[command(after_help = "\
The backup holds every secret, and the key to them. Keep it as you would a password.

Examples:
  sudo sablon backup /srv/sablon.tar.zst
  sudo sablon backup - | age -r RECIPIENT > sablon.tar.zst.age")]
pub(crate) struct Backup {
    /// A file that does not exist yet, or - for standard output
    file: PathBuf,
    #[command(flatten)]
    settings: Given,
}

#[derive(clap::Args)]
pub(crate) struct Restore {
    /// What `sablon backup` wrote, or - for standard input
    file: PathBuf,
    /// Only say whether the backup is whole
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    settings: Given,
}

impl Backup {
    pub(super) fn run(self) -> Result<()> {
        let installation = installation(self.settings.read()?)?;
        take_charge()?;
        let write = |file: &File| {
            let bar = progress("Writing");
            let summary = sablon_backup::write(&installation, bar.wrap_write(file));
            anyhow::Ok((crate::on_one_thread(summary)?, bar.position()))
        };
        let (summary, bytes) = match self.file.to_str() {
            Some(STANDARD_STREAM) => to_standard_output(write),
            _ => to_new_file(&self.file, write),
        }?;
        tell(format!("Backed up {}, in {}.", contents(&summary), HumanBytes(bytes)), &summary);
        say("The backup holds every secret, and the key to them. Keep it as you would a password.");
        require_complete(&summary)
    }
}

impl Restore {
    pub(super) fn run(self) -> Result<()> {
        let file = match self.file.to_str() {
            Some(STANDARD_STREAM) => File::from(io::stdin().as_fd().try_clone_to_owned()?),
            _ => File::open(&self.file)
                .with_context(|| format!("cannot open {}", self.file.display()))?,
        };
        ensure!(!file.is_terminal(), "name the backup's file, or pipe it in");
        let backup = progress("Reading").wrap_read(file);
        if self.check {
            let (heading, summary) = sablon_backup::check(backup)?;
            tell(
                format!("The backup is undamaged. It has {}.", described(&heading, &summary)),
                &summary,
            );
            return require_complete(&summary);
        }
        let settings = self.settings.read()?;
        take_charge()?;
        let (dir, server) = (settings.data_dir.clone(), account::find_or_make()?);
        data_dir::prepare(&dir, server)?;
        let _lock = data_dir::lock(&dir, Duration::ZERO)?.with_context(|| {
            format!("Sablon is serving from {}, and nothing was changed", dir.display())
        })?;
        let installation = installation(settings)?;
        data_dir::prepare_archives(&installation.archive_dir, server)?;
        let restore = sablon_backup::restore(&installation, server, backup);
        let (heading, summary) = crate::on_one_thread(restore)?;
        tell(format!("Restored {}.", described(&heading, &summary)), &summary);
        say("Start Sablon, with the same `domain` as before for apps to keep their addresses.");
        Ok(())
    }
}

/// A script that saw success might go on to delete an older backup that has what this one lacks.
fn require_complete(summary: &Summary) -> Result<()> {
    ensure!(
        summary.warnings.is_empty(),
        "the backup can be restored, but lacks what is named above; is `archive_url` the server's?"
    );
    Ok(())
}

fn installation(settings: Settings) -> Result<Installation> {
    Ok(Installation {
        paths: Paths::of(&settings.data_dir)?,
        archive_dir: data_dir::archives(&settings.data_dir, settings.archive_dir.as_deref()),
        cache_dir: settings.cache_dir,
        secret_key: settings.secret_key,
    })
}

fn to_standard_output<T>(write: impl FnOnce(&File) -> Result<T>) -> Result<T> {
    let output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    ensure!(!output.is_terminal(), "a backup is not text: name a file, or pipe it somewhere");
    let is_file = output.metadata()?.is_file();
    if is_file {
        // The shell has made it readable by all. Some file systems have no modes.
        _ = output.set_permissions(Permissions::from_mode(0o600));
    }
    let written = write(&output)?;
    is_file.then(|| output.sync_all()).transpose()?;
    Ok(written)
}

/// It gets its name once it is on disk and has been read back.
fn to_new_file<T>(path: &Path, write: impl FnOnce(&File) -> Result<T>) -> Result<T> {
    let shown = path.display();
    ensure!(path.symlink_metadata().is_err(), "{shown} exists already; choose another name");
    let partial = std::path::absolute(path.with_added_extension("partial"))?;
    if partial.symlink_metadata().is_ok_and(|found| found.is_file()) {
        let is_abandoned = File::open(&partial)?.try_lock().is_ok();
        ensure!(is_abandoned, "another backup is writing {shown}");
        fs::remove_file(&partial)?;
    }
    let file = File::options().write(true).create_new(true).mode(0o600).open(&partial);
    let file = file.with_context(|| format!("cannot write {shown}"))?;
    file.lock()?;
    let partial = tempfile::TempPath::try_from_path(partial)?;

    let written = write(&file)?;
    file.sync_all().with_context(|| format!("cannot write {shown}"))?;
    // From the disk, and not from what the kernel remembers of writing it.
    _ = fadvise(&file, 0, None, Advice::DontNeed);
    sablon_backup::check(progress("Reading back").wrap_read(File::open(&partial)?))
        .context("the backup did not read back as it was written")?;
    let folder = File::open(partial.parent().unwrap_or(&partial))?;
    partial.persist_noclobber(path).with_context(|| format!("cannot write {shown}"))?;
    folder.sync_all()?;
    Ok(written)
}

/// Only a terminal shows it.
fn progress(doing: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner:.cyan} {prefix} {bytes} {elapsed}");
    let bar = ProgressBar::no_length().with_style(style.expect("the template is valid"));
    bar.with_prefix(doing).with_finish(ProgressFinish::AndClear)
}

fn described(heading: &Heading, summary: &Summary) -> String {
    let made = heading.created_at.strftime("%F %R UTC");
    format!("{}, from {made} and Sablon {}", contents(summary), heading.version)
}

fn contents(summary: &Summary) -> String {
    let count = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    format!(
        "{} and {} ({}, {}, {})",
        count(summary.projects, "project"),
        count(summary.apps, "app"),
        count(summary.volumes, "volume"),
        count(summary.archives, "archive"),
        count(summary.images, "image")
    )
}

fn tell(news: String, summary: &Summary) {
    summary.warnings.iter().for_each(|warning| say(&format!("warning: {warning}")));
    say(&news);
}

/// Standard output may be the backup itself.
fn say(line: &str) {
    _ = writeln!(io::stderr(), "{line}");
}
