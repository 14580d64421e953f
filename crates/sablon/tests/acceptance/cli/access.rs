//! Which server the CLI talks to, and with which token.

use std::{fs, io::ErrorKind, net::TcpListener, os::unix::fs::PermissionsExt};

use sablon_testbed::{Sablon, binary};

use super::User;

#[tokio::test]
async fn the_local_token_goes_only_to_the_local_server() {
    let user = User::with_shop().await;
    let Sablon { url, token, .. } = &user.sablon;
    let stranger = TcpListener::bind("127.0.0.1:0").unwrap();
    stranger.set_nonblocking(true).unwrap();
    let elsewhere = format!("http://{}", stranger.local_addr().unwrap());

    user.fails(&format!("SABLON_URL={elsewhere} sablon list"), "needs a token").await;
    for line in [
        format!("http_proxy={elsewhere} ALL_PROXY={elsewhere} sablon list"),
        format!("SABLON_URL={url}/ sablon list"),
        format!("SABLON_DATA_DIR=none SABLON_URL={url} SABLON_TOKEN={token} sablon list"),
        format!("sablon list --data-dir none --url {url} --token {token}"),
        "SABLON_URL= SABLON_TOKEN= sablon list".to_owned(),
    ] {
        assert!(user.ok(&line).await.contains("shop"), "{line}");
    }
    assert_eq!(stranger.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert!(!user.ok(&format!("SABLON_TOKEN={token} sablon list --help")).await.contains(token));

    user.fails("sablon list --token wrong", "token").await;
    user.fails("sablon list --url 127.0.0.1:7420", "not a server's address").await;
    user.fails("SABLON_DATA_DIR=none sablon list", "none/client.json does not exist").await;
    user.sablon.terminate().await;
    user.fails("sablon list", "sablon serve").await;
    user.fails(&format!("sablon list --url {url} --token {token}"), url).await;
}

#[tokio::test]
async fn whoever_served_through_sudo_needs_no_settings() {
    let user = User::of(Sablon::with(&[("SUDO_UID", "54321"), ("SUDO_GID", "54321")]).await);
    // The build folder may be closed to other users.
    fs::copy(binary(), user.path("sablon")).unwrap();
    fs::set_permissions(user.home.path(), fs::Permissions::from_mode(0o755)).unwrap();
    let sablon_as = |id: u32| format!("setpriv --reuid {id} --regid {id} --clear-groups ./sablon");

    user.ok(&format!("{} new shop", sablon_as(54321))).await;
    assert_eq!(user.ok(&format!("{} exec shop -- echo mine", sablon_as(54321))).await, "mine\n");
    user.fails(&format!("{} list", sablon_as(54322)), "Use sudo").await;
}

#[tokio::test]
async fn a_named_account_gets_the_cli_and_a_missing_one_stops_nothing() {
    for (name, owner) in [("nobody", 65534), ("long-gone", 0)] {
        let sablon = Sablon::with(&[("SABLON_CLI_USER", name), ("SUDO_UID", "54321")]).await;
        let access = User::of(sablon).ok("stat -c '%u %a' $SABLON_DATA_DIR/client.json").await;
        assert_eq!(access, format!("{owner} 600\n"));
    }
}

#[tokio::test]
async fn login_prints_a_fresh_link_alone() {
    let user = User::new().await;
    let link = user.ok("sablon login").await;
    assert!(link.starts_with("http://sablon.localhost:7420/"), "{link}");
    assert_eq!(link.split_whitespace().count(), 1);
    assert_ne!(user.json("sablon login --json").await["link"].as_str().unwrap(), link.trim());
}
