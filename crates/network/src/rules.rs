//! Sablon's nftables tables, as scripts that replace them in one step.

use std::fmt::Display;
use std::net::Ipv4Addr;

use ipnet::Ipv4Net;
use sablon_protocol::Destination;
use sablon_protocol::api::Outbound;

use crate::addresses::{GATEWAY, LinkRange, METADATA, PRIVATE, SANDBOXES};
use crate::cable::UPLINK;

/// For each sandbox, so that none can fill the host's connection table.
const MAX_CONNECTIONS: u32 = 4096;
/// A connection that has closed no longer counts, but stays in that table for two minutes.
const CONNECTION_RATE: &str = "500/second burst 8192 packets";
/// The relay's work is not charged to the sandbox that asks.
const QUERY_RATE: &str = "500/second burst 2048 packets";
const MAX_LEARNT: u32 = 65_535;

/// With the index of its link, the name of a sandbox's own chain.
const CHAIN: &str = "sandbox";

const REFUSE: &str = "chain refuse {
    meta l4proto tcp reject with tcp reset
    reject with icmpx type admin-prohibited
  }";

/// Where sandboxes may go. It lives in the router, out of reach of whatever manages the host's
/// firewall, and so repeats the host's addresses: they stay closed if the host's table is flushed.
pub(crate) fn router(link: LinkRange, allow: &[Ipv4Net], host_addresses: &[Ipv4Addr]) -> String {
    let own = set("own", "ipv4_addr", [SANDBOXES, link.0]);
    let named = set("named", "ipv4_addr", allow.iter().filter(|range| range.prefix_len() == 32));
    let metadata = set("metadata", "ipv4_addr", METADATA);
    let allowed = set("allowed", "ipv4_addr", allow);
    let private = set("private", "ipv4_addr", PRIVATE);
    let host = set("host", "ipv4_addr", host_addresses);
    let remove = removal("sablon");
    format!(
        r#"{remove}
table inet sablon {{
  {own}
  {named}
  {metadata}
  {allowed}
  {private}
  {host}
  set connections {{ type ipv4_addr; size 65535; flags dynamic; }}
  set connecting {{ type ipv4_addr; size 65535; flags dynamic, timeout; timeout 1m; }}
  set querying {{ type ipv4_addr; size 65535; flags dynamic, timeout; timeout 1m; }}
  {REFUSE}

  chain sources {{
    type filter hook prerouting priority raw
    meta nfproto != ipv4 drop
    fib saddr . iif oif missing drop
  }}

  chain destinations {{
    ip daddr @own goto refuse
    ip daddr @named return
    ip daddr @metadata goto refuse
    ip daddr @allowed return
    ip daddr @private goto refuse
    ip daddr @host goto refuse
  }}

  chain forward {{
    type filter hook forward priority filter; policy drop;
    iifname "{UPLINK}" ct state established,related accept
    iifname "{UPLINK}" drop
    jump destinations
    ct state new update @connecting {{ ip saddr limit rate over {CONNECTION_RATE} }} counter drop
    ct state new add @connections {{ ip saddr ct count over {MAX_CONNECTIONS} }} goto refuse
    ct state != invalid accept
    meta l4proto tcp goto refuse
  }}

  chain input {{
    type filter hook input priority filter; policy drop;
    update @querying {{ ip saddr limit rate over {QUERY_RATE} }} counter drop
    iifname != "{UPLINK}" ip daddr {GATEWAY} meta l4proto {{ tcp, udp }} th dport 53 accept
    goto refuse
  }}

  # While the relay restarts, its port is silent rather than closed, so that resolvers retry.
  chain output {{
    type filter hook output priority filter
    ip saddr {GATEWAY} icmp type destination-unreachable icmp code port-unreachable drop
    ip saddr {GATEWAY} tcp sport 53 tcp flags rst drop
  }}

  chain postrouting {{
    type nat hook postrouting priority srcnat
    oifname "{UPLINK}" masquerade
  }}
}}
"#
    )
}

/// What only the host can do. `name` is both the table's and the link's. `unrouted` are interfaces
/// between which the host did not forward until Sablon turned forwarding on.
pub(crate) fn host(name: &str, link: LinkRange, allow: &[Ipv4Net], unrouted: &[u32]) -> String {
    let allowed = set("allowed", "ipv4_addr", allow);
    let unrouted = set("unrouted", "iface_index", unrouted);
    let (remove, router) = (removal(name), link.router());
    format!(
        r#"{remove}
table inet {name} {{
  {allowed}
  {unrouted}
  {REFUSE}

  # Ahead of DNAT, which turns a port that Docker publishes into a container's address.
  chain prerouting {{
    type filter hook prerouting priority dstnat - 10
    iifname "{name}" ct state new ip daddr != @allowed fib daddr type {{ local, broadcast }} goto refuse
  }}

  chain forward {{
    type filter hook forward priority filter - 10
    iifname "{name}" tcp flags syn tcp option maxseg size set rt mtu
    oifname "{name}" tcp flags syn tcp option maxseg size set rt mtu
    oifname "{name}" ct state != {{ established, related }} goto refuse
    meta nfproto ipv4 iif @unrouted oif @unrouted drop
  }}

  chain postrouting {{
    type nat hook postrouting priority srcnat
    ip saddr {router} oifname != "{name}" masquerade
  }}
}}
"#
    )
}

