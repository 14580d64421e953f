//! Times Sablon beside Docker and Podman, with the same image and limits, and beside zip programs.

mod archives;
mod e2b;
mod neighbours;
mod peer;
mod product;
mod report;
mod rows;
mod sablon;
mod versions;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use sablon_cache::Cache;
use sablon_testbed::Sablon;

use crate::{
    peer::{Engine, Peer},
    product::Product,
    report::{Report, Samples},
    rows::{ROWS, Row},
};

/// Times Sablon beside Docker and Podman. `scripts/bench` sets it up and runs it.
#[derive(Parser)]
struct Options {
    /// Time only the rows whose names hold this text, or `archives`, `versions`, `e2b` or `neighbours`
    #[arg(default_value = "")]
    only: String,
    /// How many turns each product takes at each row
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// The folder in which the peers are unpacked
    #[arg(long, default_value = "target/peers")]
    peers: PathBuf,
    #[arg(long, env = "SABLON_CACHE_DIR", default_value = "/var/cache/sablon")]
    cache_dir: String,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let options = Options::parse();
    let is_wanted = |row: &&Row| row.name.to_lowercase().contains(&options.only.to_lowercase());
    let rows: Vec<_> = ROWS.iter().filter(is_wanted).collect();
    let [wants_archives, wants_versions, wants_e2b, wants_neighbours] =
        ["archives", "versions", "e2b", "neighbours"]
            .map(|table| table.contains(&options.only.to_lowercase()));
    ensure!(
        wants_archives || wants_versions || wants_e2b || wants_neighbours || !rows.is_empty(),
        "no row's name holds {:?}",
        options.only
    );

    let cache = Cache::open(options.cache_dir.as_ref())?;
    cache.prepare()?;
    let image = cache.image(&cache.catalog().default_image)?.context("the image is missing")?;

    let sink = format!("{}/32", neighbours::SINK);
    let settings = [
        ("SABLON_CACHE_DIR", &*options.cache_dir),
        ("SABLON_MAX_RUNNING", "64"),
        ("SABLON_EGRESS_ALLOW", &sink),
    ];
    let sablon = Sablon::with(&settings).await;
    if !rows.is_empty() {
        eprintln!("Starting Docker and Podman");
        let (docker, podman) = tokio::try_join!(
            Peer::start(Engine::Docker, &options.peers, &image),
            Peer::start(Engine::Podman, &options.peers, &image),
        )?;
        let products: [&dyn Product; 3] = [&sablon, &docker, &podman];
        let mut report = Report::new(&products.map(Product::name));
        for row in rows {
            eprintln!("Timing: {}", row.name);
            report.add(row.name, row.target, &measure(row, products, options.rounds).await?);
        }
        println!("{report}\n");
    }
    if wants_versions {
        println!("{}\n", versions::measure(&sablon, options.rounds).await?);
    }
    if wants_e2b {
        println!("{}\n", e2b::measure(&sablon, options.rounds).await?);
    }
    if wants_neighbours {
        println!("{}\n", neighbours::measure(&sablon, options.rounds).await?);
    }
    if wants_archives {
        println!("{}", archives::measure(&sablon, options.rounds).await?);
    }
    Ok(())
}

/// The products take turns, so that a change in the machine's load falls on all alike.
async fn measure(row: &Row, products: [&dyn Product; 3], rounds: u16) -> Result<[Samples; 3]> {
    let mut samples = <[Samples; 3]>::default();
    for round in 0..=rounds.div_ceil(row.cost) {
        for (product, samples) in products.iter().zip(&mut samples) {
            let failed = || format!("{} failed at \"{}\"", product.name(), row.name);
            let times = (row.time)(*product).await.with_context(failed)?;
            let is_warm = round > 0;
            if is_warm {
                samples.extend(times);
            }
        }
    }
    Ok(samples)
}
