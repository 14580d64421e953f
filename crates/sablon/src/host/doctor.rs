//! `sablon doctor`: what the host lacks, and how to get it.

use std::{io::Write, process::ExitCode};

use anyhow::{Result, ensure};
use console::style;
use sablon_machine::{Check, check_host};

use super::front;
use crate::settings::Settings;

fn checks(settings: &Settings) -> Vec<Check> {
    check_host(&settings.runtime, &settings.data_dir, &settings.cache_dir)
}

fn line(Check { need, remedy }: &Check) -> String {
    match remedy {
        None => format!("{} {need}", style("✓").green()),
        Some(remedy) => format!("{} {need}\n    {remedy}", style("✗").red()),
    }
}

pub(super) fn report(settings: &Settings) -> Result<ExitCode> {
    let mut checks = checks(settings);
    checks.extend(crate::on_one_thread(async { Ok(front::checks(settings).await) })?);
    let (verdict, code) = match checks.iter().filter(|check| check.remedy.is_some()).count() {
        0 => ("This host can run Sablon.".into(), ExitCode::SUCCESS),
        1 => ("This host lacks one thing that Sablon needs.".into(), ExitCode::FAILURE),
        many => (format!("This host lacks {many} things that Sablon needs."), ExitCode::FAILURE),
    };
    let lines: Vec<_> = checks.iter().map(line).collect();
    _ = writeln!(std::io::stdout(), "{}\n\n{verdict}", lines.join("\n"));
    Ok(code)
}

pub(super) fn require_all(settings: &Settings) -> Result<()> {
    let lacking: Vec<_> =
        checks(settings).iter().filter(|it| it.remedy.is_some()).map(line).collect();
    ensure!(lacking.is_empty(), "this host lacks what Sablon needs:\n{}", lacking.join("\n"));
    Ok(())
}