/// Sends each sandbox that has rules of its own to its chain, by the index of its link. It is apart
/// from the router's other table, which is replaced whole.
pub(crate) fn outbound_table() -> String {
    format!(
        r#"table inet outbound {{
  map sandboxes {{ type iface_index : verdict; }}
  chain refuse {{}}
  chain forward {{ type filter hook forward priority filter - 10; }}
  chain input {{ type filter hook input priority filter - 10; }}
}}
flush chain inet outbound refuse
flush chain inet outbound forward
flush chain inet outbound input
table inet outbound {{
  {REFUSE}
  chain forward {{ iif vmap @sandboxes; }}
  chain input {{ iif vmap @sandboxes; }}
}}
"#
    )
}

/// One sandbox's rules. The relay is open to it if it has names to look up.
pub(crate) fn outbound(link: u32, outbound: &Outbound, forgets_learnt: bool) -> String {
    let ranges = |list: &[Destination]| -> Vec<_> {
        let ranges = list.iter().filter_map(Destination::range);
        ranges.map(|(address, prefix)| Ipv4Net::new_assert(address, prefix).trunc()).collect()
    };
    let mut allowed = ranges(&outbound.allow);
    if allowed.len() < outbound.allow.len() || !outbound.is_closed_by_default() {
        allowed.push(GATEWAY.into());
    }
    let allowed = set(&format!("allowed{link}"), "ipv4_addr", allowed);
    let denied = set(&format!("denied{link}"), "ipv4_addr", ranges(&outbound.deny));
    let forget = format!("flush set inet outbound learnt{link}");
    let (forget, declare) = (if forgets_learnt { &forget } else { "" }, outbound_parts(link));
    format!(
        r#"{declare}
flush chain inet outbound {CHAIN}{link}
flush set inet outbound allowed{link}
flush set inet outbound denied{link}
{forget}
table inet outbound {{
  {allowed}
  {denied}
  chain {CHAIN}{link} {{
    ip daddr != @allowed{link} ip daddr != @learnt{link} ip daddr @denied{link} goto refuse
  }}
}}
"#
    )
}

pub(crate) fn outbound_removal(link: u32) -> String {
    let declare = outbound_parts(link);
    format!(
        r#"{declare}
delete element inet outbound sandboxes {{ {link} }}
delete chain inet outbound {CHAIN}{link}
delete set inet outbound allowed{link}
delete set inet outbound denied{link}
delete set inet outbound learnt{link}
"#
    )
}

fn outbound_parts(link: u32) -> String {
    format!(
        r#"table inet outbound {{
  set learnt{link} {{ type ipv4_addr; size {MAX_LEARNT}; }}
  set allowed{link} {{ type ipv4_addr; flags interval; auto-merge; }}
  set denied{link} {{ type ipv4_addr; flags interval; auto-merge; }}
  chain {CHAIN}{link} {{}}
}}
add element inet outbound sandboxes {{ {link} : jump {CHAIN}{link} }}"#
    )
}

/// The links that have rules, from what `nft list chains` prints.
pub(crate) fn links_with_rules(chains: &str) -> impl Iterator<Item = u32> {
    chains.split_whitespace().filter_map(|word| word.strip_prefix(CHAIN)?.parse().ok())
}

pub(crate) fn learnt(link: u32, addresses: &[Ipv4Addr]) -> String {
    let add = |address| format!("add element inet outbound learnt{link} {{ {address} }}\n");
    addresses.iter().map(add).collect()
}

/// Declares the table first, so that there is one to delete.
pub(crate) fn removal(table: &str) -> String {
    format!("table inet {table}\ndelete table inet {table}\n")
}

fn set(name: &str, kind: &str, elements: impl IntoIterator<Item = impl Display>) -> String {
    let elements: Vec<_> = elements.into_iter().map(|element| element.to_string()).collect();
    let elements = match elements.join(", ") {
        none if none.is_empty() => none,
        some => format!("elements = {{ {some} }};"),
    };
    format!("set {name} {{ type {kind}; flags interval; auto-merge; {elements} }}")
}
