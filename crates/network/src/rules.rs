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
    ct state new add @connections {{ ip saddr ct count over {MAX_CONNECTIONS} }} goto refuse
    ct state != invalid accept
    meta l4proto tcp goto refuse
  }}

  chain input {{
    type filter hook input priority filter; policy drop;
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

/// One sandbox's rules, for its own namespace. The relay is open to it if it has names to look up.
pub(crate) fn outbound(outbound: &Outbound, forgets_learnt: bool) -> String {
    let ranges = |list: &[Destination]| -> Vec<_> {
        let ranges = list.iter().filter_map(Destination::range);
        ranges.map(|(address, prefix)| Ipv4Net::new_assert(address, prefix).trunc()).collect()
    };
    let mut allowed = ranges(&outbound.allow);
    if allowed.len() < outbound.allow.len() || !outbound.is_closed_by_default() {
        allowed.push(GATEWAY.into());
    }
    let allowed = set("allowed", "ipv4_addr", allowed);
    let denied = set("denied", "ipv4_addr", ranges(&outbound.deny));
    let forget = if forgets_learnt { "flush set inet outbound learnt" } else { "" };
    format!(
        r#"table inet outbound {{
  set learnt {{ type ipv4_addr; size 65535; }}
  set allowed {{ type ipv4_addr; flags interval; auto-merge; }}
  set denied {{ type ipv4_addr; flags interval; auto-merge; }}
}}
flush table inet outbound
flush set inet outbound allowed
flush set inet outbound denied
{forget}
table inet outbound {{
  {allowed}
  {denied}
  {REFUSE}

  chain output {{
    type filter hook output priority filter
    oifname "{UPLINK}" ip daddr != @allowed ip daddr != @learnt ip daddr @denied goto refuse
  }}
}}
"#
    )
}

pub(crate) fn learnt(addresses: &[Ipv4Addr]) -> String {
    addresses.iter().map(|it| format!("add element inet outbound learnt {{ {it} }}\n")).collect()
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
