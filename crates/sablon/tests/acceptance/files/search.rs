//! Searching the workspace.

use sablon_protocol::{Code, api::Search};
use sablon_testbed::Sablon;

use crate::commands::refusal;

fn query(text: &str) -> Search {
    Search { query: text.into(), ..Search::default() }
}

#[tokio::test]
async fn a_search_reads_source_and_skips_the_rest() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run(
        r"mkdir -p src/dist .git node_modules; echo dist > .gitignore; mkfifo pipe
          printf 'first\r\nNeedle(1)\r\n' > src/app.tsx; echo 'a needle' > .env
          printf 'needle\0' > binary; mkdir odd odder
          mkfifo odd/.gitignore; ln -s /dev/zero odder/.gitignore
          echo needle | tee src/dist/out.tsx .git/config node_modules/index.js",
    )
    .await;
    let found = async |search| {
        let matches = shop.api.search(&search).await.unwrap().items.into_iter();
        matches.map(|hit| format!("{}:{}:{}", hit.path, hit.line, hit.text)).collect::<Vec<_>>()
    };
    let (dotfile, source) = (".env:1:a needle", "src/app.tsx:2:Needle(1)");

    assert_eq!(found(query("needle")).await, [dotfile, source]);
    assert_eq!(found(query("e(1")).await, [source]);
    assert_eq!(found(Search { case_sensitive: true, ..query("needle") }).await, [dotfile]);
    assert_eq!(found(Search { regex: true, ..query(r"^n\w+\(\d\)$") }).await, [source]);
    assert_eq!(found(Search { glob: Some("*.tsx".into()), ..query("needle") }).await, [source]);
    assert_eq!(found(Search { path: "src".into(), ..query("needle") }).await, [source]);
    assert_eq!(found(Search { path: ".env".into(), ..query("needle") }).await, [dotfile]);

    for (search, code) in [
        (query(""), Code::InvalidRequest),
        (Search { regex: true, ..query("(") }, Code::InvalidRequest),
        (Search { regex: true, ..query(r"\w{1000}{1000}") }, Code::InvalidRequest),
        (Search { glob: Some("[".into()), ..query("a") }, Code::InvalidRequest),
        (Search { limit: Some(5001), ..query("a") }, Code::InvalidRequest),
        (Search { path: "pipe".into(), ..query("a") }, Code::InvalidRequest),
        (Search { path: "missing".into(), ..query("a") }, Code::NotFound),
    ] {
        assert_eq!(refusal(shop.api.search(&search).await), code, "{search:?}");
    }
}

#[tokio::test]
async fn results_are_bounded_in_number_and_length() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run("yes many | head -300 > many; printf '%1000000s needle %1000000s' a b > long").await;

    for (limit, expected) in [(None, (200, true)), (Some(300), (300, false))] {
        let matches = shop.api.search(&Search { limit, ..query("many") }).await.unwrap();
        assert_eq!((matches.items.len(), matches.truncated), expected);
    }
    let text = &shop.api.search(&query("needle")).await.unwrap().items[0].text;
    assert!(text.contains("a needle ") && text.len() <= 400, "{text}");
}
