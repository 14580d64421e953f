//! The server's settings. Each is a flag, an environment variable and a key in a TOML file, in
//! that order of strength.

mod front;
mod values;

use std::{
    collections::BTreeMap, fmt::Display, fs, net::SocketAddr, num::NonZeroUsize, path::PathBuf,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::{Arg, ArgMatches};
use ipnet::IpNet;
use sablon_accounts::OidcSettings;
use sablon_assistant::{Caps, Model};
use sablon_gateway::Site;
use sablon_machine::{Floors, Swap};
use sablon_projects::Prices;
use sablon_protocol::api::NewModel;
use serde::{Deserialize, Serialize};

use self::values::{
    count, currency, duration, folder_url, issuer, price, ranges, size, swap, token,
};
pub(crate) use self::{
    front::{Front, Https},
    values::secret_key,
};
use crate::host::LogFormat;

pub(crate) const DEFAULT_DATA_DIR: &str = "/var/lib/sablon";
const DEFAULT_FILE: &str = "/etc/sablon.toml";

/// The key, its default if it has one, and its help.
const KEYS: &[(&str, Option<&str>, &str)] = &[
    ("data_dir", Some(DEFAULT_DATA_DIR), "The folder for all state"),
    ("cache_dir", Some("/var/cache/sablon"), "The folder for images and starters"),
    ("listen", Some("127.0.0.1:7420"), "The address to serve on"),
    ("domain", Some("sablon.localhost"), "The Studio's host; previews are its subdomains"),
    ("https", Some("off"), "Where certificates come from: off, acme, files or proxy"),
    ("https_listen", Some("[::]:443"), "The address for HTTPS"),
    ("redirect_listen", Some("[::]:80"), "The address that redirects to HTTPS, or off"),
    ("dns_listen", Some("[::]:53"), "The address that proves the wildcard to ACME, or off"),
    ("acme_url", Some(sablon_tls::LETS_ENCRYPT), "The authority, whose terms you accept"),
    ("acme_email", None, "Where the authority may write"),
    ("acme_root", None, "A PEM file with the root of a private authority's own HTTPS"),
    ("certificate_file", None, "A PEM file with a certificate and its chain"),
    ("key_file", None, "A PEM file with its key"),
    ("public_port", None, "The port in links [default: the listener's, or 443 behind a proxy]"),
    ("trusted_proxies", None, "Ranges that may send X-Forwarded-For [default: loopback, if proxy]"),
    ("allowed_hosts", None, "More names that the API answers to, separated by commas"),
    ("allowed_origins", None, "Origins that may call the API and frame previews, likewise"),
    ("shutdown_timeout", Some("10s"), "How long requests in flight may take after SIGTERM"),
    ("admin_token", None, "The API's token [default: made at first start]"),
    (
        "secret_key",
        None,
        "64 hex digits that sign links and encrypt variables [default: made at first start]",
    ),
    ("cli_user", None, "The account that uses the CLI with no token [default: whoever ran sudo]"),
    ("oidc_issuer", None, "The URL of an OpenID Connect provider to sign in with"),
    ("oidc_client_id", None, "Sablon's id there"),
    ("oidc_client_secret", None, "Its secret there"),
    ("archive_url", None, "A file:// URL of a folder for archives [default: in the data folder]"),
    ("pause_after", Some("15m"), "How long a sandbox may be idle before it is paused"),
    ("archive_after", Some("6h"), "How long it may be idle before it is archived"),
    ("start_timeout", Some("60s"), "How long a container may take to be ready"),
    ("max_running", None, "Places for running sandboxes [default: one per 512 MB of memory]"),
    ("swap", Some("auto"), "Swap for paused sandboxes: auto, off, or a size such as 8G"),
    (
        "memory_floor",
        None,
        "Free memory below which paused sandboxes give way [default: 5%, up to 1G]",
    ),
    ("disk_floor", None, "Free disk below which writers are paused [default: 5%, up to 1G]"),
    ("cpu_hour_price", None, "What one CPU costs for an hour of running"),
    ("gb_hour_price", None, "What 1 GB of memory costs for an hour of running"),
    ("currency", Some("EUR"), "The prices' currency"),
    ("model", None, "The assistant's model, as PROVIDER/MODEL [default: connected in the Studio]"),
    ("model_url", None, "Its address, in place of the provider's own"),
    ("model_key", None, "Its API key"),
    ("model_window", None, "How many tokens it can hold [default: by provider]"),
    ("turn_steps", Some("100"), "How many replies of the model one turn may have"),
    ("turn_tokens", Some("2000000"), "How many tokens one turn may use, cached ones apart"),
    ("job_timeout", Some("1h"), "How long a job of the DevOps agent may last"),
    ("egress_allow", None, "Private ranges that sandboxes may reach, separated by commas"),
    ("keep_unused_images", Some("7d"), "How long an image that nothing uses stays in the cache"),
    ("log_format", Some("text"), "How the log is written: text, or json for one object a line"),
    ("runtime", Some("runc"), "The OCI runtime's program"),
];

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub(crate) data_dir: PathBuf,
    pub(crate) cache_dir: PathBuf,
    pub(crate) listen: SocketAddr,
    pub(crate) domain: String,
    pub(crate) front: Front,
    pub(crate) admin_token: Option<String>,
    pub(crate) secret_key: Option<[u8; 32]>,
    pub(crate) cli_user: Option<String>,
    pub(crate) oidc: Option<OidcSettings>,
    pub(crate) archive_dir: Option<PathBuf>,
    pub(crate) pause_after: Duration,
    pub(crate) archive_after: Duration,
    pub(crate) start_timeout: Duration,
    pub(crate) max_running: Option<NonZeroUsize>,
    pub(crate) swap: Swap,
    pub(crate) floors: Floors,
    pub(crate) prices: Prices,
    pub(crate) model: Option<NewModel>,
    pub(crate) caps: Caps,
    pub(crate) job_timeout: Duration,
    pub(crate) egress_allow: Vec<IpNet>,
    pub(crate) keep_unused_images: Duration,
    pub(crate) log_format: LogFormat,
    pub(crate) runtime: PathBuf,
}

