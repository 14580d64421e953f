//! The usual tools fetch from stand-in servers, with no configuration but the address.

use sablon_testbed::Sablon;

use super::stand_ins;
use super::world::{World, sh};

#[tokio::test]
async fn git_npm_pip_and_apt_work_behind_a_private_certificate_authority() {
    let world = World::enter();
    let folder = tempfile::tempdir().unwrap();
    let at = |name| folder.path().join(name);
    sh(&format!("cd {}\n{}", folder.path().display(), include_str!("mirror.sh")));
    stand_ins::http(world.public_listener(80), at("site"));
    let sablon = Sablon::here(&[("SSL_CERT_FILE", at("authority.pem").to_str().unwrap())]).await;
    stand_ins::https(world.public_listener(443), at("site"), &at("site.pem"), &at("site.key"));
    let shop = sablon.project("shop").await;

    let git = "git clone -q https://mirror.test/greeting.git && cat greeting/README";
    assert_eq!(shop.run(git).await, "hello from git\n");

    let npm = "npm install --no-audit --registry https://mirror.test/npm/ greeting >&2
               node -p 'require(`greeting`)'";
    assert_eq!(shop.run(npm).await, "hello from npm\n");

    let pip = "pip install --index-url https://mirror.test/pip/ salute >&2 && python3 -m salute";
    assert_eq!(shop.run(pip).await, "hello from pip\n");

    for scheme in ["http", "https"] {
        let apt = format!(
            "set -e; exec 3>&1 >&2
             sudo rm -f /etc/apt/sources.list.d/*
             echo 'deb [trusted=yes] {scheme}://mirror.test/apt/ ./' | sudo tee /etc/apt/sources.list
             sudo apt-get update
             sudo apt-get install -y greeting-{scheme}
             greeting-{scheme} >&3"
        );
        assert_eq!(shop.run(&apt).await, "hello from apt\n");
    }

    let impostor = shop.exec("git clone https://elsewhere.test/greeting.git other").await;
    assert!(impostor.stderr.contains("certificate"), "names are still checked: {impostor:?}");
}
