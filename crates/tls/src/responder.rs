//! The name server of `_acme-challenge.DOMAIN`, and of nothing else. With that zone delegated to
//! it, a wildcard needs no DNS provider's API.

use std::{sync::Arc, time::Duration};

use sablon_dns::{MAX_DATAGRAM, NoAnswer, read_message, write_message};
use sablon_protocol::Id;
use simple_dns::{
    CLASS, Name, OPCODE, Packet, PacketFlag, QTYPE, RCODE, ResourceRecord, TYPE,
    rdata::{OPT, RData, SOA},
};
use tokio::{
    net::{TcpListener, TcpStream, UdpSocket},
    sync::Semaphore,
    time::{sleep, timeout},
};

use crate::acme::Keeper;

/// The text of every name below the zone's own, so that a look-up shows whether the delegation works.
const GREETING: &str = "sablon";
/// In seconds. A proof lasts no longer than its order.
const TIME_TO_LIVE: u32 = 1;
const MOST_CONNECTIONS: usize = 128;
const CONNECTION_LIFETIME: Duration = Duration::from_secs(10);
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(100);

pub fn challenge_zone(domain: &str) -> String {
    format!("_acme-challenge.{domain}")
}

/// Whether the host's resolver is sent to a Sablon for that zone.
pub async fn is_delegated(domain: &str) -> Result<bool, NoAnswer> {
    // Asking for the zone's own name would leave a resolver remembering that it has no proof.
    let unasked = format!("{}.{}", Id::random(), challenge_zone(domain));
    Ok(sablon_dns::texts(&unasked).await?.iter().any(|text| text == GREETING))
}

#[derive(Clone)]
pub struct Responder(pub(crate) Arc<Keeper>);

impl Responder {
    pub async fn serve_udp(self, socket: UdpSocket) {
        let mut buffer = [0; MAX_DATAGRAM];
        loop {
            let Ok((length, asker)) = socket.recv_from(&mut buffer).await else {
                sleep(PAUSE_AFTER_ERROR).await;
                continue;
            };
            if let Some(answer) = self.answer(&buffer[..length]) {
                _ = socket.send_to(&answer, asker).await;
            }
        }
    }

    pub async fn serve_tcp(self, listener: TcpListener) {
        let places = Arc::new(Semaphore::new(MOST_CONNECTIONS));
        while let Ok(place) = places.clone().acquire_owned().await {
            let Ok((stream, _)) = listener.accept().await else {
                sleep(PAUSE_AFTER_ERROR).await;
                continue;
            };
            let conversation = timeout(CONNECTION_LIFETIME, self.clone().converse(stream));
            tokio::spawn(async move { (conversation.await, drop(place)) });
        }
    }

    async fn converse(self, mut stream: TcpStream) -> Option<()> {
        loop {
            let answer = self.answer(&read_message(&mut stream).await.ok()?)?;
            write_message(&mut stream, &answer).await.ok()?;
        }
    }

    fn answer(&self, query: &[u8]) -> Option<Vec<u8>> {
        answer(&self.0.domain, &self.0.proofs.for_dns(), query)
    }
}

fn answer(domain: &str, proofs: &[String], query: &[u8]) -> Option<Vec<u8>> {
    let query = Packet::parse(query).ok()?;
    let [question] = &query.questions[..] else { return None };
    if query.has_flags(PacketFlag::RESPONSE) || query.opcode() != OPCODE::StandardQuery {
        return None;
    }
    let mut reply = Packet::new_reply(query.id());
    // As it was spelled: resolvers vary the case, and check that it comes back.
    reply.questions.push(question.clone());
    *reply.opt_mut() = (query.opt()).map(|_| OPT {
        opt_codes: Vec::new(),
        udp_packet_size: 1232,
        version: 0,
        flags: 0,
    });
    let (zone, asked) = (challenge_zone(domain), question.qname.to_string().to_ascii_lowercase());
    if asked != zone && !asked.ends_with(&format!(".{zone}")) {
        *reply.rcode_mut() = RCODE::Refused;
        return reply.build_bytes_vec().ok();
    }

    reply.set_flags(PacketFlag::AUTHORITATIVE_ANSWER);
    let server = Name::new(domain).ok()?;
    let start_of_authority = RData::SOA(SOA {
        mname: server.clone(),
        rname: server.clone(),
        serial: 1,
        refresh: 3600,
        retry: 3600,
        expire: 3600,
        minimum: TIME_TO_LIVE,
    });
    let texts = if asked == zone { proofs } else { &[GREETING.into()] };
    let found = match question.qtype {
        QTYPE::TYPE(TYPE::TXT) => {
            texts.iter().flat_map(|it| it.as_str().try_into()).map(RData::TXT).collect()
        }
        _ if asked != zone => Vec::new(),
        QTYPE::TYPE(TYPE::NS) => vec![RData::NS(server.into())],
        QTYPE::TYPE(TYPE::SOA) => vec![start_of_authority.clone()],
        _ => Vec::new(),
    };
    let record = |name, data| ResourceRecord::new(name, CLASS::IN, TIME_TO_LIVE, data);
    if found.is_empty() {
        reply.name_servers.push(record(Name::new(&zone).ok()?, start_of_authority));
    }
    reply.answers.extend(found.into_iter().map(|data| record(question.qname.clone(), data)));
    reply.build_bytes_vec_compressed().ok()
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};
    use simple_dns::Question;

    use super::*;

    fn query(name: &str, kind: TYPE) -> Vec<u8> {
        let mut query = Packet::new_query(7);
        let name = Name::new(name).unwrap();
        query.questions.push(Question::new(name, kind.into(), CLASS::IN.into(), false));
        query.build_bytes_vec().unwrap()
    }

    #[test]
    fn it_speaks_for_its_zone_alone() {
        for (name, kind, code, answers) in [
            ("_AcMe-challenge.a.TEST", TYPE::TXT, RCODE::NoError, 1),
            ("_acme-challenge.a.test", TYPE::NS, RCODE::NoError, 1),
            ("_acme-challenge.a.test", TYPE::A, RCODE::NoError, 0),
            ("b._acme-challenge.a.test", TYPE::TXT, RCODE::NoError, 1),
            ("a.test", TYPE::TXT, RCODE::Refused, 0),
            ("_acme-challenge.b.test", TYPE::TXT, RCODE::Refused, 0),
        ] {
            let bytes = answer("a.test", &["proof".into()], &query(name, kind)).unwrap();
            let reply = Packet::parse(&bytes).unwrap();
            assert_eq!(
                (reply.id(), reply.rcode(), reply.answers.len()),
                (7, code, answers),
                "{name}"
            );
            assert_eq!(reply.questions[0].qname.to_string(), name);
            assert_eq!(answer("a.test", &[], &bytes), None, "an answer to an answer would loop");
        }
    }

    proptest! {
        #[test]
        fn a_damaged_query_gets_a_small_answer_or_none(damage in vec((0..40usize, any::<u8>()), 0..6)) {
            let mut query = query("_acme-challenge.a.test", TYPE::TXT);
            for (at, byte) in damage {
                query[at] = byte;
            }
            prop_assert!(answer("a.test", &[], &query).is_none_or(|it| it.len() < 3 * query.len()));
        }
    }
}
