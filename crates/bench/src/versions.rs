//! Saving a version through the API, beside Git's own commit of the same files in the same sandbox.

use std::time::Duration;

use anyhow::{Result, ensure};
use sablon_testbed::Sablon;

use crate::{
    report::{Report, Samples},
    rows::timed,
};

/// With a repository of the user's, a `.gitignore` and an install, which all have to be looked at.
const FILL: &str = r#"python3 -c 'import os
for n in range(10000):
    folder = f"src/{n // 500}/{n // 10}"; os.makedirs(folder, exist_ok=True)
    open(f"{folder}/{n}.ts", "w").write(os.urandom(1024).hex())'
    printf 'node_modules\ndist\n*.log\n' >.gitignore; mkdir node_modules; git init -q
    git config user.name a; git config user.email a@b; git config core.fsync all; git config gc.auto 0
    git add -A; git commit -qm first"#;

const EDIT: &str =
    "date +%N | tee -a src/0/0/0.ts src/9/450/4500.ts >>src/19/999/9999.ts; sleep 0.05";

/// Timed inside, in microseconds, so that Git is not charged for reaching the sandbox.
const COMMIT: &str = "a=$EPOCHREALTIME; git add -A && git commit -qm next; b=$EPOCHREALTIME
    echo $((${b/./} - ${a/./}))";

pub(crate) async fn measure(sablon: &Sablon, rounds: u16) -> Result<Report> {
    eprintln!("Timing: versions");
    let project = sablon.project("versions").await;
    project.run(FILL).await;
    project.api.save_version("").await?;
    let mut samples = <[Samples; 2]>::default();
    for _ in 0..rounds {
        project.run(EDIT).await;
        let save = async {
            let version = project.api.save_version("").await?;
            ensure!((version.changed, version.files) == (3, 10_001), "{version:?} is not the edit");
            Ok(())
        };
        samples[0].extend([timed(save).await?]);
        samples[1].extend([Duration::from_micros(project.run(COMMIT).await.trim().parse()?)]);
    }
    let mut report = Report::new(&["Sablon".into(), "git add -A; git commit".into()]);
    report.add("Save a version, 3 of 10,000 files changed", None, &samples);
    Ok(report)
}