/// The settings as they were written, by key.
pub(crate) struct Given(BTreeMap<String, String>);

impl Given {
    pub(crate) fn read(mut self) -> Result<Settings> {
        let named = self.0.remove("config").map(PathBuf::from);
        if let Some(file) = named.or(Some(DEFAULT_FILE.into()).filter(|it: &PathBuf| it.exists())) {
            self.fill_from(&file).with_context(|| format!("cannot use {}", file.display()))?;
        }
        let path = |text: &str| std::path::absolute(text);
        Ok(Settings {
            data_dir: self.required("data_dir", path)?,
            cache_dir: self.required("cache_dir", path)?,
            listen: self.required("listen", |it| it.parse().context("write it as IP:PORT"))?,
            domain: self.required("domain", |it| Site::new(it, 1).map(|_| it.to_owned()))?,
            front: self.front()?,
            admin_token: self.optional("admin_token", token)?,
            secret_key: self.optional("secret_key", secret_key)?,
            cli_user: self.optional("cli_user", str::parse)?,
            oidc: self.oidc()?,
            archive_dir: self.optional("archive_url", folder_url)?,
            pause_after: self.required("pause_after", duration)?,
            archive_after: self.required("archive_after", duration)?,
            start_timeout: self.required("start_timeout", duration)?,
            max_running: self.optional("max_running", count)?,
            swap: self.required("swap", swap)?,
            floors: Floors {
                memory: self.optional("memory_floor", size)?,
                disk: self.optional("disk_floor", size)?,
            },
            prices: Prices {
                cpu_hour: self.optional("cpu_hour_price", price)?,
                gb_hour: self.optional("gb_hour_price", price)?,
                currency: self.required("currency", currency)?,
            },
            model: self.model()?,
            caps: Caps {
                steps: self.required("turn_steps", count)?.get(),
                tokens: self.required("turn_tokens", count)?.get() as u64,
            },
            job_timeout: self.required("job_timeout", duration)?,
            egress_allow: self.optional("egress_allow", ranges)?.unwrap_or_default(),
            keep_unused_images: self.required("keep_unused_images", duration)?,
            log_format: self.required("log_format", str::parse)?,
            // A bare name is looked up on the PATH.
            runtime: self.required("runtime", |it| match it.contains('/') {
                true => path(it),
                false => Ok(it.into()),
            })?,
        })
    }

