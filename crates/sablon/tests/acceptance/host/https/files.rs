//! The operator's own certificate.

use std::fs;

use sablon_testbed::{Sablon, eventually};

use super::{DOMAIN, Keys, Visitor};

#[tokio::test]
async fn files_that_only_root_can_read_are_served_and_followed() {
    let (first, second) = (Keys::for_the_domain(), Keys::for_the_domain());
    let [old, new] = [&first, &second].map(|keys| fs::read(keys.path("cert.pem")).unwrap());
    let old = Visitor::new(second.write("old.pem", old), "127.0.0.1");
    let sablon = Sablon::with(&[
        ("SABLON_DOMAIN", DOMAIN),
        ("SABLON_HTTPS", "files"),
        ("SABLON_HTTPS_LISTEN", "127.0.0.1:8443"),
        ("SABLON_CERTIFICATE_FILE", &first.path("cert.pem")),
        ("SABLON_KEY_FILE", &first.path("key.pem")),
    ])
    .await;
    let studio = "https://studio.test:8443";
    assert!(!old.get(studio, &[]).has("http/2 200").head.contains("strict-transport-security"));
    old.get("http://127.0.0.1/a", &[]).has("location: https://studio.test:8443/a");
    old.get("https://a.studio.test:8443", &["--http1.1"]).has("http/1.1 404");

    first.write("cert.pem", new);
    eventually("the half change is logged", async || {
        sablon.log().contains("not the certificate's")
    })
    .await;
    old.get(studio, &[]).has("http/2 200");
    fs::rename(second.path("key.pem"), first.path("key.pem")).unwrap();
    let new = Visitor::new(second.path("cert.pem"), "127.0.0.1");
    eventually("the new one is served", async || new.try_get(studio, &[]).is_ok()).await;

    sablon.terminate().await;
    first.write("key.pem", "");
    let refused = sablon.cli(&["serve"]).output().await.unwrap();
    let said = String::from_utf8(refused.stderr).unwrap();
    assert!(!refused.status.success() && said.contains("no private key"), "{said}");
}
