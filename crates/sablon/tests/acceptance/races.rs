//! Many clients at once.

use std::{collections::BTreeSet, time::Duration};

use futures::{StreamExt, future::join_all};
use sablon_client::Power;
use sablon_protocol::{
    Code,
    api::{NewProject, State},
};
use sablon_testbed::Sablon;
use tokio::time::sleep;

use crate::commands::line;

#[tokio::test]
async fn fifty_opens_at_once_make_one_container() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let open_and_ask = async |_| {
        assert_eq!(shop.api.open().await.unwrap().sandbox.state, State::Running);
        shop.run("readlink /proc/self/ns/pid").await
    };
    assert_eq!(BTreeSet::from_iter(join_all((0..50).map(open_and_ask)).await).len(), 1);

    let history = shop.api.events(Some(0)).await.unwrap().take(2);
    let states: Vec<_> = history.map(|event| event.unwrap().sandbox.state).collect().await;
    assert_eq!(states, [State::Starting, State::Running]);
}

#[tokio::test]
async fn a_delete_during_a_start_leaves_nothing() {
    let sablon = Sablon::start().await;
    for delay in [0, 2, 5, 10, 20, 40, 80] {
        let (name, starter) = (format!("shop {delay}"), Some("static".into()));
        let shop = sablon.project_with(NewProject { name, starter, ..Default::default() }).await;
        shop.api.power_without_waiting(Power::Start).await.unwrap();
        sleep(Duration::from_millis(delay)).await;
        assert_eq!(shop.api.delete(&shop.name).await.unwrap().sandbox.state, State::Off);
        assert_eq!(sablon.containers().len(), 0);
        assert_eq!(shop.run("ls -A").await, "");
        shop.api.remove(&shop.name).await.unwrap();
    }
}

#[tokio::test]
async fn random_actions_from_many_clients_lose_nothing_and_settle() {
    let sablon = Sablon::start().await;
    let shop = &sablon.project("shop").await;
    let client = async |seed: u64| {
        let (mut dice, mut written) = (fastrand::Rng::with_seed(seed), Vec::new());
        for step in 0..25 {
            let file = format!("{seed}-{step}");
            let outcome = match dice.u8(..9) {
                0 => shop.api.start().await.map(drop),
                1 => shop.api.pause().await.map(drop),
                2 => shop.api.restart().await.map(drop),
                3 => shop.api.stop().await.map(drop),
                5 => shop.api.archive().await.map(drop),
                4 => shop.api.exec(&line("true")).await.map(drop),
                _ => shop.api.write_file(&file, file.clone()).await.map(|_| written.push(file)),
            };
            if let Err(error) = outcome {
                assert!(
                    matches!(error.code(), Some(Code::Conflict | Code::Interrupted)),
                    "{error}"
                );
            }
        }
        written
    };
    let written = join_all((0..8).map(client)).await.concat();

    assert!(written.len() > 10, "{written:?}");
    shop.settled().await;
    assert_eq!(shop.run(&format!("cat {}", written.join(" "))).await, written.concat());
    assert_eq!(sablon.containers().len(), 1);
}
