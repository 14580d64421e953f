//! A token or a key reaches its own server, and nothing else.

use std::fs;

use sablon_protocol::api::{GitAction, GitImport, NewProject, NewRemote, ProjectFilter};
use sablon_testbed::{Sablon, eventually};

use super::{
    commit, connected,
    forge::{Forge, TOKEN},
    is_refused, with_token,
};
use crate::network::world::sh;

/// The files of the data folder that hold this text, volumes and the database included.
fn holding(sablon: &Sablon, text: &str) -> String {
    let data = sablon.data_dir().display();
    // By way of tar, which skips the volumes' holes.
    sh(&format!("sync; tar -cSf - {data} 2>/dev/null | grep -aoF -- '{text}' || true"))
}

#[tokio::test]
async fn a_token_is_in_no_file_process_list_or_error() {
    const SPY: &str = r#"printf '#!/bin/sh\n{ echo "$0"; env; sudo cat /proc/*/environ /proc/*/cmdline; } >>/tmp/seen; true' >/tmp/spy
        chmod +x /tmp/spy; git config credential.helper /tmp/spy; git config core.sshCommand /tmp/spy
        for hook in pre-commit pre-push reference-transaction; do cp /tmp/spy .git/hooks/$hook; done
        git config remote.origin.pushurl http://elsewhere.test/public.git; echo a >page"#;
    let forge = Forge::open().await;
    let sablon = Sablon::here(&[]).await;
    let shop = connected(&sablon).await;
    commit(&shop, SPY, "First").await;

    // The push waits in the server's hook, so that the courier is seen at work.
    forge.sh(&format!(
        "printf '#!/bin/sh\\ntouch ../waits; while [ -e ../waits ]; do sleep 0.05; done
         echo No, {TOKEN}; exit 1' >shop.git/hooks/pre-receive; chmod +x shop.git/hooks/pre-receive"
    ));
    let look = async {
        eventually("the push waits", async || forge.sh("ls").contains("waits")).await;
        let processes = fs::read_dir("/proc").unwrap().flatten();
        let lines = processes.filter_map(|it| fs::read_to_string(it.path().join("cmdline")).ok());
        let lines: Vec<_> =
            lines.filter(|line| line.contains("forge.test") || line.contains("git\0")).collect();
        let seen = (lines, holding(&sablon, TOKEN), sablon.volumes().len());
        forge.sh("rm waits");
        seen
    };
    let (error, (lines, found, volumes)) =
        tokio::join!(is_refused(&shop, GitAction::Push, "No, [token]"), look);
    assert!(!lines.is_empty() && !lines.concat().contains(TOKEN), "{lines:?}");
    assert_eq!((&*found, volumes), ("", 2));

    forge.sh("rm shop.git/hooks/pre-receive");
    shop.api.git(&GitAction::Push).await.unwrap();
    assert_eq!(forge.messages("trunk"), "First\n");
    let seen = shop.run("cat /tmp/seen").await;
    assert!(seen.contains("pre-commit") && seen.contains("reference-transaction"));
    assert!(!(seen + &error + &sablon.log()).contains(TOKEN));
    assert_ne!(holding(&sablon, "forge.test/shop.git"), "", "the search finds what is there");
}

#[tokio::test]
async fn a_connection_that_does_not_work_is_explained_and_not_kept() {
    let _forge = Forge::open().await;
    let sablon = Sablon::here(&[]).await;
    let shop = sablon.project("shop").await;
    is_refused(&shop, GitAction::Push, "No repository is connected").await;
    for (url, token, words) in [
        ("http://forge.test/shop.git", "wrong", "refused the token"),
        ("http://forge.test/shop.git", "", "needs a token"),
        ("http://forge.test/nothing.git", TOKEN, "not found"),
        ("http://forge.test:81/shop.git", TOKEN, "could not be reached"),
        // The other name would take the token, if it were given it.
        ("http://forge.test/moved/shop.git", TOKEN, "needs a token"),
    ] {
        let error = shop.api.connect(&with_token(url, token)).await.unwrap_err().to_string();
        assert!(error.contains(words), "{url}: {error}");
    }
    assert_eq!((shop.api.remote().await.unwrap(), shop.run("ls -A").await), (None, "".into()));
    assert_eq!(sablon.volumes().len(), 1);
}

