//! A remote's address, as people paste it. No error quotes one, since it may hold a token.

use percent_encoding::percent_decode_str;
use sablon_protocol::{Code, Error, Result, api::NewRemote};
use url::Url;

/// What GitHub asks for. Most other servers take any name.
const ANY_USERNAME: &str = "x-access-token";

#[derive(Debug, PartialEq)]
pub(crate) enum Address {
    Http { url: String, login: Option<(String, String)> },
    Ssh { url: String },
}

pub(crate) fn parse(NewRemote { url, token, username }: NewRemote) -> Result<Address> {
    let given = |text: Option<String>| Some(text?.trim().to_owned()).filter(|it| !it.is_empty());
    let (text, token, username) = (url.trim(), given(token), given(username));
    if text.len() > 2000 || text.contains(char::is_control) || text.starts_with('-') {
        return Err(not_an_address());
    }
    let url = Url::parse(text).ok().filter(|_| text.contains("://"));
    let Some(mut url) = url.clone().filter(|url| matches!(url.scheme(), "http" | "https")) else {
        let is_ssh = match text.contains("://") {
            true => url.is_some_and(|url| is_plain_ssh(text, &url)),
            false => is_like_scp(text),
        };
        return match (is_ssh, token) {
            (false, _) => Err(not_an_address()),
            (true, None) => Ok(Address::Ssh { url: text.into() }),
            (true, Some(_)) => Err(invalid("An SSH address takes no token: Sablon makes a key.")),
        };
    };
    let part = |text: &str| given(Some(percent_decode_str(text).decode_utf8_lossy().into()));
    let (name, password) = (part(url.username()), url.password().and_then(part));
    let login = match (token.or(password), name) {
        (Some(token), name) => Some((username.or(name), token)),
        // As in `https://TOKEN@github.com/…`.
        (None, name) => name.map(|token| (username, token)),
    };
    let login = login.map(|(name, token)| (name.unwrap_or_else(|| ANY_USERNAME.into()), token));
    let is_line = |text: &String| text.len() <= 4096 && !text.contains(char::is_control);
    if login.as_ref().is_some_and(|(name, token)| !is_line(name) || !is_line(token)) {
        return Err(invalid("A token and its username are each one line of up to 4,096 bytes."));
    }
    url.set_username("").and(url.set_password(None)).map_err(|()| not_an_address())?;
    // A browser's address bar adds them.
    url.set_query(None);
    url.set_fragment(None);
    Ok(Address::Http { url: url.into(), login })
}

/// Git reads the text itself: it decodes it first, and takes `SSH://` for the name of a helper.
fn is_plain_ssh(text: &str, url: &Url) -> bool {
    let is_plain = |part: &str| {
        let part = percent_decode_str(part).decode_utf8_lossy();
        !part.starts_with('-') && !part.contains(char::is_control)
    };
    text.strip_prefix("ssh://").is_some_and(is_plain)
        && url.host_str().is_some_and(is_plain)
        && url.password().is_none()
}

/// `git@example.com:team/shop.git`
fn is_like_scp(text: &str) -> bool {
    let is_word = |word: &str| {
        word.starts_with(|first: char| first.is_ascii_alphanumeric())
            && word.chars().all(|it| it.is_ascii_alphanumeric() || "._-".contains(it))
    };
    let Some((account, path)) = text.split_once(':') else { return false };
    account.split_once('@').is_some_and(|(user, host)| is_word(user) && is_word(host))
        && !path.is_empty()
        && !path.starts_with([':', '-'])
}

fn invalid(why: &str) -> Error {
    Code::InvalidRequest.because(why)
}

fn not_an_address() -> Error {
    invalid("That is not a repository's address. Use https://host/path or git@host:path.")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(url: &str, token: Option<&str>) -> Result<Address> {
        parse(NewRemote { url: url.into(), token: token.map(String::from), username: None })
    }

    #[test]
    fn credentials_are_taken_out_of_an_address() {
        for (url, token, login) in [
            (" https://a.test/shop?tab=readme#top\n", None, None),
            ("https://me:s%2Fcret@a.test/shop", None, Some(("me", "s/cret"))),
            ("https://secret@a.test/shop", None, Some((ANY_USERNAME, "secret"))),
            ("https://me@a.test/shop", Some("secret\r\n"), Some(("me", "secret"))),
        ] {
            let login = login.map(|(name, token)| (name.into(), token.into()));
            assert_eq!(
                parsed(url, token),
                Ok(Address::Http { url: "https://a.test/shop".into(), login })
            );
        }
    }

    #[test]
    fn only_http_and_ssh_are_addresses() {
        for url in ["git@a.test:team/shop.git", "ssh://git@a.test:2222/shop"] {
            assert_eq!(parsed(url, None), Ok(Address::Ssh { url: url.into() }));
        }
        for url in [
            "",
            "secret",
            "/data/secret",
            "file:///secret",
            "ext::sh -c secret",
            "--upload-pack=secret",
            "git@-secret:a",
            "git@a.test://secret",
            "SSH://a.test/secret",
            "ssh://-secret@a.test/shop",
            "ssh://%2Dsecret/shop",
            "ssh://a.test/shop%0Asecret",
            "ssh://me:secret@a.test/shop",
            "me:secret@a.test/shop",
            "https://me:secret%0Ahost=b@a.test/shop",
        ] {
            assert!(parsed(url, None).is_err_and(|it| !it.message.contains("secret")), "{url}");
        }
    }
}
