//! Real Git servers on the stand-in internet, and a colleague who works on the same repository.

use std::{
    fs::{self, Permissions},
    net::TcpStream,
    os::unix::fs::PermissionsExt,
    process::{Child, Command, Stdio},
};

use rustix::mount::mount_bind;
use sablon_testbed::eventually;
use tempfile::TempDir;

use crate::network::world::{PUBLIC, World, sh};

pub(crate) const TOKEN: &str = "t0ken-0f-the-f0rge";

pub(crate) struct Forge {
    servers: Vec<Child>,
    folder: TempDir,
    world: World,
}

impl Forge {
    /// Moves this thread onto the stand-in host. `shop.git` and `public.git` are empty, and their
    /// usual branch is `trunk`.
    pub(crate) async fn open() -> Self {
        let folder = tempfile::Builder::new().permissions(Permissions::from_mode(0o755)).tempdir();
        let mut forge =
            Self { servers: Vec::new(), folder: folder.unwrap(), world: World::enter() };
        forge.sh("for name in shop public; do git init -q --bare -b trunk $name.git; done");
        forge.serve_http(80).await;
        forge
    }

    /// Gives the path of the certificate, which is for `forge.test`.
    pub(crate) async fn open_https(&mut self) -> String {
        self.sh(
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout tls.key \
                 -out tls.pem -subj /CN=forge.test -addext subjectAltName=DNS:forge.test",
        );
        self.serve_http(443).await;
        self.folder.path().join("tls.pem").display().to_string()
    }

    async fn serve_http(&mut self, port: u16) {
        let server = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/git-server.py");
        let arguments = [server, ".", PUBLIC, &port.to_string(), TOKEN];
        self.serve(port, Command::new("python3").args(arguments)).await;
    }

    /// The account `git` has the folder as its home, in this thread's view of the accounts alone.
    pub(crate) async fn open_ssh(&mut self) {
        let home = self.folder.path().display();
        self.sh(&format!(
            "mkdir -m 700 .ssh; echo git:x:0:0::{home}:/bin/sh | cat /etc/passwd - >passwd"
        ));
        mount_bind(self.folder.path().join("passwd"), "/etc/passwd").unwrap();
        self.change_host_key();
        let options =
            ["-F", "-E", "-s", "-r", "host-key", "-P", "pid", "-p", &format!("{PUBLIC}:22")];
        self.serve(22, Command::new("/usr/sbin/dropbear").args(options)).await;
    }

    pub(crate) fn change_host_key(&self) {
        self.sh("rm -f host-key; dropbearkey -t ed25519 -f host-key");
    }

    pub(crate) fn authorise(&self, key: &str) {
        fs::write(self.folder.path().join(".ssh/authorized_keys"), format!("{key}\n")).unwrap();
    }

    async fn serve(&mut self, port: u16, server: &mut Command) {
        server.current_dir(&self.folder).stdin(Stdio::null()).stdout(Stdio::null());
        self.servers.push(self.world.outside.within(|| server.spawn().unwrap()));
        eventually("the server listens", async || TcpStream::connect((PUBLIC, port)).is_ok()).await;
    }

    pub(crate) fn sh(&self, script: &str) -> String {
        sh(&format!("cd {}\n{script}", self.folder.path().display()))
    }

    /// Somebody else runs a line in a fresh clone, commits all of it, and pushes.
    pub(crate) fn colleague(&self, repository: &str, line: &str) {
        self.sh(&format!(
            "rm -rf clone; git clone -q {repository}.git clone; cd clone; {line}; git add -Af
             git -c user.name=a -c user.email=a@b commit -qm theirs; git push -q origin HEAD"
        ));
    }

    /// Of a branch of `shop.git`, the newest first.
    pub(crate) fn messages(&self, branch: &str) -> String {
        self.sh(&format!("git -C shop.git log --topo-order --format=%s {branch} | paste -sd,"))
    }
}

impl Drop for Forge {
    fn drop(&mut self) {
        for server in &mut self.servers {
            _ = server.kill().and_then(|()| server.wait());
        }
    }
}
