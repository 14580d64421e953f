//! No zip reaches outside the folders that an archive holds.

use bstr::ByteSlice;
use sablon_workspace::Damage;

use crate::volume::{Volume, Zip};

const SYMLINK: Option<u32> = Some(0o120_777);

#[test]
fn no_name_leads_out() {
    let outside = Volume::empty();
    let absolute = outside.path("workspace/escaped");
    let names: [&[u8]; 6] = [
        b"../escaped",
        b"workspace/../upper/escaped",
        b"workspace\\..\\..\\escaped",
        absolute.as_os_str().as_encoded_bytes(),
        b"workspace/nul\0byte",
        &[b"workspace/", &[b'n'; 300][..]].concat(),
    ];
    for name in names {
        let zip = Zip::of_entries(&[(b"workspace/fine", None, ""), (name, None, "")]);
        zip.refusal();
        let (restored, unpacked) = zip.unpack(Damage::Salvage).unwrap();
        assert_eq!((restored.files(), unpacked.lost.len()), (vec!["workspace/fine".into()], 1));
    }
    assert_eq!(outside.files(), [""; 0]);
}

#[test]
fn nothing_goes_through_a_symlink_that_the_zip_made() {
    let outside = Volume::with("put victim");
    let (before, folder, file) =
        (outside.snapshot(), outside.path("workspace"), outside.path("workspace/victim"));
    let (folder, file) = (folder.to_str().unwrap(), file.to_str().unwrap());
    for (target, second) in [
        (folder, "workspace/link/new"),
        (folder, "workspace/link/deeper/new"),
        (folder, "workspace/link/"),
        (file, "workspace/link"),
        ("..", "workspace/link/upper"),
    ] {
        let entries =
            [(&b"workspace/link"[..], SYMLINK, target), (second.as_bytes(), Some(0o777), "")];
        let zip = Zip::of_entries(&entries);
        zip.refusal();
        assert_eq!(zip.unpack(Damage::Salvage).unwrap().0.files(), ["workspace/link"]);
    }
    assert_eq!(outside.snapshot(), before);
}

#[test]
fn only_folders_are_made_at_the_top_of_the_volume() {
    let manifest = (&b"sablon-archive.json"[..], None, "");
    let link = Zip::of_entries(&[manifest, (b"versions", SYMLINK, "/etc")]);
    assert!(link.refusal().ends_with("versions is not a folder."));

    let stray = Zip::of_entries(&[manifest, (b"upper/bin/sh", Some(0o104_755), "")]);
    let (restored, _) = stray.unpack(Damage::Refuse).unwrap();
    assert_eq!(restored.run("stat -c %a upper/bin/sh; ls .."), "755\ndata\nlogs\nworkspace\n");
}

#[test]
fn entries_cannot_share_their_bytes() {
    let mut bytes = Zip::of_entries(&[(b"a", None, "same"), (b"b", None, "same")]).bytes();
    let offset = bytes.rfind("PK\x01\x02").unwrap() + 42;
    bytes[offset..offset + 4].fill(0);
    assert!(Zip::holding(&bytes).refusal().contains("overlap"));
}

#[test]
fn an_entry_cannot_be_larger_than_it_says() {
    let code = Volume::with("head -c 9000000 /dev/zero >bomb");
    let mut bytes = Zip::of_folder(&code.path("workspace"), "bomb").bytes();
    let size = bytes.rfind("PK\x01\x02").unwrap() + 24;
    for claimed in [10_u32, 2_000_000] {
        bytes[size..size + 4].copy_from_slice(&claimed.to_le_bytes());
        let (restored, unpacked) = Zip::holding(&bytes).unpack(Damage::Salvage).unwrap();
        assert_eq!((restored.files(), unpacked.lost), (vec![], vec!["bomb".to_owned()]));
    }
}
