//! Which variables are secrets, and finding their values in files.

use std::io::{self, Read};

use bstr::ByteSlice;
use sablon_protocol::api::{Obstacle, ObstacleKind};

/// Frameworks put the variables that begin with these into the page.
const PUBLIC_PREFIXES: &[&str] = &[
    "EXPO_PUBLIC_",
    "GATSBY_",
    "NEXT_PUBLIC_",
    "NUXT_PUBLIC_",
    "PUBLIC_",
    "REACT_APP_",
    "VITE_",
    "VUE_APP_",
];
const SECRET_WORDS: &[&str] =
    &["APIKEY", "CREDENTIALS", "KEY", "PASS", "PASSWD", "PASSWORD", "PRIVATE", "SECRET", "TOKEN"];
/// Keys that are made to be in a page.
const PUBLIC_WORDS: &[&str] = &["ANON", "PUBLIC", "PUBLISHABLE", "SITE"];
const PUBLIC_VALUES: &[&str] = &["AIza", "phc_", "pk.", "pk_", "sb_publishable_"];
const SECRET_VALUES: &[&str] = &[
    "AKIA",
    "ghp_",
    "github_pat_",
    "glpat-",
    "sb_secret_",
    "sk-",
    "sk_live_",
    "sk_test_",
    "whsec_",
    "xoxb-",
];
/// A shorter value would be found everywhere by chance.
const SHORTEST: usize = 8;
const WINDOW: u64 = 1 << 20;

/// Names and values.
#[derive(Clone)]
pub(crate) struct Secrets(Vec<(String, String)>);

impl Secrets {
    pub(crate) fn among(variables: impl IntoIterator<Item = (String, String)>) -> Self {
        Self(variables.into_iter().filter(|(name, value)| is_secret(name, value)).collect())
    }

    pub(crate) fn except(mut self, allowed: &[String]) -> Self {
        self.0.retain(|(name, _)| !allowed.contains(name));
        self
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each line of each value, with its name: a key in PEM is quoted with its breaks escaped.
    fn lines(&self) -> impl Iterator<Item = (&str, &str)> {
        let lines =
            self.0.iter().flat_map(|(name, value)| value.lines().map(move |line| (&**name, line)));
        lines.filter(|(_, line)| line.len() >= SHORTEST && !line.starts_with("-----"))
    }

    pub(crate) fn mask(&self, text: &[u8]) -> Vec<u8> {
        self.lines()
            .fold(text.into(), |text, (name, value)| text.replace(value, format!("[{name}]")))
    }

    /// Those whose very names put them in the page.
    pub(crate) fn made_public(&self) -> impl Iterator<Item = Obstacle> {
        self.0.iter().filter_map(|(name, _)| {
            let prefix = public_prefix(name)?;
            Some(obstacle(name, format!(
                "{name} looks like a secret, and a variable that begins with {prefix} is sent to \
                 every browser. Use it from a server, under another name."
            )))
        })
    }

    /// The name of one whose value is in the file.
    pub(crate) fn found_in(&self, mut file: impl Read) -> io::Result<Option<&str>> {
        let Some(longest) = self.lines().map(|(_, line)| line.len()).max() else { return Ok(None) };
        let mut window = Vec::new();
        while file.by_ref().take(WINDOW).read_to_end(&mut window)? > 0 {
            if let Some((name, _)) = self.lines().find(|(_, line)| window.contains_str(line)) {
                return Ok(Some(name));
            }
            window.drain(..window.len().saturating_sub(longest));
        }
        Ok(None)
    }
}

pub(crate) fn served(name: &str, path: &str) -> Obstacle {
    obstacle(
        name,
        format!(
            "The value of {name} is in {path:.200}, which is sent to every browser. Use it from a server."
        ),
    )
}

fn obstacle(name: &str, why: String) -> Obstacle {
    let message = format!("{why} If it is meant to be public, allow {name} in the plan.");
    Obstacle { kind: ObstacleKind::Secret, subject: name.into(), message }
}

fn public_prefix(name: &str) -> Option<&'static str> {
    PUBLIC_PREFIXES.iter().copied().find(|prefix| name.starts_with(prefix))
}

pub(crate) fn is_secret(name: &str, value: &str) -> bool {
    let name = name[public_prefix(name).map_or(0, str::len)..].to_ascii_uppercase();
    let says = |words: &[&str]| name.split('_').any(|word| words.contains(&word));
    let begins = |starts: &[&str]| starts.iter().any(|start| value.starts_with(start));
    let has_password = url::Url::parse(value).is_ok_and(|url| url.password().is_some());
    let is_named_so = says(SECRET_WORDS) && (name.contains("SECRET") || !says(PUBLIC_WORDS));
    let is_address = value.starts_with("http://") || value.starts_with("https://");
    value.len() >= SHORTEST
        && (begins(SECRET_VALUES)
            || has_password
            || value.contains("PRIVATE KEY-----")
            || (is_named_so && !begins(PUBLIC_VALUES) && !is_address))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_known_by_its_name_or_its_value() {
        for (name, value, expected) in [
            ("NEXT_PUBLIC_OPENAI_API_KEY", "0123456789", true),
            ("VITE_MODEL", "sk-0123456789", true),
            ("DATABASE_URL", "postgres://app:hunter22@db/app", true),
            ("site_secret", "0123456789", true),
            ("DATABASE_URL", "postgres://db/app", false),
            ("VITE_SUPABASE_ANON_KEY", "0123456789", false),
            ("VITE_STRIPE_KEY", "pk_live_0123456789", false),
            ("VITE_TOKEN_URL", "https://id.example/token", false),
            ("KEYBOARD", "qwerty-intl", false),
        ] {
            assert_eq!(is_secret(name, value), expected, "{name}={value}");
        }
    }

    #[test]
    fn a_value_is_found_across_two_reads() {
        let secrets = Secrets::among([("TOKEN".into(), "0123456789".into())]);
        let file = [&vec![b' '; WINDOW as usize - 4][..], b"0123456789"].concat();
        assert_eq!(secrets.found_in(&file[..]).unwrap(), Some("TOKEN"));
        assert_eq!(secrets.found_in(&file[..file.len() - 1]).unwrap(), None);
    }
}
