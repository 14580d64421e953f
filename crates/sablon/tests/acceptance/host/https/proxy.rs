//! Behind nginx, set up as the manual says.

use std::process::Command;

use sablon_testbed::Sablon;

use super::{DOMAIN, Daemon, Keys, STUDIO, Visitor, publish, with_preview};

const MANUAL: &str = include_str!("../../../../../../docs/https.md");

#[tokio::test]
async fn behind_a_proxy_links_cookies_and_visitors_are_the_public_ones() {
    let sablon = Sablon::with(&[("SABLON_DOMAIN", DOMAIN), ("SABLON_HTTPS", "proxy")]).await;
    let keys = Keys::for_the_domain();
    let folder = keys.path("");
    let server = MANUAL.split_once("```nginx").unwrap().1.split_once("```").unwrap().0;
    let server = server.replace("studio.example.com", DOMAIN).replace("/etc/ssl/sablon/", &folder);
    let scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|kind| format!("{kind}_temp_path {folder}{kind};"))
        .concat();
    let settings = format!(
        "daemon off; master_process off; pid {folder}pid; events {{}}
         http {{ access_log off; {scratch} {server} }}"
    );
    let mut nginx = Command::new("/usr/sbin/nginx");
    nginx.args(["-e", "stderr", "-c", &keys.write("nginx.conf", settings)]);
    let _nginx = Daemon::listening(&mut nginx, "127.0.0.1:443").await;
    let visitor = Visitor::new(keys.path("cert.pem"), "127.0.0.1");

    visitor.get(STUDIO, &[]).has(" 200").has("strict-transport-security");
    let (project, preview) = with_preview(&sablon, "shop").await;
    visitor.get(&preview.link, &[]).has("set-cookie: __host-sablon-preview=");
    assert!(visitor.opens_socket(&preview));
    let upload = format!("@{}", keys.write("upload", "tea\t".repeat(1 << 19)));
    let kept = format!("{STUDIO}/api/v1/projects/shop/files/upload");
    let token = format!("authorization: Bearer {}", sablon.token);
    visitor
        .get(&kept, &["-H", &token, "-H", "expect:", "-XPUT", "--data-binary", &upload])
        .has(" 20");
    assert_eq!(visitor.get(&kept, &["-H", &token]).body.len(), 2 << 20);

    let app = publish(&project).await;
    let forged = ["--interface", "127.0.0.9", "-H", "x-forwarded-for: 192.0.2.9"];
    let seen = visitor.get(&app, &forged).json();
    assert_eq!([&seen["x-forwarded-for"], &seen["x-forwarded-proto"]], ["127.0.0.9", "https"]);
    let around_the_proxy = format!("{}:7420", app.replace("https", "http"));
    assert_eq!(visitor.get(&around_the_proxy, &forged).json()["x-forwarded-for"], "127.0.0.9");
}
