//! Who gets through to a preview, and what the others learn.

use sablon_protocol::api::State;

use super::*;

#[tokio::test]
async fn a_stranger_wakes_nothing_and_learns_nothing() {
    let sablon = Sablon::start().await;
    let (shop, blog) = (App::absent(&sablon, "shop").await, App::absent(&sablon, "blog").await);
    assert_eq!(shop.preview.url, format!("http://3000-{}.sablon.localhost:7420", shop.project.id));
    let other_port = shop.project.api.preview(Some(PORT + 1)).await.unwrap();

    let ask = |host, path| shop.anonymous(Method::GET, host, path);
    let nowhere = "3000-000000000000.sablon.localhost:7420";
    let unknown = problem(ask(nowhere, "/"), Code::Unauthorized).await;
    for request in [
        ask(shop.host(), "/"),
        ask(shop.host(), "/.sablon/progress"),
        ask(shop.host(), "/").bearer_auth(&sablon.token),
        ask(shop.host(), "/").header(PREVIEW_TOKEN_HEADER, &blog.preview.token),
        ask(shop.host(), "/").header(PREVIEW_TOKEN_HEADER, &other_port.token),
        ask(shop.host(), "/").header("cookie", blog.cookie().await),
    ] {
        assert_eq!(problem(request, Code::Unauthorized).await.detail, unknown.detail);
    }
    problem(ask(shop.host(), blog.link_path()), Code::Unauthorized).await;
    let page = text(ask(shop.host(), "/").header("sec-fetch-mode", "navigate")).await;
    assert!(page.contains("<h1>This preview is private</h1>"), "{page}");
    assert_eq!(shop.project.state().await, State::NotStarted);

    shop.project.api.remove("shop").await.unwrap();
    problem(shop.get("/"), Code::NotFound).await;
}

#[tokio::test]
async fn no_subdomain_reaches_the_api() {
    let sablon = Sablon::start().await;
    let shop = App::absent(&sablon, "shop").await;
    let list =
        |host| shop.anonymous(Method::GET, host, "/api/v1/projects").bearer_auth(&sablon.token);
    let (padded, deeper) = (format!("0{}", shop.host()), format!("a.{}", shop.host()));
    for host in ["www.sablon.localhost:7420", "WWW.Sablon.Localhost.", &padded, &deeper] {
        problem(list(host), Code::NotFound).await;
    }
    problem(list(shop.host()), Code::Unauthorized).await;
    for host in ["sablon.localhost:7420", SERVER] {
        assert_eq!(send(list(host)).await.status(), 200, "{host}");
    }
}

#[tokio::test]
async fn the_link_sets_a_cookie_that_only_the_previews_own_pages_can_use() {
    let sablon = Sablon::start().await;
    let shop = App::serving(&sablon, "shop").await;
    let entered = send(shop.anonymous(Method::GET, shop.host(), shop.link_path())).await;
    assert_eq!((entered.status().as_u16(), &*header(&entered, "location")), (303, "/"));
    let set = header(&entered, "set-cookie");
    assert!(set.starts_with("__Host-sablon-preview=") && set.contains("HttpOnly"), "{set}");

    let cookie = shop.cookie().await;
    let (own, other) = (&*shop.preview.url, "http://3000-000000000000.sablon.localhost:7420");
    let (studio, other_page) = ("http://sablon.localhost:7420/", &*format!("{other}/"));
    let (sibling, own_page) = (("sec-fetch-site", "same-site"), ("sec-fetch-site", "same-origin"));
    let navigation = ("sec-fetch-mode", "navigate");
    let (tab, frame) = (("sec-fetch-dest", "document"), ("sec-fetch-dest", "iframe"));
    for (status, method, headers) in [
        (200, Method::POST, vec![own_page, ("origin", own)]),
        (200, Method::GET, vec![sibling, navigation, tab]),
        (200, Method::GET, vec![sibling, navigation, frame, ("referer", studio)]),
        (403, Method::GET, vec![sibling, navigation, frame, ("referer", other_page)]),
        (403, Method::GET, vec![sibling, ("sec-fetch-dest", "script")]),
        (403, Method::POST, vec![sibling, navigation, tab, ("origin", other)]),
        (403, Method::GET, vec![("upgrade", "websocket"), ("origin", other)]),
    ] {
        let request = shop.anonymous(method, shop.host(), "/").header("cookie", &cookie);
        let request = headers.iter().fold(request, |it, (name, value)| it.header(*name, *value));
        assert_eq!(send(request).await.status(), status, "{headers:?}");
    }
}

#[tokio::test]
async fn a_token_outlives_the_server() {
    let sablon = Sablon::start().await;
    let shop = App::serving(&sablon, "shop").await;
    let pid = text(shop.get("/pid").header("connection", "close")).await;
    sablon.serve_again().await;
    assert_eq!(text(shop.get("/pid")).await, pid);
    assert!(!sablon.log().contains(&shop.preview.token));
}
