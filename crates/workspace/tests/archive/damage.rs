//! A damaged archive is refused, and a salvage takes what is whole and nothing else.

use bstr::ByteSlice;
use sablon_protocol::Code;
use sablon_workspace::Damage;

use crate::{
    snapshot::{Content, Snapshot},
    volume::{Volume, Zip},
};

const SMALL_TREE: &str = "put src/a ../data/b; seq 60 >long; ln -s long link";

fn files(volume: &Volume) -> Snapshot {
    let mut files = volume.snapshot();
    files.retain(|_, facts| facts.content != Content::None);
    files
}

/// Checks that nothing wrong comes back, and gives the missing files and the list of the lost.
fn salvage(zip: &Zip, original: &Snapshot) -> (Vec<String>, Vec<String>) {
    let (restored, unpacked) = zip.unpack(Damage::Salvage).unwrap();
    let restored = files(&restored);
    for (path, facts) in &restored {
        assert_eq!(Some(&facts.content), original.get(path).map(|it| &it.content), "{path}");
    }
    let missing = original.keys().filter(|&path| !restored.contains_key(path));
    (missing.map(ToString::to_string).collect(), unpacked.lost)
}

fn with_byte_changed(bytes: &[u8], at: usize) -> Zip {
    let mut bytes = bytes.to_vec();
    bytes[at] ^= 1 << (at % 8);
    Zip::holding(&bytes)
}

#[test]
fn any_changed_byte_is_refused_and_costs_a_salvage_one_file_at_most() {
    let volume = Volume::with(SMALL_TREE);
    let (bytes, original) = (volume.pack().0.bytes(), files(&volume));
    for at in 0..bytes.len() {
        let zip = with_byte_changed(&bytes, at);
        assert_eq!(zip.verify().unwrap_err().code, Code::RestoreFailed, "byte {at}");
        let (missing, lost) = salvage(&zip, &original);
        let is_told = missing.len() <= 1 && missing.iter().all(|path| lost.contains(path));
        assert!(is_told, "byte {at}: {missing:?} {lost:?}");
    }
}

#[test]
fn a_cut_anywhere_is_refused_and_a_salvage_keeps_what_came_before() {
    let volume = Volume::with(SMALL_TREE);
    let (bytes, original) = (volume.pack().0.bytes(), files(&volume));
    let after_manifest = bytes.find("workspace/").unwrap();
    let mut missed_before = original.len();
    for len in (after_manifest..bytes.len()).step_by(3) {
        let zip = Zip::holding(&bytes[..len]);
        assert!(zip.refusal().contains("damaged"), "{len} bytes");
        let (missing, lost) = salvage(&zip, &original);
        assert!(
            missing.len() <= missed_before && (missing.is_empty() || !lost.is_empty()),
            "{len}"
        );
        missed_before = missing.len();
    }
    assert_eq!(missed_before, 0);
}

#[test]
fn a_refusal_says_what_was_found_and_writes_nothing() {
    let bytes = Volume::with("echo precious >notes").pack().0.bytes();
    let changed = with_byte_changed(&bytes, bytes.find("precious").unwrap());
    assert_eq!(changed.refusal(), "The archive cannot be restored: workspace/notes is damaged.");
    assert!(Zip::holding(&bytes[..bytes.len() / 2]).refusal().contains("cut short"));
    assert!(Zip::holding(b"").refusal().contains("empty"));
    assert!(Zip::holding(b"<html>").refusal().contains("not a zip"));
    assert!(Zip::holding(b"<html>").unpack(Damage::Salvage).is_err());

    let volume = Volume::empty();
    let in_directory = with_byte_changed(&bytes, bytes.rfind("PK\x01\x02").unwrap() + 41);
    assert!(in_directory.unpack_into(&volume, Damage::Refuse).is_err());
    assert_eq!(volume.files(), [""; 0]);
}

#[test]
fn a_large_file_comes_back_whole_or_not_at_all() {
    let volume = Volume::with("seq 700000 >large; put ../data/after package.json node_modules/a");
    let (bytes, original) = (volume.pack().0.bytes(), files(&volume));
    let (missing, lost) = salvage(&with_byte_changed(&bytes, bytes.len() / 2), &original);
    assert_eq!(missing, ["workspace/large", "workspace/node_modules/a"]);
    assert_eq!(lost, ["workspace/large"]);

    let no_directory = Zip::holding(&bytes[..bytes.find("PK\x01\x02").unwrap()]);
    assert_eq!(salvage(&no_directory, &original).0, ["workspace/node_modules/a"]);
    let (_, unpacked) = no_directory.unpack(Damage::Salvage).unwrap();
    assert!(unpacked.contents.install.unwrap().contains("npm install"));
}

#[test]
fn a_hard_link_outlives_the_loss_of_its_other_name() {
    let volume = Volume::with("echo precious >first; ln first ../data/second");
    let bytes = volume.pack().0.bytes();
    let zip = with_byte_changed(&bytes, bytes.find("precious").unwrap());
    assert_eq!(salvage(&zip, &files(&volume)).0, ["workspace/first"]);
}

#[test]
fn an_archive_inside_an_archive_is_never_taken_for_it() {
    let inner = Volume::with("head -c 99000 /dev/urandom >stranger").pack().0;
    let volume = Volume::with(&format!("put a; cp {} ../data/backup.zip", inner.path()));
    let (original, inner) = (files(&volume), inner.bytes());

    for outer in [volume.pack().0, Zip::of_folder(&volume.path(""), "-0 workspace data")] {
        let bytes = outer.bytes();
        let end = bytes.find(&inner).unwrap() + inner.len();
        for len in [end - 1, end, end + 9] {
            let cut = Zip::holding(&bytes[..len]);
            assert!(cut.refusal().contains("cut short"));
            assert_eq!(salvage(&cut, &original).0.len(), usize::from(len < end));
        }
        let headless = with_byte_changed(&bytes, bytes.find("data/backup.zip").unwrap());
        assert_eq!(salvage(&headless, &original).0, ["data/backup.zip"]);
    }
}

#[test]
fn an_archive_that_was_edited_is_refused_but_can_be_salvaged() {
    let volume = Volume::with("put a b ../data/c");
    let (zip, _) = volume.pack();
    volume.run(&format!(
        "put new; rm a; cd ..; zip -q {0} workspace/new; zip -qd {0} workspace/a",
        zip.path()
    ));
    assert!(zip.refusal().contains("changed after it was written"));
    assert_eq!(salvage(&zip, &files(&volume)), (vec![], vec![]));
}
