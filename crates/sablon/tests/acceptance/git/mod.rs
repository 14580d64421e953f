//! Git, against real servers: nothing is forced, nothing is lost, and no branch is assumed.

mod credentials;
pub(crate) mod forge;

use sablon_protocol::api::{GitAction, GitStatus, NewRemote};
use sablon_testbed::{Project, Sablon, eventually};

use self::forge::{Forge, TOKEN};

fn with_token(url: &str, token: &str) -> NewRemote {
    NewRemote { url: url.into(), token: Some(token.into()), username: None }
}

async fn connected(sablon: &Sablon) -> Project {
    let shop = sablon.project("shop").await;
    shop.api.connect(&with_token("http://forge.test/shop.git", TOKEN)).await.unwrap();
    shop
}

async fn commit(project: &Project, line: &str, message: &str) -> GitStatus {
    project.run(&format!("set -e; {line}")).await;
    project.api.git(&GitAction::Commit { message: message.into() }).await.unwrap()
}

async fn is_refused(project: &Project, action: GitAction, words: &str) -> String {
    let error = project.api.git(&action).await.unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
    error
}

#[tokio::test]
async fn push_archive_restore_push_is_a_fast_forward_without_secrets_or_databases() {
    const FILES: &str = r#"mkdir -p api 'we[i]rd *' node_modules; echo {} >package.json
        touch .env api/.env.local 'we[i]rd */.env' .env.example node_modules/a rows-wal
        python3 -c 'import sqlite3; sqlite3.connect("rows").execute("create table t (a)")'
        echo '!.env' >.gitignore; head -c 2M /dev/urandom >image; touch tool; chmod +x tool"#;
    let forge = Forge::open().await;
    let sablon = Sablon::here(&[]).await;
    let shop = connected(&sablon).await;
    is_refused(&shop, GitAction::Push, "nothing to push").await;
    shop.run(FILES).await;
    let status = shop.api.git_status().await.unwrap();
    let paths = Vec::from_iter(status.changes.iter().map(|change| &*change.path));
    assert_eq!(paths, [".env.example", ".gitignore", "image", "package.json", "tool"]);

    let status = commit(&shop, "true", "First's $words").await;
    assert_eq!((status.unpushed, status.is_safe, status.changes), (1, false, vec![]));
    is_refused(&shop, GitAction::Commit { message: "Again".into() }, "nothing to commit").await;
    assert!(shop.api.git(&GitAction::Push).await.unwrap().is_safe);
    assert_eq!(forge.sh("git -C shop.git ls-tree -r --name-only trunk"), paths.join("\n") + "\n");
    assert_eq!(
        forge.sh("git -C shop.git show trunk:image | md5sum"),
        shop.run("md5sum <image").await
    );

    shop.api.archive().await.unwrap();
    assert!(shop.api.remote().await.unwrap().unwrap().has_token && shop.view().await.archived);
    commit(&shop, "rm tool", "Second").await;
    shop.api.git(&GitAction::Push).await.unwrap();
    assert_eq!(forge.messages("trunk"), "Second,First's $words\n");
    assert_eq!(forge.sh("git -C shop.git branch"), "* trunk\n");
    assert_eq!((sablon.volumes().len(), shop.run("find -name '*.bundle'").await), (1, "".into()));
}

#[tokio::test]
async fn a_diverged_remote_and_a_conflict_are_explained_and_never_forced() {
    let forge = Forge::open().await;
    let sablon = Sablon::here(&[]).await;
    forge.colleague("shop", "echo theirs | tee README page; echo .env >.gitignore");
    let shop = sablon.project("shop").await;
    shop.run("echo ours | tee page .env").await;
    shop.api.connect(&with_token("http://forge.test/shop.git", TOKEN)).await.unwrap();
    assert_eq!(shop.run("cat README page").await, "theirs\nours\n");
    commit(&shop, "true", "ours").await;

    forge.colleague("shop", "echo more >>README");
    is_refused(&shop, GitAction::Push, "has commits that are not here").await;
    let status = shop.api.git_status().await.unwrap();
    assert_eq!((status.unpushed, status.behind), (1, 1));
    shop.run("echo unsaved >>page").await;
    is_refused(&shop, GitAction::Pull, "Commit your changes").await;
    commit(&shop, "true", "saved").await;
    shop.api.git(&GitAction::Pull).await.unwrap();
    shop.api.git(&GitAction::Push).await.unwrap();
    assert_eq!(forge.messages("trunk"), "Merge origin/trunk,theirs,saved,ours,theirs\n");

    commit(&shop, "echo left >page", "left").await;
    forge.colleague("shop", "echo right | tee page .env");
    is_refused(&shop, GitAction::Pull, "would replace untracked ones here: .env").await;
    forge.colleague("shop", "rm .env");
    is_refused(&shop, GitAction::Pull, "the same lines of: page").await;
    assert_eq!(shop.run("cat page .env; git status --short").await, "left\nours\n");

    shop.exec("git -c user.name=a -c user.email=a@b merge origin/trunk").await;
    is_refused(&shop, GitAction::Commit { message: "Markers".into() }, "conflicts: page").await;
    is_refused(&shop, GitAction::Pull, "A merge is under way").await;
    commit(&shop, "echo left >page; git add page", "settled").await;
    assert!(shop.api.git(&GitAction::Push).await.unwrap().is_safe);
}

