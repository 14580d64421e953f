//! Targets for `scripts/fuzz`.

use sablon_protocol::api::Outbound;
use simple_dns::Packet;

use crate::outbound::{addresses_in, is_allowed, refusal};

/// A message is allowed only if a resolver would take it to ask about an allowed name.
pub fn dns(data: &[u8]) {
    let Ok(message) = Packet::parse(data) else { return };
    let allow = ["*.example.com", "shop.test"].map(|name| name.parse().expect("a valid name"));
    if is_allowed(&Outbound { allow: allow.into(), ..Outbound::default() }, &message) {
        let labels = message.questions[0].qname.as_bytes().map(<[u8]>::to_ascii_lowercase);
        let labels = Vec::from_iter(labels);
        let is_below = labels.len() > 2 && labels.ends_with(&[b"example".into(), b"com".into()]);
        assert!(is_below || labels == [b"shop", b"test"], "{labels:?}");
    }
    addresses_in(&message);
    let id = message.id();
    if let Some(refusal) = refusal(message) {
        assert_eq!(Packet::parse(&refusal).expect("it is a message").id(), id);
    }
}
