//! Asks the host's resolvers: a query that is relayed as it came, or one for a name's records.

mod records;
mod upstream;

pub use self::{
    records::{NoAnswer, addresses, aliases, texts},
    upstream::{MAX_DATAGRAM, Transport, ask, read_message, resolvers, write_message},
};
