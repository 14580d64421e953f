//! A failure, and a crash, at every step of start, archive, restore and delete.

use std::{
    collections::BTreeSet,
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
};

use sablon_protocol::api::State;
use sablon_testbed::{Project, Sablon, eventually};

/// Runs a scene once to learn its steps, and then once for each fault at each step. The project
/// has an older archive than its files, so that bringing back the wrong ones shows.
pub(crate) async fn at_every_step(
    least_steps: usize,
    prepare: impl AsyncFn(&Project),
    act: impl AsyncFn(&Project) -> bool,
    check: impl AsyncFn(&Sablon, &Project),
) {
    let faults = tempfile::tempdir().unwrap();
    let seen = faults.path().join("seen");
    fs::write(&seen, "").unwrap();
    for path in [faults.path(), &seen] {
        fs::set_permissions(path, Permissions::from_mode(0o777)).unwrap();
    }
    let sablon = Sablon::with(&[("SABLON_FAULTS", faults.path().to_str().unwrap())]).await;

    let play = async |fault: Option<String>| {
        eprintln!("with the fault {fault:?}");
        let shop = sablon.project("shop").await;
        shop.run("echo stale >code").await;
        shop.api.archive().await.unwrap();
        shop.run("echo code >code; echo rows >/data/rows").await;
        prepare(&shop).await;
        fs::write(&seen, "").unwrap();
        let order = fault.map(|fault| faults.path().join(fault));
        order.iter().for_each(|order| fs::write(order, "").unwrap());

        assert_eq!(act(&shop).await, order.is_none(), "the fault is what decides");
        assert!(order.is_none_or(|order| !order.exists()), "the step was reached");
        let steps = fs::read_to_string(&seen).unwrap();
        shop.settled().await;
        check(&sablon, &shop).await;
        shop.api.remove("shop").await.unwrap();
        steps.lines().map(str::to_owned).collect::<BTreeSet<_>>()
    };
    let steps = play(None).await;
    assert!(steps.len() >= least_steps, "{steps:?}");
    for step in steps {
        play(Some(format!("{step}.fail"))).await;
        play(Some(format!("{step}.crash"))).await;
    }
    sablon.leaves_nothing().await;
}

/// New work survives too, and the next archive leaves nothing but itself.
async fn is_whole(sablon: &Sablon, shop: &Project) {
    assert_eq!(shop.run("cat code /data/rows; echo more >>code").await, "code\nrows\n");
    shop.api.restart().await.unwrap();
    assert_eq!(sablon.containers().len(), 1);
    shop.api.archive().await.unwrap();
    assert_eq!((sablon.archives().len(), sablon.volumes().len()), (1, 0));
    assert_eq!(shop.run("cat code").await, "code\nmore\n");
}

#[tokio::test]
async fn of_a_start() {
    let restart = async |shop: &Project| shop.api.restart().await.is_ok();
    at_every_step(6, async |_| {}, restart, is_whole).await;
}

#[tokio::test]
async fn of_an_archive() {
    let archive = async |shop: &Project| shop.api.archive().await.is_ok();
    at_every_step(
        7,
        async |_| {},
        archive,
        async |sablon, shop| {
            let view = shop.view().await;
            assert_eq!(view.state, if view.archived { State::Off } else { State::Paused });
            is_whole(sablon, shop).await;
        },
    )
    .await;
}

#[tokio::test]
async fn of_a_restore() {
    let prepare = async |shop: &Project| _ = shop.api.archive().await.unwrap();
    at_every_step(10, prepare, async |shop| shop.api.start().await.is_ok(), is_whole).await;
}

#[tokio::test]
async fn of_a_delete() {
    let delete = async |shop: &Project| shop.api.delete("shop").await.is_ok();
    at_every_step(
        4,
        async |_| {},
        delete,
        async |sablon, shop| {
            // A crash is finished by itself, and a failure by asking again.
            if shop.state().await == State::Failed {
                eventually("its processes are gone", async || sablon.containers().is_empty()).await;
                shop.api.delete("shop").await.unwrap();
            }
            assert_eq!(shop.state().await, State::Off);
            assert_eq!((sablon.archives().len(), sablon.volumes().len()), (0, 0));
            assert_eq!(shop.run("find /workspace /data -mindepth 1").await, "");
        },
    )
    .await;
}
