//! Identifiers, checked when they are parsed, so that each is safe in a path or a host name.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Code, Error};

macro_rules! checked_name {
    ($(#[$doc:meta])* $name:ident, $rule:literal, $is_valid:expr) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, ToSchema)]
        #[serde(try_from = "String")]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl TryFrom<String> for $name {
            type Error = Error;

            fn try_from(text: String) -> Result<Self, Error> {
                let is_valid: fn(&[u8]) -> bool = $is_valid;
                if is_valid(text.as_bytes()) {
                    Ok(Self(text))
                } else {
                    Err(Code::InvalidRequest.because(format!("{text:.80?} is not {}.", $rule)))
                }
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self, Error> {
                text.to_owned().try_into()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }
    };
}

fn is_plain(byte: &u8) -> bool {
    byte.is_ascii_lowercase() || byte.is_ascii_digit()
}

checked_name!(
    /// Identifies a project, a sandbox, a container or a process.
    Id,
    "an id: 12 lower-case letters and digits",
    |text| text.len() == 12 && text.iter().all(is_plain)
);

checked_name!(
    /// A SHA-256, in hex, of what an image was made from.
    ImageId,
    "an image id: 64 hex digits",
    |text| text.len() == 64 && text.iter().all(|byte| is_plain(byte) && byte.is_ascii_hexdigit())
);

checked_name!(
    /// The name of a service or a starter.
    Slug,
    "a valid name: use up to 40 lower-case letters, digits, - and _, starting with a letter or digit",
    |text| {
        text.len() <= 40
            && text.first().is_some_and(is_plain)
            && text.iter().all(|byte| is_plain(byte) || b"-_".contains(byte))
    }
);

checked_name!(
    /// What a sandbox may or may not connect to.
    Destination,
    "an IPv4 address, a range such as 192.0.2.0/24, or a host name such as *.example.com",
    |text| str::from_utf8(text).is_ok_and(Destination::is_valid)
);

impl Id {
    pub fn random() -> Self {
        // 32 symbols, so that every byte maps without bias; none is easily misread.
        const SYMBOLS: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
        let symbol = |byte: u8| char::from(SYMBOLS[usize::from(byte % 32)]);
        Self(random_bytes::<12>().into_iter().map(symbol).collect())
    }
}

pub fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system provides random bytes");
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_could_leave_a_folder_parses() {
        for text in ["", ".", "..", "a/b", "../../../etc", "a\0b", "-rf", "abcdefghijk\n"] {
            assert!(text.parse::<Id>().is_err(), "{text:?}");
            assert!(text.parse::<ImageId>().is_err(), "{text:?}");
            assert!(serde_json::from_value::<Slug>(text.into()).is_err(), "{text:?}");
        }
    }

    #[test]
    fn a_random_id_parses() {
        let id = Id::random();
        assert_eq!(id.as_str().parse(), Ok(id));
    }
}
