//! The rules of a site, against headers as browsers send them.

use super::*;
use crate::headers::parse as headers;

fn site(domain: &str) -> Site {
    Site::new(domain, 7420).unwrap()
}

#[test]
fn a_bad_domain_is_refused_with_its_flaw() {
    for (domain, flaw) in [
        ("", "host name alone"),
        ("http://a.test", "host name alone"),
        ("a.test:80", "host name alone"),
        ("a..test", "host name alone"),
        ("-a.test", "host name alone"),
        ("192.0.2.1", "IP address"),
        ("localhost", "needs a dot"),
    ] {
        let error = Site::new(domain, 7420).unwrap_err();
        assert!(error.message.contains(flaw), "{domain}: {error}");
    }
}

#[test]
fn the_origin_is_written_as_browsers_write_it() {
    assert_eq!(site("Sablon.localhost").studio_origin(), "http://sablon.localhost:7420");
    assert_eq!(Site::new("a.test", 80).unwrap().studio_origin(), "http://a.test");
}

#[test]
fn cookies_are_as_strict_as_the_domain_allows() {
    let set = |domain| site(domain).set_cookie("session", "a;b", Duration::from_secs(60));
    assert_eq!(
        set("sablon.localhost"),
        "__Host-sablon-session=a%3Bb; HttpOnly; SameSite=Lax; Secure; Path=/; Max-Age=60"
    );
    assert_eq!(set("a.test"), "sablon-session=a%3Bb; HttpOnly; SameSite=Lax; Path=/; Max-Age=60");
}

#[test]
fn a_planted_cookie_is_not_believed() {
    let read = |domain, sent| site(domain).cookie(&headers(sent), "session");
    let both = "cookie: é=é; sablon-session=planted; __Host-sablon-session=a%3Bb";
    assert_eq!(read("sablon.localhost", both).as_deref(), Some("a;b"));
    for disguised in ["%5F_Host-sablon-session", "\u{2000}__Host-sablon-session"] {
        let sent = headers(&format!("cookie: {disguised}=planted"));
        assert_eq!(site("sablon.localhost").cookie(&sent, "session"), None);
    }
    assert_eq!(read("a.test", "cookie: sablon-session=planted; sablon-session=ours"), None);
}

#[test]
fn only_the_origin_itself_and_plain_navigations_are_obeyed() {
    let (get, post) = (&Method::GET, &Method::POST);
    for (obeyed, method, sent) in [
        (true, post, "sec-fetch-site: same-origin|origin: http://a.test"),
        (true, post, "sec-fetch-site: same-origin|origin: null"),
        (true, get, "sec-fetch-site: same-origin|sec-fetch-dest: script"),
        (true, get, "sec-fetch-site: none|sec-fetch-mode: navigate|sec-fetch-dest: document"),
        (true, get, "sec-fetch-site: cross-site|sec-fetch-mode: navigate|sec-fetch-dest: document"),
        (false, post, "sec-fetch-site: same-site|sec-fetch-mode: navigate|origin: null"),
        (false, get, "sec-fetch-site: same-site|sec-fetch-mode: no-cors|sec-fetch-dest: empty"),
        (false, get, "sec-fetch-site: same-site|sec-fetch-mode: navigate|sec-fetch-dest: iframe"),
        (false, get, "sec-fetch-site: same-site|sec-fetch-dest: script"),
        (false, get, "sec-fetch-site: same-site|origin: http://b.a.test"),
        (true, post, "origin: http://a.test"),
        (true, get, "referer: http://a.test/page"),
        (true, get, "upgrade-insecure-requests: 1|referer: http://b.test/"),
        (false, get, "upgrade-insecure-requests: 1|origin: http://b.a.test"),
        (false, post, "upgrade-insecure-requests: 1"),
        (false, post, "origin: null"),
        (false, get, "origin: http://a.test:81"),
        (false, get, "referer: http://a.test.b.test/"),
        (false, get, ""),
    ] {
        let verdict = site("a.test").is_from("http://a.test", method, &headers(sent));
        assert_eq!(verdict, obeyed, "{method} {sent}");
    }
}

#[test]
fn only_our_proxies_may_say_who_is_calling() {
    let site = site("a.test").behind(&["10.0.0.0/8".parse().unwrap()]);
    for (peer, sent, client) in [
        ("192.0.2.1", "x-forwarded-for: 192.0.2.9", "192.0.2.1"),
        ("10.0.0.1", "", "10.0.0.1"),
        ("10.0.0.1", "x-forwarded-for: 192.0.2.9, 192.0.2.1", "192.0.2.1"),
        ("10.0.0.1", "x-forwarded-for: 192.0.2.9|x-forwarded-for: 192.0.2.1,10.0.0.2", "192.0.2.1"),
        ("::ffff:10.0.0.1", "x-forwarded-for: [2001:db8::1]:80", "2001:db8::1"),
        ("10.0.0.1", "x-forwarded-for: 192.0.2.9, unknown", "10.0.0.1"),
    ] {
        let found = site.client_address(&headers(sent), peer.parse().unwrap());
        assert_eq!(found.to_string(), client, "{peer} {sent}");
    }
}
