//! The settings for how the world reaches Sablon: HTTPS, proxies, and other sites.

use std::{net::SocketAddr, path::PathBuf, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use ipnet::IpNet;
use sablon_gateway::Site;
use sablon_protocol::api::is_host_name;
use sablon_tls::Authority;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{
    Given, Settings,
    values::{duration, ranges},
};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Https {
    Off,
    Acme,
    Files,
    Proxy,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Front {
    pub(crate) https: Https,
    /// Each is there only if it is in use.
    pub(crate) https_listen: Option<SocketAddr>,
    pub(crate) redirect_listen: Option<SocketAddr>,
    pub(crate) dns_listen: Option<SocketAddr>,
    pub(crate) authority: Option<Authority>,
    /// The certificate's and the key's.
    pub(crate) files: Option<(PathBuf, PathBuf)>,
    pub(crate) shutdown_timeout: Duration,
    public_port: Option<u16>,
    trusted_proxies: Vec<IpNet>,
    allowed_origins: Vec<String>,
    allowed_hosts: Vec<String>,
}

impl Given {
    pub(super) fn front(&self) -> Result<Front> {
        let https = self.required("https", mode)?;
        let (has_tls, has_acme) =
            (matches!(https, Https::Acme | Https::Files), https == Https::Acme);
        let path = |key| self.optional(key, |text: &str| std::path::absolute(text));
        let files = match (path("certificate_file")?, path("key_file")?) {
            (Some(certificate), Some(key)) if has_tls => Some((certificate, key)),
            (None, None) if https != Https::Files => None,
            _ => bail!(
                "`certificate_file` and `key_file` go together, with `https` as files or acme"
            ),
        };
        ensure!(
            !has_acme || !self.required("domain", |it| Site::new(it, 1))?.is_local(),
            "no authority certifies a name under .localhost: set `domain` to one of your own"
        );
        let redirect_listen = self.required("redirect_listen", address_or_off)?.filter(|_| has_tls);
        let dns_listen = self.required("dns_listen", address_or_off)?.filter(|_| has_acme);
        let authority = Authority {
            url: self.required("acme_url", secure_url)?,
            email: self.optional("acme_email", str::parse)?,
            root: path("acme_root")?,
            checks_by_http: redirect_listen.is_some(),
            checks_by_dns: dns_listen.is_some(),
        };
        let usual_proxies = if https == Https::Proxy { "127.0.0.1, ::1" } else { "" };
        Ok(Front {
            https,
            https_listen: Some(self.required("https_listen", address)?).filter(|_| has_tls),
            redirect_listen,
            dns_listen,
            authority: has_acme.then_some(authority),
            files,
            shutdown_timeout: self.required("shutdown_timeout", duration)?,
            public_port: self.optional("public_port", port)?,
            trusted_proxies: self
                .optional("trusted_proxies", ranges)?
                .unwrap_or(ranges(usual_proxies)?),
            allowed_origins: self.list("allowed_origins", origin)?,
            allowed_hosts: self.list("allowed_hosts", host)?,
        })
    }

    fn list(&self, key: &str, parse: fn(&str) -> Result<String>) -> Result<Vec<String>> {
        let items = |text: &str| -> Result<_> {
            text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(parse).collect()
        };
        Ok(self.optional(key, items)?.unwrap_or_default())
    }
}

impl Settings {
    pub(crate) fn site(&self) -> sablon_protocol::Result<Site> {
        let front = &self.front;
        let own_port = match front.https {
            Https::Proxy => 443,
            _ => front.https_listen.unwrap_or(self.listen).port(),
        };
        Ok(Site::new(&self.domain, front.public_port.unwrap_or(own_port))?
            .with_https(front.https != Https::Off)
            .behind(&front.trusted_proxies)
            .open_to(&front.allowed_origins)
            .also_at(&front.allowed_hosts))
    }
}

fn mode(text: &str) -> Result<Https> {
    Ok(match text.to_lowercase().as_str() {
        "off" => Https::Off,
        "acme" => Https::Acme,
        "files" => Https::Files,
        "proxy" => Https::Proxy,
        _ => bail!("write off, acme, files or proxy"),
    })
}

fn address(text: &str) -> Result<SocketAddr> {
    text.parse().context("write it as IP:PORT")
}

fn address_or_off(text: &str) -> Result<Option<SocketAddr>> {
    let address = (!text.eq_ignore_ascii_case("off")).then(|| text.parse());
    address.transpose().context("write IP:PORT, or off")
}

fn port(text: &str) -> Result<u16> {
    text.parse().ok().filter(|port| *port > 0).context("write a number from 1 to 65535")
}

fn secure_url(text: &str) -> Result<String> {
    let url = Url::parse(text).ok().filter(|url| url.scheme() == "https");
    url.map(Into::into).context("write the https:// URL of an ACME directory")
}

/// As browsers write it.
fn origin(text: &str) -> Result<String> {
    let is_origin = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url.domain().is_none_or(is_host_name)
            && url.as_str().strip_suffix('/') == Some(&url.origin().ascii_serialization())
    };
    let url = Url::parse(text).ok().filter(is_origin);
    url.map(|url| url.origin().ascii_serialization()).with_context(|| {
        format!(
            "{text:?} is not an origin such as https://app.example.com, with no path or wildcard"
        )
    })
}

fn host(text: &str) -> Result<String> {
    // Compose names its containers with underscores.
    ensure!(
        is_host_name(&text.replace('_', "x")),
        "{text:?} is not a host name alone, with no port"
    );
    Ok(text.to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(settings: &str) -> Result<Settings> {
        let pairs =
            settings.split(' ').chain(["config=/dev/null"]).filter_map(|it| it.split_once('='));
        Given(pairs.map(|(key, value)| (key.into(), value.into())).collect()).read()
    }

    #[test]
    fn links_have_the_scheme_and_the_port_that_visitors_use() {
        for (settings, origin) in [
            ("", "http://a.test:7420"),
            ("public_port=80", "http://a.test"),
            ("https=acme", "https://a.test"),
            ("https=acme https_listen=[::]:8443", "https://a.test:8443"),
            ("https=proxy", "https://a.test"),
            ("https=proxy public_port=80", "https://a.test:80"),
        ] {
            let site = read(&format!("domain=a.test {settings}")).unwrap().site().unwrap();
            assert_eq!(site.studio_origin(), origin, "{settings}");
        }
    }

    #[test]
    fn an_origin_is_kept_as_browsers_write_it() {
        let settings = read("allowed_origins=HTTPS://App.test:443/,http://127.0.0.1:3000").unwrap();
        assert_eq!(settings.front.allowed_origins, ["https://app.test", "http://127.0.0.1:3000"]);
    }

    #[test]
    fn what_cannot_work_is_refused() {
        for (settings, flaw) in [
            ("https=on", "off, acme, files or proxy"),
            ("https=acme", "set `domain`"),
            ("https=files", "go together"),
            ("https=files key_file=a", "go together"),
            ("certificate_file=a key_file=a", "go together"),
            ("acme_url=http://a.test", "https://"),
            ("public_port=0", "from 1"),
            ("allowed_hosts=a.test:80", "no port"),
            ("allowed_origins=*", "not an origin"),
            ("allowed_origins=null", "not an origin"),
            ("allowed_origins=https://*.a.test", "not an origin"),
            ("allowed_origins=https://a.test/app", "not an origin"),
            ("allowed_origins=https://a.test;b", "not an origin"),
        ] {
            let error = read(settings).err().unwrap().to_string();
            assert!(error.contains(flaw), "{settings}: {error}");
        }
    }
}
