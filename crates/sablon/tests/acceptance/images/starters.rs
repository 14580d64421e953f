//! Each starter serves its page with no install: the test's network has no way out.

use sablon_protocol::api::NewProject;
use sablon_testbed::{Project, Sablon, eventually};

/// Makes a project, and waits for its `dev` service to serve `text` at `path` on `port`.
async fn serving(sablon: &Sablon, starter: &str, port: u16, path: &str, text: &str) -> Project {
    let new =
        NewProject { name: "app".into(), starter: Some(starter.into()), ..Default::default() };
    let app = sablon.project_with(new).await;
    let fetch = format!("curl --silent --fail localhost:{port}{path}");
    eventually("the starter answers", async || app.exec(&fetch).await.stdout.contains(text)).await;

    let services = app.api.services().await.unwrap();
    let declared: Vec<_> = services.iter().map(|it| (it.status.name.as_str(), it.port)).collect();
    assert_eq!(declared, [("dev", Some(port))]);
    assert_eq!(app.run("find . ! -user user -o ! -group user").await, "");
    let tracked = app.run("git init --quiet && git add . && git ls-files").await;
    assert!(tracked.contains(".gitignore") && tracked.lines().count() < 15, "{tracked}");
    app
}

#[tokio::test]
async fn vite_react_serves_from_its_warm_cache_and_builds() {
    let sablon = Sablon::start().await;
    let began = jiff::Timestamp::now();
    let app = serving(&sablon, "vite-react", 5173, "/src/App.tsx", "Hello from Vite").await;

    app.run("curl --silent --fail localhost:5173/node_modules/.vite/deps/react.js").await;
    let optimized_again = format!("find node_modules/.vite/deps/react.js -newermt {began}");
    assert_eq!(app.run(&optimized_again).await, "");
    app.run("npm run build && test -e dist/index.html").await;
}

#[tokio::test]
async fn next_serves_and_is_well_typed() {
    let sablon = Sablon::start().await;
    let app = serving(&sablon, "next", 3000, "/", "<h1>Hello from Next.js</h1>").await;
    app.run("npx tsc").await;
}

#[tokio::test]
async fn fastapi_serves_and_reloads() {
    let sablon = Sablon::start().await;
    let app = serving(&sablon, "fastapi", 8000, "/", "Hello from FastAPI").await;

    let edit_and_fetch = "sed -i s/Hello/Bonjour/ main.py; sleep 1; curl --silent localhost:8000";
    let reloaded = async || app.exec(edit_and_fetch).await.stdout.contains("Bonjour");
    eventually("the edit is served", reloaded).await;
}

#[tokio::test]
async fn static_serves() {
    let sablon = Sablon::start().await;
    serving(&sablon, "static", 8080, "/", "Hello from a static site").await;
}
