//! Zips that people supply in place of a lost archive.

use std::{fs::File, os::fd::AsFd};

use sablon_workspace::{Damage, import, pack_code, pack_folder};

use crate::volume::{Volume, Zip};

fn files_from(names: &[&[u8]]) -> Vec<String> {
    let entries: Vec<_> = names.iter().map(|&name| (name, None, "text")).collect();
    Zip::of_entries(&entries).unpack(Damage::Refuse).unwrap().0.files()
}

#[test]
fn an_archive_zipped_again_on_a_mac_keeps_its_layout_and_its_manifest() {
    let original = Volume::with(
        "put run.sh ../data/db package.json node_modules/a; chmod 755 run.sh; ln -s run.sh link
         seq 400000 >large; touch -d '2020-02-03 04:05:07 UTC' run.sh",
    );
    let (zip, contents) = original.pack();
    let mac = Volume::with(&format!(
        "unzip -q {} -d 'My app'; put 'My app/.DS_Store' '__MACOSX/My app/._data'; chown -R 501:20 .",
        zip.path()
    ));
    // Streamed entries, as Archive Utility writes them.
    let again = Zip::of_folder(&mac.path("workspace"), "-fd .");
    let (restored, unpacked) = again.unpack(Damage::Refuse).unwrap();

    assert_eq!(unpacked.contents, contents);
    restored.run(&format!("diff -r --no-dereference -x node_modules .. {:?}", original.path("")));
    assert_eq!(restored.run("stat -c '%u:%g %a %Y' run.sh"), "1000:1000 755 1580702707\n");
}

#[test]
fn names_from_windows_are_understood() {
    let zip = Zip::of_entries(&[
        (b"app\\workspace\\src\\", None, ""),
        (b"app\\workspace\\src\\\x82t\x82.txt", None, "summer"),
        (b"app\\data\\uploads\\a.png", None, "picture"),
    ]);
    let (restored, _) = zip.unpack(Damage::Refuse).unwrap();
    assert_eq!(restored.files(), ["data/uploads/a.png", "workspace/src/été.txt"]);
    let modes = restored.run("stat -c '%u:%g %a' src src/* ../data/uploads");
    assert_eq!(modes, "1000:1000 755\n1000:1000 644\n1000:1000 755\n");
}

#[test]
fn plain_code_goes_into_the_workspace() {
    assert_eq!(files_from(&[b"main.py"]), ["workspace/main.py"]);
    assert_eq!(files_from(&[b"./a", b"data/b"]), ["workspace/a", "workspace/data/b"]);
    assert_eq!(files_from(&[b"app-main/a", b"app-main/src/b"]), ["workspace/a", "workspace/src/b"]);
    assert_eq!(files_from(&[b"a", b"workspace/b"]), ["workspace/a", "workspace/workspace/b"]);
    assert_eq!(files_from(&[b"workspace/a", b"data/b"]), ["data/b", "workspace/a"]);
    assert_eq!(files_from(&[b"workspace/a"]), ["workspace/a"]);
}

#[test]
fn a_later_format_is_refused_by_name() {
    let zip = Zip::of_entries(&[(b"sablon-archive.json", None, r#"{"format": 2, "install": []}"#)]);
    assert!(zip.refusal().contains("format 2"));
    assert!(zip.unpack(Damage::Salvage).is_err());
}

#[test]
fn what_cannot_be_inflated_is_named() {
    let code = Volume::with("seq 1000 >a");
    let refusal = |arguments| Zip::of_folder(&code.path("workspace"), arguments).refusal();
    assert!(refusal("-P secret a").ends_with("a needs a password."));
    assert!(refusal("-Z bzip2 a").ends_with("a is compressed by a method other than Deflate."));
}

fn imported(zip: &Zip) -> Vec<String> {
    let volume = Volume::empty();
    import(&zip.open(), volume.handle().as_fd(), &|_| {}).unwrap();
    volume.files()
}

#[test]
fn an_archive_that_was_unzipped_is_imported_as_a_folder() {
    let (archive, _) = Volume::with("put a ../data/b").pack();
    // The litter makes it unlikely that the manifest is listed first by chance.
    let unzipped =
        Volume::with(&format!("put .DS_Store; unzip -q {}; put Thumbs.db", archive.path()));
    let (folder, zip) = (File::open(unzipped.path("workspace")).unwrap(), Zip::holding(b""));
    pack_folder(folder.as_fd(), File::create(zip.path()).unwrap()).unwrap();
    assert_eq!(imported(&zip), ["data/b", "workspace/a"]);
}

#[test]
fn code_that_was_edited_in_its_zip_is_imported_but_not_restored() {
    let (code, zip) = (Volume::with("put a b"), Zip::holding(b""));
    pack_code(code.handle().as_fd(), &[], File::create(zip.path()).unwrap(), &|_| {}).unwrap();
    code.run(&format!("put c; zip -qu {0} c; zip -qd {0} b", zip.path()));
    assert_eq!(imported(&zip), ["workspace/a", "workspace/c"]);
    assert!(zip.refusal().contains("changed after it was written"));
}
