//! Reads the listening TCP sockets, and who holds them, from `/proc`.

use std::{
    collections::{BTreeMap, HashMap},
    fs::{self, File},
    io::{BufRead, BufReader},
    net::{IpAddr, SocketAddr},
    path::{Path, PathBuf},
};

use sablon_protocol::{Result, api::Port, guest::USER_ID};

const LISTENING: &str = "0A";

#[derive(Debug, PartialEq)]
pub(super) struct Listener {
    pub address: SocketAddr,
    /// What a link in `/proc/PID/fd` to this socket reads.
    link: PathBuf,
}

pub(super) fn all() -> Vec<Listener> {
    let tables = ["/proc/net/tcp", "/proc/net/tcp6"].into_iter().flat_map(File::open);
    let rows = tables.flat_map(|table| BufReader::new(table).lines().map_while(Result::ok));
    rows.filter_map(|row| parse(&row)).collect()
}

/// Changes its thread's ids, so it needs a thread to itself.
pub(crate) fn ports() -> Result<Vec<Port>> {
    let listeners = all();
    let mut holders = listeners.iter().map(|listener| (&*listener.link, None)).collect();
    // Without CAP_SYS_PTRACE even root sees only the descriptors of its own account.
    for account in [0, USER_ID] {
        look_as(account);
        name_holders(&mut holders);
    }
    let by_port: BTreeMap<_, _> = listeners
        .iter()
        .map(|listener| (listener.address.port(), holders.get(&*listener.link).cloned().flatten()))
        .collect();
    Ok(by_port.into_iter().map(|(port, process)| Port { port, process }).collect())
}

#[allow(unsafe_code)]
fn look_as(account: u32) {
    // SAFETY: these take plain numbers, and act on this thread alone.
    unsafe {
        libc::setfsgid(account);
        libc::setfsuid(account);
    }
}

fn name_holders(holders: &mut HashMap<&Path, Option<String>>) {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    for process in entries(Path::new("/proc")).map(|entry| entry.path()) {
        if holders.values().all(Option::is_some) {
            return;
        }
        for link in entries(&process.join("fd")).flat_map(|entry| fs::read_link(entry.path())) {
            if let Some(holder @ None) = holders.get_mut(&*link) {
                *holder = program_name(&process);
            }
        }
    }
}

/// From the command line, since `comm` names the main thread, which Node calls "MainThread".
fn program_name(process: &Path) -> Option<String> {
    let line = fs::read(process.join("cmdline")).ok()?;
    let program = line.split(|byte| b"\0 :".contains(byte)).next()?;
    let name = program.rsplit(|byte| *byte == b'/').next()?;
    Some(String::from_utf8_lossy(name).chars().take(32).collect())
}

fn parse(row: &str) -> Option<Listener> {
    let fields: Vec<_> = row.split_whitespace().collect();
    let [_, local, _, LISTENING, _, _, _, _, _, inode, ..] = fields[..] else { return None };
    let (address, port) = local.split_once(':')?;
    // An address is printed as 32-bit words, each in the machine's byte order.
    let mut bytes = Vec::new();
    for word in address.as_bytes().chunks(8) {
        bytes.extend(u32::from_str_radix(str::from_utf8(word).ok()?, 16).ok()?.to_ne_bytes());
    }
    let address = match <[u8; 4]>::try_from(bytes) {
        Ok(v4) => IpAddr::from(v4),
        Err(bytes) => IpAddr::from(<[u8; 16]>::try_from(bytes).ok()?),
    };
    let address = SocketAddr::new(address, u16::from_str_radix(port, 16).ok()?);
    Some(Listener { address, link: format!("socket:[{inode}]").into() })
}

#[cfg(test)]
mod tests {
    use std::net::{TcpListener, TcpStream};

    use super::*;

    #[test]
    fn a_listener_is_found_and_a_connection_is_not() {
        let listener = TcpListener::bind("127.0.0.2:0").unwrap();
        let address = listener.local_addr().unwrap();
        let client = TcpStream::connect(address).unwrap();

        let found: Vec<_> = all().into_iter().map(|listener| listener.address).collect();
        assert_eq!(found.iter().filter(|found| **found == address).count(), 1);
        assert!(!found.contains(&client.local_addr().unwrap()));
    }
}
