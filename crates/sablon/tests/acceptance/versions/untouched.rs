//! Versions hold code only.

use sablon_testbed::Sablon;

use super::{listing, save_after};

#[tokio::test]
async fn going_back_touches_nothing_but_code() {
    const DATA: &str = r#"
        mkdir -p node_modules/x public/uploads dist pg .venv; touch .venv/pyvenv.cfg pg/PG_VERSION
        for f in .env api/.env.local node_modules/x/i.js public/uploads/me.png dist/out.js pg/base \
            .venv/lib /data/rows; do echo $RANDOM$RANDOM >$f; done
        git add -f .env; git -c user.name=a -c user.email=a@b commit -qm more
        head -c 26M /dev/urandom >video
        python3 -c 'import os, sqlite3
for name, mode in ("store", "wal"), ("app.db", "persist"):
    db = sqlite3.connect(name); db.execute("pragma journal_mode=" + mode)
    db.execute("create table if not exists t (a)"); db.execute("insert into t values (1)"); db.commit()
    globals()[name] = db
os._exit(0)'
        test -s store-wal -a -s store-shm -a -s app.db-journal"#;
    const CODE: &str =
        "git init -q; mkdir -p api/uploads; echo dist >.gitignore; echo {} >package.json
        echo route >api/uploads/route.ts; echo A= >.env.example";
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let empty = shop.api.save_version("").await.unwrap();
    let first = save_after(&shop, &format!("{CODE}\n{DATA}")).await;
    let diff = shop.api.diff(None, &first.id).await.unwrap();
    let paths = Vec::from_iter(diff.files.iter().map(|file| &*file.path));
    assert_eq!(paths, [".env.example", ".gitignore", "api/uploads/route.ts", "package.json"]);
    assert_eq!(first.too_large, ["video"]);

    shop.run(&format!("set -e; {DATA}")).await;
    let (before, rows) = (listing(&shop).await, shop.run("cat /data/rows").await);
    shop.run("echo changed >api/uploads/route.ts; echo new >new").await;
    shop.api.restore_version(&first.id).await.unwrap();
    assert_eq!(listing(&shop).await, before);

    // With no `package.json` and no `.gitignore`, what they covered is there all the same.
    shop.api.restore_version(&empty.id).await.unwrap();
    assert_eq!(shop.api.restore_version(&first.id).await.unwrap().previous.files, 1);
    assert_eq!((listing(&shop).await, shop.run("cat /data/rows").await), (before, rows));
}

#[tokio::test]
async fn what_is_ignored_now_or_was_then_stays_as_it_is() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let first =
        "echo then >.gitignore; echo old | tee now then blocked; mkdir via; echo old >via/a";
    let first = save_after(&shop, first).await;
    shop.run(
        "rm -r blocked via; printf 'now\\nvia\\n*.log\\n' >.gitignore; echo new | tee now then
         mkdir blocked; echo new >blocked/a.log; ln -s /data via",
    )
    .await;
    let back = shop.api.restore_version(&first.id).await.unwrap();
    assert_eq!(back.kept, ["blocked", "now", "via/a"]);
    let found = shop.run("cat .gitignore now then blocked/a.log; ls /data").await;
    assert_eq!(found, "then\nnew\nnew\nnew\n");
}

#[tokio::test]
async fn a_file_keeps_its_owner_and_stays_private() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let first = save_after(&shop, "echo old >key; chmod 700 key").await;
    shop.run("echo new >key; chmod 600 key; sudo chown 7:8 key").await;
    shop.api.restore_version(&first.id).await.unwrap();
    assert_eq!(shop.run("stat -c '%a %u:%g' key; sudo cat key").await, "700 7:8\nold\n");
}

#[tokio::test]
async fn what_has_only_since_come_to_count_as_code_is_not_removed() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let first = "git init -q; mkdir uploads; echo me >uploads/me.png; head -c 26M /dev/zero >video";
    let first = save_after(&shop, first).await;
    let second = save_after(&shop, "git add uploads; echo short >video; echo code >page").await;
    save_after(&shop, "echo storage >.gitignore; mkdir storage; echo kept >storage/rows").await;

    shop.api.restore_version(&second.id).await.unwrap();
    let back = shop.api.restore_version(&first.id).await.unwrap();
    assert_eq!(back.kept, ["storage/rows", "uploads/me.png", "video"]);
    assert_eq!(
        shop.run("cat storage/rows uploads/me.png video; ls page || true").await,
        "kept\nme\nshort\n"
    );
}
