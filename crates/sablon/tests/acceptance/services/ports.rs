//! Finding the ports that a sandbox listens on, and reaching them.

use sablon_protocol::api::Port;
use sablon_testbed::{Sablon, eventually};

#[tokio::test]
async fn a_listener_on_any_address_is_listed_and_reached() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run(
        r#"echo hello > index.html; own=$(hostname -I | cut -d' ' -f1)
        python3 -m http.server 8001 --bind 127.0.0.1 &
        python3 -m http.server 8002 --bind ::1 &
        python3 -m http.server 8003 --bind "$own" &
        sudo python3 -m http.server 8004 --bind :: &
        node -e 'http.createServer((_, answer) => answer.end("hello\n")).listen(8005)' &"#,
    )
    .await;
    eventually("all five listen", async || shop.api.ports().await.unwrap().len() == 5).await;

    let ports = shop.api.ports().await.unwrap();
    for (Port { port, process }, expected) in ports.into_iter().zip(8001..) {
        let program = if port == 8005 { "node" } else { "python3" };
        assert_eq!((port, process.as_deref()), (expected, Some(program)));

        let preview = shop.api.preview(Some(port)).await.unwrap();
        let request = reqwest::Client::builder().no_proxy().build().unwrap().get(&sablon.url);
        let request = request
            .header("host", preview.url.trim_start_matches("http://").trim_end_matches('/'))
            .header("x-sablon-preview-token", preview.token);
        assert_eq!(request.send().await.unwrap().text().await.unwrap(), "hello\n", "{port}");
    }
}
