//! The layer that goes over every image: the guest, and what a sandbox needs to know of the host.

use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    path::PathBuf,
};

use anyhow::{Context, Result};
use sablon_protocol::{Env, guest};
use sha2::{Digest, Sha256};

use crate::{Paths, paths};

const GUEST: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/guest"));
pub(crate) const HOSTNAME: &str = "sandbox";

/// Apart from the image's own, which `update-ca-certificates` would write anew.
const CA_BUNDLE: &str = "/.sablon/ca-bundle.crt";
const CA_VARIABLES: &[&str] = &[
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "NODE_EXTRA_CA_CERTS",
    "PIP_CERT",
    "REQUESTS_CA_BUNDLE",
    "SSL_CERT_FILE",
];

pub(crate) struct Platform {
    pub(crate) layer: PathBuf,
    pub(crate) env: Env,
}

impl Platform {
    /// A layer is named after its contents and never changes, since containers have it mounted.
    pub(crate) fn install(paths: &Paths, resolv_conf: &str) -> Result<Self> {
        let hosts = format!("127.0.0.1 localhost {HOSTNAME}\n::1 localhost\n");
        let mut files = vec![
            (guest::BINARY, GUEST),
            ("/etc/hostname", HOSTNAME.as_bytes()),
            ("/etc/hosts", hosts.as_bytes()),
            ("/etc/resolv.conf", resolv_conf.as_bytes()),
        ];
        let mut env = Env::from([("DATA_DIR".into(), guest::DATA.into())]);

        let bundle = openssl_probe::probe().cert_file.map(fs::read).transpose();
        let bundle = bundle.context("cannot read the host's CA bundle")?;
        if let Some(bundle) = &bundle {
            files.extend(
                [CA_BUNDLE, "/etc/ssl/certs/ca-certificates.crt"].map(|at| (at, &**bundle)),
            );
            env.extend(CA_VARIABLES.iter().map(|name| (name.to_string(), CA_BUNDLE.into())));
        }

        let hash = files.iter().fold(Sha256::new(), |hash, (_, bytes)| hash.chain_update(bytes));
        let layer = paths.platforms().join(hex::encode(&hash.finalize()[..8]));
        if !layer.exists() {
            let draft = layer.with_extension("draft");
            paths::make_dir(&paths.platforms(), 0o700)?;
            for (path, bytes) in files {
                let file = draft.join(path.trim_start_matches('/'));
                fs::create_dir_all(file.parent().unwrap_or(&draft))?;
                fs::write(&file, bytes)?;
                let mode = if path == guest::BINARY { 0o755 } else { 0o644 };
                fs::set_permissions(&file, Permissions::from_mode(mode))?;
                fs::File::open(&file)?.sync_all()?;
            }
            fs::rename(draft, &layer)?;
        }
        Ok(Self { layer, env })
    }

    /// Only for when no container exists that could have one mounted.
    pub(crate) fn remove_earlier(&self, paths: &Paths) -> Result<()> {
        let layers = paths::entries(&paths.platforms())?;
        layers
            .iter()
            .filter(|it| **it != self.layer)
            .try_for_each(|it| paths::remove_if_present(it))
    }
}