    fn model(&self) -> Result<Option<NewModel>> {
        let text = |key| self.optional(key, str::parse::<String>);
        let (url, key) = (text("model_url")?, text("model_key")?);
        let window = self.optional("model_window", |it| it.parse().context("write a number"))?;
        let Some(name) = text("model")? else {
            ensure!(
                url.is_none() && key.is_none(),
                "the model's address or key is set, and its name (SABLON_MODEL) is not"
            );
            return Ok(None);
        };
        let model = NewModel { name, url, key, window };
        Model::check(&model).context("the model's settings (SABLON_MODEL…) are not valid")?;
        Ok(Some(model))
    }

    fn oidc(&self) -> Result<Option<OidcSettings>> {
        let text = |key| self.optional(key, str::parse::<String>);
        match (self.optional("oidc_issuer", issuer)?, text("oidc_client_id")?) {
            (Some(issuer), Some(client_id)) => Ok(Some(OidcSettings {
                issuer,
                client_id,
                client_secret: text("oidc_client_secret")?,
            })),
            (None, None) => Ok(None),
            _ => bail!("set both `oidc_issuer` and `oidc_client_id`, or neither"),
        }
    }

    fn fill_from(&mut self, file: &std::path::Path) -> Result<()> {
        for (key, value) in fs::read_to_string(file)?.parse::<toml::Table>()? {
            let keys = || KEYS.iter().map(|(key, ..)| *key);
            if !keys().any(|known| known == key) {
                bail!(
                    "`{key}` is not a setting; there are {}",
                    keys().collect::<Vec<_>>().join(", ")
                );
            }
            let text =
                as_text(&value).with_context(|| format!("`{key}` must be text or a number"))?;
            self.0.entry(key).or_insert(text);
        }
        Ok(())
    }

    fn optional<T, E: Display>(
        &self,
        key: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>> {
        let default = KEYS.iter().find(|(known, ..)| *known == key).and_then(|(_, it, _)| *it);
        let given = self.0.get(key).map(|text| text.trim()).filter(|text| !text.is_empty());
        let parse = |text| {
            let shown = if is_secret(key) { String::new() } else { format!(" {text:?}") };
            let names = format!("`{key}` ({}, --{})", variable(key), flag(key));
            parse(text).map_err(|why| anyhow!("the setting {names} has a bad value{shown}: {why}"))
        };
        given.or(default).map(parse).transpose()
    }

    fn required<T, E: Display>(
        &self,
        key: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<T> {
        self.optional(key, parse)?.with_context(|| format!("`{key}` has no default"))
    }
}

fn variable(key: &str) -> String {
    format!("SABLON_{}", key.to_uppercase())
}

fn flag(key: &str) -> String {
    key.replace('_', "-")
}

fn is_secret(key: &str) -> bool {
    ["_token", "_key", "_secret"].iter().any(|ending| key.ends_with(ending))
}

fn as_text(value: &toml::Value) -> Option<String> {
    match value {
        toml::Value::String(text) => Some(text.clone()),
        toml::Value::Integer(number) => Some(number.to_string()),
        toml::Value::Float(number) => Some(number.to_string()),
        toml::Value::Array(items) => {
            Some(items.iter().map(as_text).collect::<Option<Vec<_>>>()?.join(","))
        }
        _ => None,
    }
}

impl clap::Args for Given {
    fn augment_args(command: clap::Command) -> clap::Command {
        let file = ("config", None, "A TOML file of settings [default: /etc/sablon.toml, if any]");
        command.args(KEYS.iter().chain([&file]).map(|&(key, default, help)| {
            let default = default.map(|it| format!(" [default: {it}]")).unwrap_or_default();
            Arg::new(key)
                .long(flag(key))
                .env(variable(key))
                .hide_env_values(true)
                .value_name("VALUE")
                .help(format!("{help}{default}"))
                .help_heading("Settings")
        }))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Given {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let keys = KEYS.iter().map(|(key, ..)| *key).chain(["config"]);
        let given =
            keys.filter_map(|key| Some((key.into(), matches.get_one::<String>(key)?.clone())));
        Ok(Self(given.collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|newer| self.0.extend(newer.0))
    }
}