#[tokio::test]
async fn over_ssh_a_key_is_made_and_the_server_is_remembered() {
    let mut forge = Forge::open().await;
    forge.open_ssh().await;
    let sablon = Sablon::here(&[]).await;
    forge.colleague("shop", "echo theirs >page");
    let shop = sablon.project("shop").await;
    let address = NewRemote { url: "git@forge.test:shop.git".into(), ..NewRemote::default() };
    let key = shop.api.connect(&address).await.unwrap().public_key.unwrap();
    is_refused(&shop, GitAction::Pull, "refused the project's key").await;

    forge.authorise(&key);
    commit(&shop, "echo ours >note", "ours").await;
    shop.api.git(&GitAction::Push).await.unwrap();
    assert_eq!(forge.messages("trunk"), "ours,theirs\n");
    assert_eq!(holding(&sablon, "OPENSSH PRIVATE KEY"), "");
    assert!(shop.api.remote().await.unwrap().unwrap().host_key.is_some());

    forge.change_host_key();
    is_refused(&shop, GitAction::Pull, "not the one that it had before").await;
    assert_eq!(shop.api.connect(&address).await.unwrap().public_key, Some(key));
    shop.api.git(&GitAction::Pull).await.unwrap();
    shop.api.disconnect().await.unwrap();
    is_refused(&shop, GitAction::Pull, "No repository is connected").await;
}

#[tokio::test]
async fn a_private_repository_is_imported_without_its_token() {
    let forge = Forge::open().await;
    let sablon = Sablon::here(&[]).await;
    forge.colleague("shop", "echo one >index.html");
    forge.colleague("shop", "git switch -qc next; echo two >index.html");
    let import = async |url: String, branch: &str| {
        let project = NewProject { name: "shop".into(), ..NewProject::default() };
        let (remote, branch) = (NewRemote { url, ..NewRemote::default() }, Some(branch.into()));
        sablon.client.import_repository(&GitImport { project, remote, branch }).await
    };
    let url = format!("http://me:{TOKEN}@forge.test/shop.git");
    let error = import(url.clone(), "nowhere").await.unwrap_err().to_string();
    assert!(error.contains("nowhere") && !error.contains(TOKEN), "{error}");
    assert_eq!(sablon.client.projects(&ProjectFilter::default()).await.unwrap(), []);
    sablon.leaves_nothing().await;

    let shop = sablon.existing(import(url, "next").await.unwrap());
    let answers = async || shop.exec("curl -s localhost:8080").await.stdout == "two\n";
    eventually("the app answers", answers).await;
    assert!(shop.api.git_status().await.unwrap().is_safe);
    commit(&shop, "echo three >index.html", "ours").await;
    shop.api.git(&GitAction::Push).await.unwrap();
    assert_eq!(forge.messages("next"), "ours,theirs,theirs\n");
    assert_eq!(holding(&sablon, TOKEN), "");
}

#[tokio::test]
async fn over_https_the_server_must_be_the_one_that_is_named() {
    let mut forge = Forge::open().await;
    let sablon = Sablon::here(&[("SSL_CERT_FILE", &forge.open_https().await)]).await;
    let shop = sablon.project("shop").await;
    let impostor = shop.api.connect(&with_token("https://elsewhere.test/shop.git", TOKEN)).await;
    assert!(impostor.unwrap_err().to_string().contains("certificate"));

    shop.api.connect(&with_token("https://forge.test/shop.git", TOKEN)).await.unwrap();
    commit(&shop, "echo a >page", "First").await;
    shop.api.git(&GitAction::Push).await.unwrap();
    assert_eq!(forge.messages("trunk"), "First\n");
}
