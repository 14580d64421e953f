//! `cp` and `files`.

use std::fs;

use super::User;

#[tokio::test]
async fn a_file_is_copied_both_ways() {
    let user = User::with_shop().await;
    user.ok("head -c 3M /dev/urandom > 'a b%#?.bin'; sablon cp a* shop:new/deep/").await;
    user.ok("sablon cp 'shop:new/deep/a b%#?.bin' back; cmp a* back").await;
    user.ok("printf '#!/bin/sh\necho ran\n' > run; chmod +x run; sablon cp run shop:new").await;
    assert_eq!(user.ok("sablon exec shop -- new/run").await, "ran\n");
    assert_eq!(user.ok("mkdir out; sablon cp shop:new/run out; out/run").await, "ran\n");
    assert_eq!(user.ok("echo piped | sablon cp - shop:p; sablon cp shop:p -").await, "piped\n");
    assert_eq!(user.ok("sablon cp shop:p >(cat)").await, "piped\n");

    user.fails("echo mine > kept; sablon cp shop:missing kept", "missing").await;
    assert_eq!(user.read("kept"), "mine\n");
    user.fails("sablon cp missing shop:", "Cannot read missing").await;
    user.fails("sablon cp shop:p no/such/folder", "Cannot write no/such/folder").await;
    user.fails("sablon cp kept other", "PROJECT:PATH").await;
    for line in ["cp kept shop:../data/x", "cp out shop:..", "cp shop:a/../../etc/passwd -"] {
        user.fails(&format!("sablon {line}"), "workspace").await;
    }
    assert_eq!(user.ok("ls -A").await, "a b%#?.bin\nback\nkept\nout\nrun\n");
}

#[tokio::test]
async fn a_folder_comes_back_as_it_went() {
    let user = User::with_shop().await;
    user.ok(
        "mkdir -p app/{empty,src}; cd app; echo a > 'src/é b'; echo b > .env; echo c > $'-\\xff'
             ln -s 'src/é b' link; ln -s /nowhere dangling; install -m 755 .env run",
    )
    .await;
    let tree = "find . -mindepth 1 -printf '%y %m %p %l\\n' | sort | cat -v";
    let expected = user.ok(&format!("cd app; {tree}")).await;

    for (there, place, back, copy) in [
        ("cp app shop:", "app", "cp shop:app one", "one"),
        ("cp app/ shop:'-new name'", "-new name", "cp shop:'-new name' two/", "two/-new name"),
        ("cp app/. shop:app/src/in", "app/src/in", "cp shop:app/src/in/. three/", "three"),
    ] {
        user.ok(&format!("sablon {there}; sablon exec shop -- test -x './{place}/run'")).await;
        user.ok(&format!("sablon {back}; diff -r --no-dereference app '{copy}'")).await;
        assert_eq!(user.ok(&format!("cd '{copy}'; {tree}")).await, expected);
    }
    user.ok("sablon exec shop -- chmod 0 app/.env").await;
    user.fails("sablon cp shop:app four", ".env").await;
}

/// Stands in for `tar` in the sandbox, and sends the entries that /workspace/entries lists.
const FORGER: &str = r#"#!/usr/bin/env python3
import sys, tarfile
with tarfile.open(fileobj=sys.stdout.buffer, mode="w|") as tar:
    for kind, name, *link in map(str.split, open("/workspace/entries")):
        entry = tarfile.TarInfo(name)
        entry.type, entry.linkname, entry.mode = kind.encode(), "".join(link), 0o6777
        tar.addfile(entry)
"#;

#[tokio::test]
async fn a_sandbox_cannot_write_outside_the_target() {
    let user = User::new().await;
    let shop = user.sablon.project("shop").await;
    shop.api.write_file("forger", FORGER).await.unwrap();
    shop.run("sudo install forger /usr/local/bin/tar; mkdir app; echo x > app/file").await;
    user.ok("mkdir -m 700 private; echo mine > private/file").await;
    let private = user.path("private").display().to_string();
    let look =
        "find private -printf '%p %m %s %n\\n'; find . -path './copy*' -prune -o -print | sort";
    let before = user.ok(look).await;

    let forgeries = [
        "0 ../escaped".to_owned(),
        format!("0 {private}/absolute"),
        "2 out ../private\n0 out/file".to_owned(),
        "2 out ../private\n0 out/new/file".to_owned(),
        "2 out ../private\n5 out".to_owned(),
        "2 out ../private/file\n0 out".to_owned(),
        "1 out ../private/file".to_owned(),
        format!("1 out {private}/file"),
        "2 app ../private\n2 file ../private/file".to_owned(),
    ];
    for (number, entries) in forgeries.iter().enumerate() {
        shop.api.write_file("entries", format!("0 first\n{entries}\n")).await.unwrap();
        user.types(&format!("sablon cp shop:app copy{number}")).await;
        assert_eq!(user.ok(&format!("stat -c %a copy{number}/first")).await, "755\n");
        assert_eq!(user.ok(look).await, before, "{entries}");
    }
    // The last of them left links for a later copy to follow.
    user.fails("sablon cp shop:app copy8", "is a link").await;
    user.fails("sablon cp shop:app/file copy8", "is a link").await;
    assert_eq!(fs::read_dir(private).unwrap().count(), 1);
    assert_eq!(user.read("private/file"), "mine\n");
}

#[tokio::test]
async fn files_are_listed_searched_moved_removed_and_watched() {
    let user = User::with_shop().await;
    user.ok("printf 'one\nTwo\n' | sablon cp - shop:src/a.txt; echo two | sablon cp - shop:b.md")
        .await;
    let mut watch = user.starts("sablon files watch shop 2>&1");
    watch.prints("Watching").await;

    assert_eq!(user.ok("sablon files ls shop | awk '{print $NF}'").await, "NAME\nb.md\nsrc/\n");
    assert_eq!(user.json("sablon files ls shop src --json").await[0]["size"], 8);
    assert_eq!(user.ok("sablon files search shop two src").await, "src/a.txt:2:Two\n");
    assert_eq!(user.ok("sablon files search shop -sE 't.o'").await, "b.md:1:two\n");
    assert_eq!(user.json("sablon files search shop two -g '*.md' --json").await[0]["path"], "b.md");

    user.fails("sablon files mv shop b.md src/a.txt", "src/a.txt").await;
    user.ok("sablon files mv shop b.md src/a.txt --force").await;
    assert!(watch.prints("b.md").await.starts_with("removed"));
    for path in ["..", ".", "''", "../..", "missing"] {
        user.fails(&format!("sablon files rm shop {path}"), "").await;
    }
    assert_eq!(user.ok("sablon cp shop:src/a.txt -").await, "two\n");
    user.ok("sablon files rm shop src").await;
    assert_eq!(user.ok("sablon files ls shop").await, "");
}
