//! What an app sees of a request, and what it may say in its answer.

use super::*;

#[tokio::test]
async fn the_app_sees_nothing_of_ours() {
    let sablon = Sablon::start().await;
    let shop = App::serving(&sablon, "shop").await;
    let request = (shop.get("/"))
        .header("cookie", format!("cart=1; {}; sablon-session=s; theme=dark", shop.cookie().await))
        .header("referer", &shop.preview.link)
        .header("accept-encoding", "br")
        .header("authorization", "Basic YXBw")
        .header("x-forwarded-host", "elsewhere.test")
        .header("connection", "upgrade, x-hop")
        .header("upgrade", "h2c")
        .header("x-hop", "1");
    let expected = [
        ("accept", "*/*"),
        ("accept-encoding", "br"),
        ("authorization", "Basic YXBw"),
        ("cookie", "cart=1; theme=dark"),
        ("host", shop.host()),
    ];
    assert_eq!(seen(request).await, expected.map(|(a, b)| (a.into(), b.into())).into());

    let odd = "//a/%2e%2E%2Fb;c?d=%20&&e";
    assert_eq!(text(shop.get(odd)).await, odd);
    problem(shop.get("/.sablon/anything"), Code::NotFound).await;
}

#[tokio::test]
async fn the_app_has_no_say_beyond_its_origin() {
    let sablon = Sablon::start().await;
    let shop = App::serving(&sablon, "shop").await;
    let said = [
        ("set-cookie", "cart=1; Domain=sablon.localhost; HttpOnly"),
        ("set-cookie", "__Host-sablon-preview=mine; Secure; Path=/"),
        ("set-cookie", "theme=dark; Expires=Wed, 21 Oct 2099 07:28:00 GMT"),
        ("clear-site-data", "\"cookies\""),
        ("x-frame-options", "DENY"),
        ("content-security-policy", "img-src 'self'; frame-ancestors *"),
        ("connection", "x-hop"),
        ("x-hop", "1"),
    ];
    let answer = send(shop.get("/with").query(&said)).await;
    assert_eq!(
        header(&answer, "set-cookie"),
        "cart=1; HttpOnly | theme=dark; Expires=Wed, 21 Oct 2099 07:28:00 GMT"
    );
    assert_eq!(
        header(&answer, "content-security-policy"),
        "img-src 'self' | frame-ancestors 'self' http://sablon.localhost:7420"
    );
    for name in ["clear-site-data", "x-frame-options", "x-hop"] {
        assert_eq!(header(&answer, name), "", "{name}");
    }
}

#[tokio::test]
async fn on_another_domain_the_app_believes_that_it_is_on_localhost() {
    let sablon = Sablon::with(&[("SABLON_DOMAIN", "studio.test")]).await;
    let shop = App::serving(&sablon, "shop").await;
    let url = &shop.preview.url;
    let own = seen(shop.get("/").header("origin", url).header("referer", format!("{url}/a"))).await;
    assert_eq!(
        [&own["host"], &own["origin"], &own["referer"]],
        ["localhost:3000", "http://localhost:3000", "http://localhost:3000/a"]
    );
    let foreign = seen(shop.get("/").header("origin", "http://elsewhere.test")).await;
    assert_eq!(foreign["origin"], "http://elsewhere.test");

    let moved = send(shop.get("/with").query(&[("location", "http://localhost:3000/b?c")])).await;
    assert_eq!(header(&moved, "location"), format!("{url}/b?c"));
}
