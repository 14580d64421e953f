//! What stands around a public server: unbound, which has the operator's zone and follows its
//! delegation, and pebble, an authority that checks through it.

use std::{
    fs::{self, File, Permissions},
    os::unix::fs::PermissionsExt,
    process::Command,
};

use sablon_testbed::Sablon;
use serde_json::json;

use super::{DOMAIN, Daemon, Keys, Visitor};
use crate::network::world::{HOST, World};

/// Where systemd's resolver listens, which Sablon's own port 53 must leave alone.
const RESOLVER: &str = "127.0.0.53";
pub(super) const ADDRESSES: &str = "studio A 198.51.100.1\n*.studio A 198.51.100.1\n";
pub(super) const DELEGATION: &str = "_acme-challenge.studio NS studio\n";

pub(super) struct Internet {
    keys: Keys,
    resolver: Option<Daemon>,
    authority: Option<Daemon>,
    _world: World,
}

impl Internet {
    pub(super) async fn with(records: &[&str]) -> Self {
        let world = World::enter();
        world.use_resolvers(&[RESOLVER]);
        // It is the world's own copy, which the server reads too.
        fs::set_permissions("/etc/resolv.conf", Permissions::from_mode(0o644)).unwrap();
        let keys = Keys::for_names("IP:127.0.0.1");
        let mut internet = Self { keys, resolver: None, authority: None, _world: world };
        internet.set_records(records).await;
        internet
    }

    /// Names are relative to `test.`. The resolver forgets what it knew.
    pub(super) async fn set_records(&mut self, records: &[&str]) {
        let start = "$ORIGIN test.\n$TTL 1\n@ SOA ns root 1 1 1 1 0\n@ NS ns\n";
        let zone = self.keys.write("zone", format!("{start}{}", records.concat()));
        let root = self.keys.write("root", ". 0 SOA ns.test. root.test. 1 1 1 1 0\n");
        let settings = format!(
            r#"server:
                 interface: {RESOLVER}
                 username: ""
                 chroot: ""
                 pidfile: ""
                 do-ip6: no
                 use-syslog: no
                 verbosity: 0
                 module-config: iterator
                 use-caps-for-id: yes
                 local-zone: test. nodefault
               auth-zone:
                 name: test.
                 zonefile: {zone}
                 for-downstream: no
               auth-zone:
                 name: .
                 zonefile: {root}
                 for-downstream: no
            "#
        );
        let mut unbound = Command::new("/usr/sbin/unbound");
        unbound.arg("-dc").arg(self.keys.write("unbound.conf", settings));
        self.resolver = None;
        self.resolver = Some(Daemon::listening(&mut unbound, &format!("{RESOLVER}:53")).await);
    }

    /// It checks TLS at `tls_port`, and its certificates last `seconds`. Gives a visitor who trusts it.
    pub(super) async fn start_authority(&mut self, tls_port: u16, seconds: u32) -> Visitor {
        let settings = json!({ "pebble": {
            "listenAddress": "127.0.0.1:14000",
            "managementListenAddress": "127.0.0.1:15000",
            "certificate": self.keys.path("cert.pem"),
            "privateKey": self.keys.path("key.pem"),
            "httpPort": 80,
            "tlsPort": tls_port,
            "certificateValidityPeriod": seconds,
        }});
        let mut pebble = Command::new("pebble");
        pebble.arg("-config").arg(self.keys.write("pebble.json", settings.to_string()));
        pebble.args(["-strict", "-dnsserver", &format!("{RESOLVER}:53")]);
        pebble.envs([("PEBBLE_VA_NOSLEEP", "1"), ("PEBBLE_WFE_NONCEREJECT", "0")]);
        pebble.env("PEBBLE_AUTHZREUSE", "0").stdout(File::create(self.keys.path("log")).unwrap());
        self.authority = None;
        self.authority = Some(Daemon::listening(&mut pebble, "127.0.0.1:15000").await);
        let own_root = Visitor::new(self.keys.path("cert.pem"), "127.0.0.1");
        let root = own_root.get("https://127.0.0.1:15000/roots/0", &[]).body;
        Visitor::new(self.keys.write("root.pem", root), HOST)
    }

    /// With every port as it is by default.
    pub(super) async fn serve(&self) -> Sablon {
        Sablon::here(&[
            ("SABLON_DOMAIN", DOMAIN),
            ("SABLON_HTTPS", "acme"),
            ("SABLON_ACME_URL", "https://127.0.0.1:14000/dir"),
            ("SABLON_ACME_ROOT", &self.keys.path("cert.pem")),
            ("SABLON_ACME_EMAIL", "operator@studio.test"),
        ])
        .await
    }

    /// How many orders the authority has taken since it started.
    pub(super) fn orders(&self) -> usize {
        fs::read_to_string(self.keys.path("log")).unwrap().matches("Added order").count()
    }
}
