//! Bodies, events and sockets pass as they come, over connections that are kept.

use futures::{SinkExt, StreamExt};
use tokio_tungstenite::{client_async, tungstenite::client::IntoClientRequest};

use super::*;

#[tokio::test]
async fn bodies_flow_both_ways_at_once_and_have_no_limit() {
    let sablon = Sablon::start().await;
    let shop = App::serving(&sablon, "shop").await;

    let headers = ["transfer-encoding: chunked", "expect: 100-continue"];
    let mut stream = shop.dial("POST /echo", &headers).await;
    read_until(&mut stream, "100 Continue").await;
    for word in ["ping", "pong"] {
        stream.write_all(format!("4\r\n{word}\r\n").as_bytes()).await.unwrap();
        read_until(&mut stream, word).await;
    }

    let large = (0..=250).collect::<Vec<u8>>().repeat(400_000);
    let echoed = send(shop.request(Method::PUT, "/echo").body(large.clone())).await;
    assert!(echoed.bytes().await.unwrap() == large, "100 MB came back changed");

    let sized = shop.request(Method::HEAD, "/with").query(&[("content-length", "7")]);
    assert_eq!(header(&send(sized).await, "content-length"), "7");
    assert_eq!(text(shop.get("/old")).await, "until the end");
    let cut = async { shop.get("/cut").send().await?.text().await };
    assert!(cut.await.is_err(), "half an answer passed for a whole one");
}

#[tokio::test]
async fn events_arrive_at_once_and_end_when_the_client_leaves() {
    let sablon = Sablon::start().await;
    let shop = App::serving(&sablon, "shop").await;
    let mut stream = shop.dial("GET /events", &[]).await;
    read_until(&mut stream, "data: first\n\n").await;
    assert_eq!(text(shop.get("/listeners")).await, "1");
    drop(stream);
    eventually("the app sees it go", async || text(shop.get("/listeners")).await == "0").await;
}

#[tokio::test]
async fn sockets_of_any_protocol_pass_and_survive_a_pause() {
    let sablon = Sablon::start().await;
    let shop = App::serving(&sablon, "shop").await;
    let mut request = format!("ws://{}/", shop.host()).into_client_request().unwrap();
    request.headers_mut().insert("cookie", shop.cookie().await.parse().unwrap());
    request.headers_mut().insert("origin", shop.preview.url.parse().unwrap());
    let stream = TcpStream::connect(SERVER).await.unwrap();
    let (mut socket, _) = client_async(request, stream).await.unwrap();
    let mut raw = shop.dial("GET /", &["connection: upgrade", "upgrade: echo"]).await;
    assert!(read_until(&mut raw, "welcome\n").await.starts_with("HTTP/1.1 101"));

    shop.project.api.pause().await.unwrap();
    socket.send("hello".into()).await.unwrap();
    raw.write_all(b"goodbye").await.unwrap();
    raw.shutdown().await.unwrap();
    shop.project.api.start().await.unwrap();

    assert_eq!(socket.next().await.unwrap().unwrap(), "hello".into());
    assert_eq!(read_until(&mut raw, "goodbye").await, "goodbye");
    assert_eq!(raw.read(&mut [0]).await.unwrap(), 0);
}

#[tokio::test]
async fn connections_are_kept_and_a_stale_one_costs_nothing() {
    let sablon = Sablon::start().await;
    let shop = App::serving(&sablon, "shop").await;
    let peer = async || text(shop.get("/peer")).await;
    eventually("a connection is used twice", async || peer().await == peer().await).await;

    for _ in 0..10 {
        assert_eq!(text(shop.get("/stale")).await, "fresh");
        assert_eq!(text(shop.request(Method::POST, "/stale").body("order")).await, "fresh");
    }
    assert_eq!(text(shop.get("/early")).await, "ready");
    let crashed = problem(shop.request(Method::POST, "/order"), Code::NothingListening).await;
    assert!(crashed.detail.contains("gave no HTTP answer"), "{crashed:?}");
    assert_eq!(text(shop.get("/orders")).await, "1");

    shop.project.api.restart_service("dev").await.unwrap();
    assert_eq!(text(shop.get("/orders")).await, "0");
    shop.project.api.restart().await.unwrap();
    assert_eq!(text(shop.get("/orders")).await, "0");
}
