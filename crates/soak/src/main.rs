//! Acts at random on many projects while Sablon's processes are killed, and then checks that no
//! file was lost or changed, no state is stuck, nothing is left on the host, and only time spent
//! running was billed. Like a test, it fails by panicking.

mod user;

use std::{cell::Cell, time::Duration};

use clap::Parser;
use fastrand::Rng;
use futures::future::join_all;
use sablon_testbed::Sablon;
use tokio::time::sleep;

use crate::user::User;

/// Acts at random while Sablon is killed, and checks that nothing is lost. `scripts/soak` runs it.
#[derive(Parser)]
struct Options {
    /// How many are to finish; those that a kill cuts off come on top
    #[arg(long, default_value_t = 1000)]
    actions: u32,
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    projects: u32,
    /// How often to `kill -9` the server or the machine
    #[arg(long, default_value_t = 50)]
    kills: u32,
    /// It fixes every choice, though not how they interleave [default: a new one]
    #[arg(long)]
    seed: Option<u64>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let Options { actions, projects, kills, seed } = Options::parse();
    let seed = seed.unwrap_or_else(|| fastrand::u64(..1_000_000));
    println!("{actions} actions over {projects} projects, with {kills} kills and the seed {seed}");
    let mut dice = Rng::with_seed(seed);
    // Short enough that the idle clocks act too.
    let sablon =
        Sablon::with(&[("SABLON_PAUSE_AFTER", "1s"), ("SABLON_ARCHIVE_AFTER", "2s")]).await;
    let mut users = Vec::new();
    for number in 0..projects {
        users.push(User::new(sablon.project(&format!("soak {number}")).await, dice.fork()));
    }

    // Each waits for the other, so that the kills are spread evenly over the actions.
    let (finished, killed, cut_off) = (Cell::new(0), Cell::new(0), Cell::new(0));
    let due_at = |kill: u32| u64::from(kill) * u64::from(actions) / u64::from(kills + 1);
    let act = async |user: &mut User| {
        while finished.get() < u64::from(actions) {
            if finished.get() > due_at(killed.get() + 2) {
                sleep(Duration::from_millis(5)).await;
                continue;
            }
            match user.act().await {
                true => finished.update(|count| count + 1),
                false => cut_off.update(|count| count + 1),
            }
        }
    };
    let kill = async {
        while killed.get() < kills {
            sleep(Duration::from_millis(dice.u64(5..100))).await;
            if finished.get() >= due_at(killed.get() + 1) {
                sablon.crash(if dice.bool() { "server" } else { "machine" }).await;
                killed.update(|count| count + 1);
            }
        }
    };
    tokio::join!(join_all(users.iter_mut().map(act)), kill);

    let mut files = 0;
    for user in &mut users {
        files += user.leave(&sablon).await;
    }
    sablon.leaves_nothing().await;
    println!(
        "{} more actions were cut off. All {files} files are as they were written, no state is stuck, \
         nothing is left on the host, and only running time was billed.",
        cut_off.get()
    );
}
