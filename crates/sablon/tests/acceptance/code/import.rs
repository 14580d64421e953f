//! Projects from zips and folders, as people make them.

use std::fs;

use sablon_protocol::{
    Code,
    api::{NewProject, ProjectFilter},
};
use sablon_testbed::{Project, Sablon, eventually};

use super::download::code;
use crate::{archives::download, network::world::sh, versions::listing};

async fn import(sablon: &Sablon, name: &str, zip: Vec<u8>) -> sablon_client::Result<Project> {
    let new = NewProject { name: name.into(), disk_mb: Some(64), ..NewProject::default() };
    Ok(sablon.existing(sablon.client.import_zip(&new, zip).await?))
}

/// The `a.zip` that a shell line makes.
fn made_by(line: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    sh(&format!("cd {}\n{line}", folder.path().display()));
    fs::read(folder.path().join("a.zip")).unwrap()
}

/// A zip as Windows makes them, with names that no file system has checked.
fn holding(files: &[(&str, &str)]) -> Vec<u8> {
    let files = serde_json::to_string(files).unwrap();
    made_by(&format!(
        "python3 - <<'END'
import zipfile
with zipfile.ZipFile('a.zip', 'w') as zip:
    for name, text in {files}:
        entry = zipfile.ZipInfo(name); entry.create_system = 0; zip.writestr(entry, text)
END"
    ))
}

#[tokio::test]
async fn a_zip_from_a_mac_is_installed_and_served() {
    let sablon = Sablon::start().await;
    let zip = made_by(
        r#"mkdir -p 'My app/greeting' 'My app/node_modules/greeting' '__MACOSX/My app'
        touch '__MACOSX/My app/._serve.js' .DS_Store; cd 'My app'
        echo '{"name": "greeting", "version": "1.0.0"}' >greeting/package.json
        echo 'module.exports = "bonjour"' >greeting/index.js
        echo 'throw "built for another machine"' >node_modules/greeting/index.js
        echo '{"scripts": {"dev": "PORT=4000 node serve.js"},
               "dependencies": {"greeting": "file:greeting"}}' >package.json
        echo 'require("http").createServer((_, to) => to.end(require("greeting")))
              .listen(process.env.PORT)' >serve.js
        cd ..; zip -qry a.zip ."#,
    );
    let app = import(&sablon, "app", zip).await.unwrap();
    let services = app.api.services().await.unwrap();
    let [install, dev] = &services[..] else { panic!("{services:?}") };
    assert!(install.command.contains("npm install"), "{install:?}");
    assert_eq!((&*dev.command, dev.port), ("npm run dev", Some(4000)));
    let answers = async || app.exec("curl -s localhost:4000").await.stdout == "bonjour";
    eventually("the app answers", answers).await;
    assert_eq!(app.run("ls -A | xargs").await, "greeting node_modules package.json serve.js\n");
}

