//! Writing and restoring an archive through the API, beside the fastest zip programs on the same
//! files. Sablon's times include its syncs, its reading back, and a container's start or removal.

use std::{fs, path::Path, time::Duration};

use anyhow::{Context, Result, ensure};
use futures::TryStreamExt;
use sablon_protocol::api::ProjectChanges;
use sablon_testbed::{Project, Sablon};
use tokio::process::Command;

use crate::{
    report::{Report, Samples},
    rows::timed,
};

/// Real files of the default image, which nobody chose for how they compress.
const SHAPES: [(&str, &str); 2] = [
    (
        "small files",
        "cp -r --parents /usr/include /usr/lib/python3* /usr/share/{perl*,zoneinfo} /opt/node/{include,lib/node_modules} .",
    ),
    ("large files", "find /opt/node/lib /usr/libexec/gcc -type f -size +20M -exec cp -t . {} +"),
];

pub(crate) async fn measure(sablon: &Sablon, rounds: u16) -> Result<Report> {
    let mut report = Report::new(&["Sablon".into(), "7z -mx3; bsdtar -x".into()]);
    for (shape, fill) in SHAPES {
        eprintln!("Timing: archives of {shape}");
        let project = sablon.project(shape).await;
        project.run(&format!("{fill} && find -name __pycache__ -prune -exec rm -r {{}} +")).await;
        let keep = Some(project.run("ls").await.lines().map(String::from).collect());
        project.api.change(&ProjectChanges { keep, ..Default::default() }).await?;
        let host = tempfile::tempdir_in("/var/tmp")?;
        let zip = project.api.download_all().await?.try_collect::<Vec<_>>().await?.concat();
        fs::write(host.path().join("ours.zip"), zip)?;
        shell(host.path(), "bsdtar -xf ours.zip && zip -qry plain.zip workspace").await?;

        let (mut writes, mut restores) = (<[Samples; 2]>::default(), <[Samples; 2]>::default());
        for _ in 0..rounds.div_ceil(4) {
            let [write, restore] = ours(&project).await?;
            writes[0].extend([write]);
            restores[0].extend([restore]);
            shell(host.path(), "rm -rf theirs.zip out; mkdir out; sync").await?;
            writes[1].extend([timed(shell(
                host.path(),
                "7zz a -tzip -mx3 -mmt -snl theirs.zip workspace",
            ))
            .await?]);
            restores[1].extend([timed(shell(host.path(), "bsdtar -xf plain.zip -C out")).await?]);
            shell(host.path(), "sync").await?;
        }
        let archive = project.api.get().await?.archive.context("there is no archive")?;
        let size =
            archive.zip_bytes as f64 / fs::metadata(host.path().join("plain.zip"))?.len() as f64;
        let (megabytes, entries) = (archive.contents.bytes / 1_000_000, archive.contents.entries);
        report.add(
            &format!("Archive {megabytes} MB in {entries} entries ({size:.2}× `zip -r`)"),
            Some(2),
            &writes,
        );
        report.add("Restore it", Some(2), &restores);
        project.api.remove(shape).await?;
    }
    Ok(report)
}

async fn ours(project: &Project) -> Result<[Duration; 2]> {
    project.api.pause().await?;
    Ok([
        timed(async { Ok(project.api.archive().await?) }).await?,
        timed(async { Ok(project.api.start().await?) }).await?,
    ])
}

async fn shell(folder: &Path, line: &str) -> Result<()> {
    let output = Command::new("sh").args(["-c", line]).current_dir(folder).output().await?;
    ensure!(output.status.success(), "`{line}` gave {output:?}");
    Ok(())
}
