//! One selection of files, in any state.

use std::process::Command;

use futures::TryStreamExt;
use sablon_protocol::api::{NewProject, Omission, State};
use sablon_testbed::{Project, Sablon};

pub(super) async fn code(project: &Project) -> Vec<u8> {
    project.api.download_code().await.unwrap().try_collect::<Vec<_>>().await.unwrap().concat()
}

/// What a shell line prints in the download, once Info-ZIP has unpacked it.
async fn in_download(project: &Project, line: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("code.zip"), code(project).await).unwrap();
    let line = format!("unzip -q code.zip -d code && cd code && {line}");
    let mut shell = Command::new("sh");
    let output =
        shell.args(["-c", &line]).env("LC_ALL", "C").current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[tokio::test]
async fn a_download_holds_the_code_alone_and_wakes_nothing() {
    const MAKE: &str = r"
        git init -q; mkdir -p node_modules/a src/venv dist web/out data; echo {} >package.json
        printf '\xef\xbb\xbfdist/\r\n*.log\r\n!keep.log\r\n' >.gitignore; echo /out >web/.gitignore
        touch node_modules/a/i.js src/venv/real.py dist/{built,tracked} {a,keep}.log web/out/x out
        touch .env{,.local,.example,.production} /data/rows; git add -f dist/tracked .env.production
        printf '\0\xff\r\n' >data/image; echo 'echo ran' >tool; chmod +x tool; mkfifo pipe
        ln -s /etc/shadow link; python3 -c 'import sqlite3; sqlite3.connect('\''rows'\'').execute('\''create table t (a)'\'')'";
    const FILES: &str = ".env.example .env.production .gitignore data/image dist/tracked keep.log \
                         link out package.json rows src/venv/real.py tool web/.gitignore";
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run(&format!("set -e; {MAKE}")).await;

    let check = async || {
        let before = shop.timeline().await.len();
        let look = r"find . ! -type d -printf '%P\n' | sort | xargs; ./tool; readlink link
                     od -An -tx1 data/image";
        let expected = format!("{FILES}\nran\n/etc/shadow\n 00 ff 0d 0a\n");
        assert_eq!(in_download(&shop, look).await, expected);
        let summary = shop.api.summarise_code().await.unwrap();
        let left_out = summary.left_out.iter().map(|it| (&*it.path, it.reason));
        let left_out = left_out.filter(|(path, _)| *path != "node_modules/");
        let expected = [
            (".env", Omission::Secrets),
            (".env.local", Omission::Secrets),
            (".git/", Omission::Git),
            ("a.log", Omission::Ignored),
            ("dist/", Omission::Ignored),
            ("pipe", Omission::Special),
            ("web/out/", Omission::Ignored),
        ];
        assert_eq!(Vec::from_iter(left_out), expected);
        assert_eq!((summary.files, summary.databases), (13, vec!["rows".into()]));
        assert_eq!(shop.timeline().await.len(), before);
        summary.left_out.len() - expected.len()
    };
    assert_eq!(check().await, 1);
    shop.api.pause().await.unwrap();
    check().await;
    shop.api.stop().await.unwrap();
    check().await;
    shop.api.archive().await.unwrap();
    check().await;
    assert_eq!(sablon.volumes().len(), 0);
}

#[tokio::test]
async fn a_starter_that_has_never_run_can_be_downloaded() {
    let sablon = Sablon::start().await;
    let new = NewProject { name: "a".into(), starter: Some("static".into()), ..Default::default() };
    let site = sablon.project_with(new).await;
    assert_eq!(in_download(&site, "ls -A | xargs").await, ".gitignore index.html style.css\n");
    assert_eq!(site.state().await, State::NotStarted);
}
