//! Which names are worth a certificate of their own: those that somebody with an account has made.

use std::collections::VecDeque;

use parking_lot::Mutex;

use crate::{Address, Gateway, site::E2B_SUBDOMAIN};

const REMEMBERED: usize = 1024;

/// The previews whose links were asked for lately. Anyone can spell the name of any other.
#[derive(Default)]
pub(crate) struct HandedOut(Mutex<VecDeque<Address>>);

impl HandedOut {
    pub(crate) fn note(&self, address: &Address) {
        let mut latest = self.0.lock();
        latest.retain(|known| known != address);
        latest.truncate(REMEMBERED - 1);
        latest.push_front(address.clone());
    }
}

impl Gateway {
    /// `name` is in lower case.
    pub(crate) async fn serves(&self, name: &str) -> bool {
        let parts = &self.0;
        let Some(subdomain) = parts.site.subdomain_in(name) else {
            return parts.site.owns(name)
                || matches!(parts.publisher.at_domain(name).await, Ok(Some(_)));
        };
        let Some(address) = Address::parse(subdomain) else {
            let is_live = |app: &sablon_publish::App| app.describe().release.is_some();
            return subdomain == E2B_SUBDOMAIN
                || parts.publisher.at(subdomain).is_some_and(|it| is_live(&it));
        };
        let was_handed_out = parts.handed_out.0.lock().contains(&address);
        was_handed_out || parts.access.shares(&address).await.is_ok_and(|it| !it.is_empty())
    }
}