#[tokio::test]
async fn the_dev_server_is_worked_out() {
    let sablon = Sablon::start().await;
    let vite = ("package.json", r#"{"scripts": {"dev": "vite --host"}}"#);
    let next = ("frontend\\package.json", "\u{feff}{\"scripts\": {\"dev\": \"next dev -p 3100\"}}");
    let (needs, page) = (("requirements.txt", "x"), ("index.html", ""));
    let cases: [(&[_], _); 8] = [
        (&[vite, page], Some(("npm run dev", Some(5173)))),
        (&[vite, ("vite.config.ts", "server: { port: 81 }")], Some(("npm run dev", None))),
        (&[next, page], Some(("cd frontend && npm run dev", Some(3100)))),
        (
            &[needs, ("app\\main.py", "import x\r\napi: FastAPI = FastAPI()\r\n")],
            Some((".venv/bin/python -m uvicorn app.main:api --reload", Some(8000))),
        ),
        (
            &[("app.py", "app = Flask(__name__)")],
            Some(("python3 -m flask --app app.py run --reload", Some(5000))),
        ),
        (
            &[needs, ("manage.py", "")],
            Some((".venv/bin/python manage.py runserver 8000", Some(8000))),
        ),
        (&[("Été\\index.html", "")], Some(("python3 -u -m http.server 8080", Some(8080)))),
        (&[("notes.txt", ""), ("package.json", "{")], None),
    ];
    for (index, (files, expected)) in cases.into_iter().enumerate() {
        let app = import(&sablon, &format!("app {index}"), holding(files)).await.unwrap();
        let services = app.api.services().await.unwrap();
        let dev = services.iter().find(|service| service.status.name.as_str() == "dev");
        assert_eq!(dev.map(|dev| (&*dev.command, dev.port)), expected, "{files:?}");
    }
}

#[tokio::test]
async fn both_downloads_come_back() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    // The names of a volume's own folders, which must stay inside the workspace.
    shop.run("mkdir workspace data logs; echo one | tee workspace/a data/b logs/c").await;
    let first = shop.api.save_version("first").await.unwrap();
    shop.run("echo two >data/b; chmod +x logs/c; ln -s b data/link").await;
    shop.api.save_version("second").await.unwrap();
    let only_code = listing(&shop).await;
    shop.run("echo A=b >.env; git init -q; echo rows >/data/rows").await;

    let from_code = import(&sablon, "code", code(&shop).await).await.unwrap();
    assert_eq!(
        (listing(&from_code).await, from_code.run("ls /data").await),
        (only_code, "".into())
    );

    let whole = import(&sablon, "whole", download(&shop).await).await.unwrap();
    assert_eq!(whole.api.versions().await.unwrap(), shop.api.versions().await.unwrap());
    assert_eq!(listing(&whole).await, listing(&shop).await);
    whole.api.restore_version(&first.id).await.unwrap();
    assert_eq!(whole.run("cat data/b /data/rows").await, "one\nrows\n");
}

#[tokio::test]
async fn a_bad_zip_is_refused_by_name_and_leaves_nothing() {
    let sablon = Sablon::start().await;
    let good = made_by("seq 9000 >a; zip -q a.zip a");
    let through_link = "ln -s /data out; zip -qy a.zip out; rm out; mkdir out; touch out/a b
                        zip -qD a.zip out/a b";
    let many = "mkdir f; (cd f; seq 20000 | xargs touch); zip -qr a.zip f";
    for (zip, code, words) in [
        (holding(&[("a", ""), ("../up", "")]), Code::InvalidRequest, "../up would lead outside"),
        (holding(&[("a\\..\\..\\up", "")]), Code::InvalidRequest, "up would lead outside"),
        (holding(&[("/etc/passwd", "")]), Code::InvalidRequest, "/etc/passwd would lead outside"),
        (made_by(through_link), Code::InvalidRequest, "out"),
        (made_by("truncate -s 80M zeros; zip -q1 a.zip zeros"), Code::TooLarge, "zeros"),
        (made_by(many), Code::TooLarge, "expands past"),
        (made_by("echo a >key; zip -qP x a.zip key"), Code::InvalidRequest, "key needs a password"),
        (good[..good.len() / 2].into(), Code::InvalidRequest, "cut short"),
        (b"<html>Sign in to download this</html>".into(), Code::InvalidRequest, "not a zip"),
        (Vec::new(), Code::InvalidRequest, "empty"),
    ] {
        let Err(error) = import(&sablon, "shop", zip).await else { panic!("{words} was imported") };
        assert!(error.code() == Some(code) && error.to_string().contains(words), "{error:?}");
    }
    assert_eq!(sablon.client.projects(&ProjectFilter::default()).await.unwrap(), []);
    let shelves = fs::read_dir(sablon.data_dir().join("archives")).unwrap();
    assert_eq!((shelves.count(), sablon.volumes().len()), (0, 0));
    sablon.leaves_nothing().await;
}
