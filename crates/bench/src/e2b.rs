//! Sablon through E2B's Python SDK, timed inside Python, so that the SDK's own work counts.

use std::{process::Stdio, time::Duration};

use anyhow::{Context, Result, ensure};
use comfy_table::{Table, presets::ASCII_MARKDOWN};
use sablon_protocol::api::{KeyKind, NewKey};
use sablon_testbed::Sablon;
use tokio::process::Command;

use crate::report::Samples;

const PYTHON: &str = "target/e2b-current/bin/python";

pub(crate) async fn measure(sablon: &Sablon, rounds: u16) -> Result<Table> {
    eprintln!("Timing: the E2B SDK");
    let key = sablon
        .client
        .add_key(&NewKey { name: "bench".into(), kind: KeyKind::E2b, ..NewKey::default() })
        .await?;
    let mut python = Command::new(PYTHON);
    python.args(["-c", include_str!("e2b.py"), &rounds.to_string()]).env_clear();
    python.env("E2B_API_URL", &sablon.url).env("E2B_SANDBOX_URL", &sablon.url);
    python.env("E2B_API_KEY", key.token.context("the key has no token")?);
    let run = python.stdout(Stdio::piped()).spawn().context("run tests/e2b/install first")?;
    let output = run.wait_with_output().await?;
    ensure!(output.status.success(), "the SDK failed");

    let mut table = Table::new();
    table.load_preset(ASCII_MARKDOWN).set_header(["Median (p95), in ms", "Python SDK", "Samples"]);
    for (name, seconds) in serde_json::from_slice::<Vec<(String, Vec<f64>)>>(&output.stdout)? {
        let mut samples = Samples::default();
        samples.extend(seconds.iter().copied().map(Duration::from_secs_f64));
        table.add_row([name, samples.figures(), seconds.len().to_string()]);
    }
    Ok(table)
}
