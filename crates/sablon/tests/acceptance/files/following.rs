//! What an editor needs: writes that expect a version, and reads that wake nothing.

use futures::future::join_all;
use reqwest::{Body, Method};
use sablon_protocol::api::{Listing, State};
use sablon_testbed::Sablon;

const NOTE: &str = "/projects/shop/files/note";

async fn put(sablon: &Sablon, condition: (&str, &str), body: impl Into<Body>) -> u16 {
    let request = sablon.request(Method::PUT, NOTE).header(condition.0, condition.1);
    request.body(body).send().await.unwrap().status().as_u16()
}

async fn etag(sablon: &Sablon) -> String {
    let answer = sablon.request(Method::GET, NOTE).send().await.unwrap();
    answer.headers()["etag"].to_str().unwrap().to_owned()
}

#[tokio::test]
async fn a_write_replaces_only_the_version_that_it_expects() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    assert_eq!(put(&sablon, ("if-match", "*"), "zero").await, 412);
    assert_eq!(put(&sablon, ("if-none-match", "*"), "one").await, 200);
    assert_eq!(put(&sablon, ("if-none-match", "*"), "two").await, 412);

    // The change comes while the body is on its way, and keeps the size and the time.
    let read = etag(&sablon).await;
    let (end, ended) = tokio::sync::oneshot::channel::<&str>();
    let body = Body::wrap_stream(futures::stream::once(ended));
    let change = async {
        shop.run("sleep .2; cp -p note old; printf two >note; touch -r old note").await;
        end.send("mine").unwrap();
    };
    assert_eq!(tokio::join!(put(&sablon, ("if-match", &read), body), change).0, 412);
    assert_eq!(shop.run("cat note").await, "two");

    let read = etag(&sablon).await;
    let rivals = join_all((0..8).map(|_| put(&sablon, ("if-match", &read), "mine"))).await;
    assert_eq!(rivals.iter().filter(|status| **status == 200).count(), 1, "{rivals:?}");
}

#[tokio::test]
async fn a_peek_pages_through_a_folder_and_wakes_nothing() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run("touch a b note").await;
    let peek = async |path| sablon.request(Method::GET, path).send().await.unwrap();
    let (file, folder) = (format!("{NOTE}?peek=true"), "/projects/shop/folder?peek=true&after=b");

    let listing: Listing = peek(folder).await.json().await.unwrap();
    assert_eq!(listing.items.iter().map(|entry| &entry.name).collect::<Vec<_>>(), ["note"]);
    assert_eq!(peek(&file).await.status(), 200);

    sablon.request(Method::POST, "/projects/shop/sandbox/pause").send().await.unwrap();
    assert_eq!(peek(folder).await.status(), 409);
    assert_eq!(peek(&file).await.status(), 409);
    assert_eq!(shop.state().await, State::Paused);
}