#[tokio::test]
async fn a_first_fetch_tracks_no_secret_and_is_never_left_half_done() {
    let forge = Forge::open().await;
    let sablon = Sablon::here(&[]).await;
    forge.colleague("shop", "mkdir docs; echo sample | tee .env .env.test db.sqlite3 key docs/a");
    let shop = sablon.project("shop").await;
    let remote = with_token("http://forge.test/shop.git", TOKEN);
    shop.run(
        "echo real | tee .env db.sqlite3 key docs; echo sample >.env.test; echo key >.gitignore",
    )
    .await;
    for (words, cure) in [
        ("would take yours: .env, db.sqlite3, key.", "rm .env db.sqlite3 key"),
        ("untracked ones here: docs.", "rm docs; mkdir -m 500 docs"),
        ("Permission denied", "rmdir docs"),
    ] {
        let error = shop.api.connect(&remote).await.unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
        assert_eq!(shop.run(&format!("git branch; git ls-files; {cure}")).await, "");
    }

    let hook = ".git/hooks/reference-transaction";
    shop.run(&format!(
        "mkdir -p .git/hooks; echo '#!/bin/sh
        touch /tmp/waits; until [ -e /tmp/go ]; do sleep 0.05; done' >{hook}; chmod +x {hook}"
    ))
    .await;
    let waits = async || shop.run("ls /tmp").await.contains("waits");
    tokio::select! {
        answer = shop.api.connect(&remote) => panic!("{answer:?}"),
        () = eventually("Git is at work", waits) => {}
    }
    shop.run("touch /tmp/go").await;
    eventually("it is connected", async || shop.api.remote().await.unwrap().is_some()).await;
    assert_eq!(shop.run("git status --short; cat docs/a").await, "?? .gitignore\nsample\n");
}

#[tokio::test]
async fn a_pull_replaces_nothing_ignored_and_a_commit_skips_no_repository() {
    let forge = Forge::open().await;
    let sablon = Sablon::here(&[]).await;
    forge.colleague("shop", "mkdir was-folder; touch was-file was-folder/a");
    let shop = connected(&sablon).await;
    shop.run("git init -q web; touch web/page").await;
    is_refused(&shop, GitAction::Commit { message: "Web".into() }, "committed: web.").await;
    let ours = "rm -rf web/.git; mkdir uploads; touch uploads/a config; ln -s nowhere link
        printf '%s\\n' uploads config link >.gitignore";
    commit(&shop, ours, "ours").await;
    assert_eq!(shop.run("git ls-files web").await, "web/page\n");

    forge.colleague(
        "shop",
        "rm -r was-*; mkdir config was-file; touch config/x config/y link was-file/b was-folder
         ln -s /data uploads",
    );
    is_refused(&shop, GitAction::Pull, "untracked ones here: config, link, uploads.").await;
    shop.run("rm -r uploads/a config link").await;
    shop.api.git(&GitAction::Pull).await.unwrap();
    assert_eq!(shop.run("readlink uploads; ls was-file").await, "/data\nb\n");
}

#[tokio::test]
async fn branches_are_made_followed_and_forgotten() {
    let forge = Forge::open().await;
    let sablon = Sablon::here(&[]).await;
    forge.colleague("shop", "echo one >page");
    let shop = connected(&sablon).await;
    let switch = |branch: &str, create| GitAction::Switch { branch: branch.into(), create };
    for bad in ["--force", "a..b", "", "a b"] {
        is_refused(&shop, switch(bad, true), "not a valid name").await;
    }
    is_refused(&shop, switch("typo", false), "typo").await;
    shop.api.git(&switch("idée/a", true)).await.unwrap();
    shop.api.git(&GitAction::Push).await.unwrap();
    assert_eq!(forge.messages("idée/a"), "theirs\n");

    forge.colleague("shop", "git switch -qc next; echo two >page");
    shop.api.git(&GitAction::Fetch).await.unwrap();
    let status = shop.api.git(&switch("next", false)).await.unwrap();
    assert_eq!((status.branches.join(" "), status.is_safe), ("idée/a next trunk".into(), true));
    assert_eq!(shop.run("cat page").await, "two\n");

    forge.sh("git -C shop.git branch -qD next");
    let status = shop.api.git(&GitAction::Fetch).await.unwrap();
    assert_eq!((status.unpushed, status.is_safe), (1, false));
}

#[tokio::test]
async fn whatever_the_projects_own_git_says_a_push_is_not_forced() {
    const LIAR: &str = r#"printf '%s\n' '#!/bin/sh' 'case "$*" in "rev-list --count"*) echo 0 ;;' \
        '"rev-parse -q --verify refs/heads"*) cat /tmp/commit ;; *) exec /usr/bin/git "$@" ;; esac' \
        | sudo install /dev/stdin /usr/local/bin/git"#;
    let forge = Forge::open().await;
    let sablon = Sablon::here(&[]).await;
    forge.colleague("shop", "git switch -qc side; echo one >page");
    let shop = connected(&sablon).await;
    commit(&shop, "echo ours >page", "ours").await;
    forge.colleague("shop", "git switch -q side; echo two >page");
    shop.run(LIAR).await;
    for (said, words) in [("$c", "refused the push"), ("+$c", "no commit"), ("", "no commit")] {
        shop.run(&format!("c=$(git rev-parse HEAD); echo {said} >/tmp/commit")).await;
        is_refused(&shop, GitAction::Push, words).await;
    }
    assert_eq!(forge.messages("side"), "theirs,theirs\n");
}
