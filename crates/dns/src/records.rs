//! The records of a name. One that does not exist has none.

use std::net::IpAddr;

use simple_dns::{CLASS, Name, Packet, PacketFlag, Question, RCODE, TYPE, rdata::RData};

use crate::{Transport, ask};

/// No resolver could say, which is not the same as there being no record.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct NoAnswer;

pub async fn texts(name: &str) -> Result<Vec<String>, NoAnswer> {
    look_up(name, TYPE::TXT, |record| match record {
        RData::TXT(text) => text.try_into().ok(),
        _ => None,
    })
    .await
}

/// Where its `CNAME` leads, in lower case.
pub async fn aliases(name: &str) -> Result<Vec<String>, NoAnswer> {
    look_up(name, TYPE::CNAME, |record| match record {
        RData::CNAME(alias) => Some(alias.to_string().to_ascii_lowercase()),
        _ => None,
    })
    .await
}

pub async fn addresses(name: &str) -> Result<Vec<IpAddr>, NoAnswer> {
    let address = |record: RData| match record {
        RData::A(it) => Some(IpAddr::V4(it.address.into())),
        RData::AAAA(it) => Some(IpAddr::V6(it.address.into())),
        _ => None,
    };
    let (v4, v6) =
        tokio::try_join!(look_up(name, TYPE::A, address), look_up(name, TYPE::AAAA, address))?;
    Ok([v4, v6].concat())
}

async fn look_up<T>(
    name: &str,
    kind: TYPE,
    read: impl Fn(RData) -> Option<T>,
) -> Result<Vec<T>, NoAnswer> {
    let Ok(name) = Name::new(name) else { return Ok(Vec::new()) };
    let id = u16::from_be_bytes(sablon_protocol::random_bytes());
    let mut query = Packet::new_query(id);
    query.set_flags(PacketFlag::RECURSION_DESIRED);
    query.questions.push(Question::new(name, kind.into(), CLASS::IN.into(), false));
    let query = query.build_bytes_vec().or(Err(NoAnswer))?;
    for transport in [Transport::Udp, Transport::Tcp] {
        let answer = ask(&query, transport).await.ok_or(NoAnswer)?;
        let answer = Packet::parse(&answer).or(Err(NoAnswer))?;
        if answer.id() == id
            && matches!(answer.rcode(), RCODE::NoError | RCODE::NameError)
            && !answer.has_flags(PacketFlag::TRUNCATION)
        {
            return Ok(answer.answers.into_iter().filter_map(|it| read(it.rdata)).collect());
        }
    }
    Err(NoAnswer)
}
