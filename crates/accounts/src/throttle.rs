//! How often anyone may try to sign in.

use std::{
    hash::Hash,
    net::{IpAddr, Ipv6Addr},
    num::NonZeroU32,
    time::Duration,
};

use governor::{DefaultKeyedRateLimiter as Limiter, Quota, clock::Clock};
use sablon_protocol::{Code, Result};

pub(crate) struct Throttle {
    by_network: Limiter<IpAddr>,
    by_network_and_account: Limiter<(IpAddr, String)>,
    /// Far above the one before, so that a stranger at one address cannot lock an account's owner out.
    by_account: Limiter<String>,
}

impl Default for Throttle {
    fn default() -> Self {
        Self {
            by_network: limiter(60, Duration::from_secs(2)),
            by_network_and_account: limiter(10, Duration::from_secs(60)),
            by_account: limiter(100, Duration::from_secs(10)),
        }
    }
}

impl Throttle {
    pub(crate) fn admit(&self, from: IpAddr) -> Result<()> {
        take(&self.by_network, &network_of(from))
    }

    /// For a try at an account's password.
    pub(crate) fn admit_guess(&self, from: IpAddr, account: &str) -> Result<()> {
        self.admit(from)?;
        take(&self.by_network_and_account, &(network_of(from), account.into()))?;
        take(&self.by_account, &account.into())
    }
}

fn limiter<K: Clone + Eq + Hash>(burst: u32, then_one_every: Duration) -> Limiter<K> {
    let quota = Quota::with_period(then_one_every).zip(NonZeroU32::new(burst));
    Limiter::keyed(quota.map(|(quota, burst)| quota.allow_burst(burst)).expect("neither is zero"))
}

fn take<K: Clone + Eq + Hash>(limiter: &Limiter<K>, key: &K) -> Result<()> {
    if limiter.len() % 1024 == 1023 {
        limiter.retain_recent();
    }
    limiter.check_key(key).map_err(|refusal| {
        let seconds = refusal.wait_time_from(limiter.clock().now()).as_secs() + 1;
        Code::RateLimited.because(format!("Too many attempts. Try again in {seconds} seconds."))
    })
}

/// One subscriber has a whole IPv6 /64.
fn network_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() & !0 << 64).into(),
        v4 => v4,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tries(throttle: &Throttle, from: impl Fn(u32) -> String, account: &str) -> usize {
        let guess = |n: &u32| throttle.admit_guess(from(*n).parse().unwrap(), account).is_ok();
        (0..200).take_while(guess).count()
    }

    #[test]
    fn one_network_is_stopped_long_before_the_account_is() {
        let throttle = Throttle::default();
        assert_eq!(tries(&throttle, |n| format!("2001:db8::{n:x}"), "a@example.com"), 10);
        assert_eq!(tries(&throttle, |n| format!("192.0.2.{n}"), "a@example.com"), 90);
        assert_eq!(tries(&throttle, |_| "192.0.2.1".into(), "b@example.com"), 10);
    }
}
