//! What happens while an archive is being written or read.

use std::{
    os::fd::AsFd,
    sync::{Mutex, Once},
};

use sablon_protocol::archive::Progress;
use sablon_workspace::{Damage, pack, unpack, verify};

use crate::volume::{Volume, Zip};

type Report<'a> = &'a (dyn Fn(Progress) + Sync);

#[test]
fn files_that_change_still_give_a_valid_zip() {
    let outside = Volume::with("put secret");
    let volume = Volume::with(
        "head -c 60000000 /dev/zero >shrinks; mkdir ../data/{gone,swapped}; cd ../data
         put {gone,swapped}/secret vanishes grows piped linked stays",
    );
    let changes = format!(
        "truncate -s 1500000 shrinks; cd ../data; seq 400000 >>grows
         rm -r gone swapped vanishes piped linked
         mkfifo piped; ln -s {0:?} swapped; ln -s {0:?}/secret linked",
        outside.path("workspace")
    );
    // The first chunk is written, and the walk is held up well before the last.
    let (mut bytes, once) = (Vec::new(), Once::new());
    let change = |now: Progress| {
        if now.done > 0 {
            once.call_once(|| drop(volume.run(&changes)));
        }
    };
    pack(volume.handle().as_fd(), &[], &mut bytes, &change).unwrap();

    let zip = Zip::holding(&bytes);
    volume.run(&format!("unzip -tq {}", zip.path()));
    let (restored, _) = zip.unpack(Damage::Refuse).unwrap();
    let expected = ["data/grows", "data/linked", "data/stays", "data/swapped", "workspace/shrinks"];
    assert_eq!(restored.files(), expected);
    assert!(restored.path("workspace/shrinks").metadata().unwrap().len() < 60_000_000);
}

#[test]
fn progress_climbs_to_its_total() {
    let check = |job: &dyn Fn(Report)| {
        let seen = Mutex::new(Vec::new());
        job(&|now| seen.lock().unwrap().push((now.done, now.total)));
        let seen = seen.into_inner().unwrap();
        let total = seen[0].1;
        assert!(seen.is_sorted() && seen.ends_with(&[(total, total)]), "{seen:?}");
        assert!(seen.iter().any(|&(done, _)| done > total / 2 && done < total), "{seen:?}");
    };
    let volume = Volume::with("seq 700000 >large");
    let (zip, _) = volume.pack();
    check(&|report| drop(pack(volume.handle().as_fd(), &[], Vec::new(), report).unwrap()));
    check(&|report| verify(&zip.open(), report).unwrap());
    check(&|report| {
        let empty = Volume::empty();
        unpack(&zip.open(), empty.handle().as_fd(), Damage::Refuse, report).unwrap();
    });
}
