//! The table's rows. To add one, write a function that times one round, and list it in [`ROWS`].

use std::time::Duration;

use anyhow::{Result, ensure};
use futures::future::try_join_all;
use sablon_protocol::{Id, machine::Limits};
use tokio::time::{Instant, sleep};

use crate::product::{Product, Work};

pub(crate) struct Row {
    pub(crate) name: &'static str,
    /// How many times faster than the better peer Sablon aims to be.
    pub(crate) target: Option<u32>,
    /// One of its rounds counts as this many.
    pub(crate) cost: u16,
    pub(crate) time: fn(&dyn Product) -> Work<'_, Times>,
}

type Times = Vec<Duration>;

pub(crate) const ROWS: &[Row] = &[
    Row {
        name: "New sandbox to first output",
        target: Some(10),
        cost: 1,
        time: |product| Box::pin(start(product, 1, Limits::default())),
    },
    Row {
        name: "New sandbox, none ready in the pool",
        target: Some(2),
        cost: 1,
        time: |product| {
            Box::pin(start(product, 1, Limits { memory_mb: 2000, ..Limits::default() }))
        },
    },
    Row {
        name: "20 new sandboxes at once",
        target: Some(3),
        cost: 4,
        time: |product| Box::pin(start(product, 20, Limits::default())),
    },
    Row {
        name: "Command round trip",
        target: Some(15),
        cost: 4,
        time: |product| Box::pin(repeat(product, 40, command)),
    },
    Row {
        name: "Command round trip by the CLI",
        target: None,
        cost: 4,
        time: |product| Box::pin(repeat(product, 20, command_by_cli)),
    },
    Row {
        name: "Paused to first output",
        target: Some(10),
        cost: 4,
        time: |product| Box::pin(repeat(product, 10, wake)),
    },
    Row {
        name: "Restart to first output",
        target: Some(4),
        cost: 4,
        time: |product| Box::pin(repeat(product, 4, restart)),
    },
];

/// Until the last of `count` new sandboxes has answered.
async fn start(product: &dyn Product, count: usize, limits: Limits) -> Result<Times> {
    let sandboxes: Vec<_> = (0..count).map(|_| new_name()).collect();
    settle().await;
    let starts = sandboxes.iter().map(|sandbox| create(product, sandbox, limits));
    let time = timed(try_join_all(starts)).await?;
    try_join_all(sandboxes.iter().map(|sandbox| product.remove(sandbox))).await?;
    Ok(vec![time])
}

/// Takes `count` samples in one running sandbox.
async fn repeat(
    product: &dyn Product,
    count: usize,
    sample: impl AsyncFn(&dyn Product, &str) -> Result<Duration>,
) -> Result<Times> {
    let sandbox = new_name();
    create(product, &sandbox, Limits::default()).await?;
    settle().await;
    let mut times = Vec::new();
    for _ in 0..count {
        // A peer is still tidying up after a command when its output arrives.
        sleep(Duration::from_millis(50)).await;
        times.push(sample(product, &sandbox).await?);
    }
    product.remove(&sandbox).await?;
    Ok(times)
}

async fn command(product: &dyn Product, sandbox: &str) -> Result<Duration> {
    timed(echo(product, sandbox)).await
}

async fn command_by_cli(product: &dyn Product, sandbox: &str) -> Result<Duration> {
    timed(async {
        let output = product.cli_exec(sandbox).args(["echo", sandbox]).output().await?;
        ensure!(output.stdout.trim_ascii() == sandbox.as_bytes(), "the CLI gave {output:?}");
        Ok(())
    })
    .await
}

async fn wake(product: &dyn Product, sandbox: &str) -> Result<Duration> {
    product.pause(sandbox).await?;
    sleep(Duration::from_millis(100)).await;
    timed(async {
        product.wake(sandbox).await?;
        echo(product, sandbox).await
    })
    .await
}

async fn restart(product: &dyn Product, sandbox: &str) -> Result<Duration> {
    settle().await;
    timed(async {
        product.restart(sandbox).await?;
        echo(product, sandbox).await
    })
    .await
}

async fn create(product: &dyn Product, sandbox: &str, limits: Limits) -> Result<()> {
    product.create(sandbox, limits).await?;
    echo(product, sandbox).await
}

async fn echo(product: &dyn Product, sandbox: &str) -> Result<()> {
    let output = product.exec(sandbox, &format!("echo {sandbox}")).await?;
    ensure!(output.trim() == sandbox, "the command printed {output:?}");
    Ok(())
}

pub(crate) async fn timed<T>(work: impl Future<Output = Result<T>>) -> Result<Duration> {
    let began = Instant::now();
    work.await?;
    Ok(began.elapsed())
}

/// Lets each product finish what it does in the background, such as cleaning up or refilling a pool.
async fn settle() {
    sleep(Duration::from_millis(400)).await;
}

fn new_name() -> String {
    format!("bench-{}", Id::random())
}
