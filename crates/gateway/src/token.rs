//! Preview tokens, `EXPIRY[.CREDENTIAL.TEAM].SIGNATURE`. Nothing is stored: any server with the key
//! can check one.

use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use sablon_accounts::Pass;
use sablon_protocol::Id;
use sha2::Sha256;

use crate::address::Address;

pub(crate) struct Tokens(Hmac<Sha256>);

#[derive(Debug, PartialEq)]
pub(crate) struct Terms {
    pub(crate) expiry: Timestamp,
    /// The access that it rests on.
    pub(crate) pass: Option<Pass>,
}

impl Tokens {
    pub(crate) fn new(secret_key: [u8; 32]) -> Self {
        let mac = Hmac::new_from_slice(&secret_key).expect("HMAC takes a key of any length");
        // The key signs other things too.
        Self(mac.chain_update("sablon preview\0"))
    }

    pub(crate) fn issue(&self, address: &Address, terms: &Terms) -> String {
        let pass = terms.pass.iter().map(|pass| format!(".{}.{}", pass.credential, pass.team));
        let signature = hex::encode(self.mac(address, terms).finalize().into_bytes());
        format!("{}{}.{signature}", terms.expiry.as_second(), String::from_iter(pass))
    }

    /// The token's terms, if it is for this preview and has not expired.
    pub(crate) fn check(&self, address: &Address, token: &str) -> Option<Terms> {
        let (terms, signature) = token.rsplit_once('.')?;
        let (expiry, pass) = match Vec::from_iter(terms.split('.'))[..] {
            [expiry] => (expiry, None),
            [expiry, credential, team] => (
                expiry,
                Some(Pass { credential: credential.parse().ok()?, team: team.parse().ok()? }),
            ),
            _ => return None,
        };
        let terms = Terms { expiry: Timestamp::from_second(expiry.parse().ok()?).ok()?, pass };
        self.mac(address, &terms).verify_slice(&hex::decode(signature).ok()?).ok()?;
        (Timestamp::now() < terms.expiry).then_some(terms)
    }

    /// It is good for as long as the share is in force.
    pub(crate) fn issue_for_share(&self, share: &Id) -> String {
        hex::encode(self.share_mac(share).finalize().into_bytes())
    }

    pub(crate) fn is_for_share(&self, share: &Id, token: &str) -> bool {
        hex::decode(token).is_ok_and(|token| self.share_mac(share).verify_slice(&token).is_ok())
    }

    /// No project's id begins like this.
    fn share_mac(&self, share: &Id) -> Hmac<Sha256> {
        self.0.clone().chain_update("share\0").chain_update(share.as_str())
    }

    fn mac(&self, address: &Address, terms: &Terms) -> Hmac<Sha256> {
        let mac = (self.0.clone())
            .chain_update(address.project.as_str())
            .chain_update(address.port.to_be_bytes())
            .chain_update(terms.expiry.as_second().to_be_bytes());
        let ids = terms.pass.iter().flat_map(|pass| [&pass.credential, &pass.team]);
        ids.fold(mac, |mac, id| mac.chain_update(id.as_str()))
    }
}

#[cfg(test)]
mod tests {
    use jiff::SignedDuration;

    use super::*;

    #[test]
    fn a_token_opens_one_port_of_one_project_until_it_expires() {
        let address = |subdomain| Address::parse(subdomain).unwrap();
        let (tokens, shop) = (Tokens::new([1; 32]), address("80-k3v9x2m7q1ab"));
        let (now, hour) = (Timestamp::now(), SignedDuration::from_hours(1));
        let (credential, team) = (Id::random(), Id::random());
        let pass = Some(Pass { credential: credential.clone(), team: team.clone() });
        let token = tokens.issue(&shop, &Terms { expiry: now + hour, pass });
        assert_eq!(tokens.check(&shop, &token.replace(&format!(".{credential}.{team}"), "")), None);
        assert!(tokens.check(&shop, &token).is_some());

        assert_eq!(tokens.check(&address("81-k3v9x2m7q1ab"), &token), None);
        assert_eq!(tokens.check(&address("80-k3v9x2m7q1ac"), &token), None);
        assert_eq!(Tokens::new([2; 32]).check(&shop, &token), None);
        let (expired, prolonged) =
            (tokens.issue(&shop, &Terms { expiry: now - hour, pass: None }), format!("1{token}"));
        for token in [&expired, &prolonged, &token[..token.len() - 2], &token[..11], ".", ""] {
            assert_eq!(tokens.check(&shop, token), None, "{token}");
        }
    }
}
