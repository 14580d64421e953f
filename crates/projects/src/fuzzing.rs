//! Targets for `scripts/fuzz`.

use sablon_protocol::api::NewRemote;
use url::Url;

use crate::{
    dotenv,
    git::address::{self, Address},
};

/// Any text is parsed or refused, and any text that is quoted comes back as it was.
pub fn dotenv(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    _ = dotenv::parse(&text);
    let quoted = text.replace('\\', r"\\").replace('"', "\\\"").replace('\r', r"\r");
    assert_eq!(dotenv::parse(&format!("A=\"{quoted}\"\n")).expect("it is well formed")["A"], text);
}

/// What is accepted is no option to Git or SSH, and keeps no credential in its URL.
pub fn git_address(data: &[u8]) {
    let url = String::from_utf8_lossy(data).into_owned();
    match address::parse(NewRemote { url, token: None, username: None }) {
        Ok(Address::Http { url, login }) => {
            let parsed = Url::parse(&url).expect("it is a URL");
            assert!(matches!(parsed.scheme(), "http" | "https"));
            assert!(parsed.username().is_empty() && parsed.password().is_none());
            assert!(login.is_none_or(|(name, token)| !(name + &token).contains(['\n', '\0'])));
        }
        Ok(Address::Ssh { url }) => {
            // Git decodes a URL before it looks for the host, and takes any other scheme for a helper.
            let decoded = percent_encoding::percent_decode_str(&url).decode_utf8_lossy();
            let account = match url.contains("://") {
                true => decoded.strip_prefix("ssh://").expect("Git knows the scheme"),
                false => &url,
            };
            assert!(!account.starts_with('-') && !account.contains(char::is_control), "{url}");
        }
        Err(_) => {}
    }
}
