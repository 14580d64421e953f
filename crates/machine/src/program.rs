//! Running the host's programs, and other work that blocks.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// Runs a program to its end. If it fails, the error has what it said.
pub(crate) fn run(command: &mut Command) -> Result<()> {
    let name = command.get_program().display().to_string();
    let output =
        command.stdin(Stdio::null()).output().with_context(|| format!("cannot run {name}"))?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{name} ended with {}: {:.2000}", output.status, said.trim());
    Ok(())
}

pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await?
}

/// Drops what may be the last hold on a volume, since unmounting blocks.
pub(crate) async fn release(holder: impl Send + 'static) {
    _ = tokio::task::spawn_blocking(move || drop(holder)).await;
}
