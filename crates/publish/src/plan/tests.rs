use std::io::Write;

use serde_json::{Value, json};
use zip::{ZipWriter, write::SimpleFileOptions};

use super::*;

/// The fields of the plan that `expected` names must be as it says.
fn check(files: &[(&str, &str)], edits: Value, expected: Value) {
    let (scratch, file) = (tempfile::tempdir().unwrap(), tempfile::NamedTempFile::new().unwrap());
    let mut zip = ZipWriter::new(file.as_file());
    for (path, text) in files {
        zip.start_file(*path, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
    let edits = checked(serde_json::from_value(edits).unwrap()).unwrap();
    let source = Source::open(&file, edits.folder.as_deref()).unwrap();
    let plan = json!(work_out(&edits, &source, None, scratch.path()).unwrap());
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(plan[field], *value, "{field} of {files:?}");
    }
}

#[test]
fn sites_and_node_apps_are_recognised() {
    let none = || json!({});
    let site = json!({"kind": "static", "output": ".", "start": null, "install": null});
    check(&[("index.html", ""), ("app.js", "")], none(), site.clone());
    check(
        &[("index.html", ""), ("package.json", r#"{"devDependencies": {"prettier": "3"}}"#)],
        none(),
        site,
    );
    check(
        &[("public/index.html", ""), ("server.js", "")],
        none(),
        json!({"start": "node server.js"}),
    );

    let vite = ("package.json", "\u{feff}{\"devDependencies\": {\"vite\": \"8\"}}");
    let config = ("vite.config.ts", "// outDir: 'old'\r\nbuild: { outDir: './site' }");
    check(
        &[vite, config],
        none(),
        json!({"kind": "vite", "build": "vite build", "output": "site"}),
    );
    check(
        &[vite, ("yarn.lock", "")],
        none(),
        json!({"install": "with_tool yarn@1 yarn install --pure-lockfile"}),
    );
    let express = r#"{"scripts": {"start": "node dist", "build": "vite build"}, "dependencies": {"vite": "8"}}"#;
    check(
        &[("package.json", express)],
        none(),
        json!({"kind": "node", "start": "npm start", "build": "npm run build"}),
    );
    let cra = r#"{"scripts": {"start": "react-scripts start", "build": "x"}, "dependencies": {"react-scripts": "5"}}"#;
    check(&[("package.json", cra)], none(), json!({"kind": "static", "output": "build"}));
    let next = ("package.json", r#"{"dependencies": {"next": "16"}}"#);
    check(
        &[next, ("next.config.mjs", "{ output: \"export\" }")],
        none(),
        json!({"output": "out", "start": null}),
    );
}

#[test]
fn python_apps_are_recognised_and_given_a_server() {
    let none = || json!({});
    let flask = [
        ("requirements.txt", "Flask"),
        ("app.py", "import flask\r\nsite = flask.Flask(__name__)\r\n"),
    ];
    let pip = ".venv/bin/python -m pip install";
    let install = format!("python3 -m venv .venv && {pip} -r requirements.txt && {pip} gunicorn");
    check(
        &flask,
        none(),
        json!({"install": install, "start": "gunicorn app:site --bind 0.0.0.0:$PORT --threads 8"}),
    );
    let fastapi =
        [("requirements.txt", "uvicorn"), ("app/main.py", "api: FastAPI = FastAPI(title=\"a\")")];
    check(&fastapi, none(), json!({"start": "uvicorn app.main:api --host 0.0.0.0 --port $PORT"}));
    let django = [("requirements.txt", "gunicorn"), ("manage.py", ""), ("shop/wsgi.py", "")];
    check(&django, none(), json!({"start": "gunicorn shop.wsgi --bind 0.0.0.0:$PORT --threads 8"}));
    check(
        &[("requirements.txt", ""), ("Procfile", "web: python run.py\r\n")],
        none(),
        json!({"kind": "python", "start": "python run.py"}),
    );
}

#[test]
fn edits_win_and_the_rest_is_worked_out() {
    let files = [("Dockerfile", ""), ("index.html", ""), ("api/server.js", "")];
    check(
        &files,
        json!({}),
        json!({"kind": "dockerfile", "dockerfile": "Dockerfile", "port": null}),
    );
    check(&files, json!({"dockerfile": ""}), json!({"kind": "static", "dockerfile": null}));
    check(
        &files,
        json!({"kind": "static", "start": "httpd"}),
        json!({"start": "httpd", "output": null}),
    );
    check(
        &files,
        json!({"folder": "./api/", "port": 9, "health": ""}),
        json!({"folder": "api", "start": "node server.js", "port": 9, "health": null}),
    );
    check(&files[2..], json!({}), json!({"kind": null, "start": null}));
}

#[test]
fn neither_a_servers_source_nor_a_development_server_is_published_by_a_guess() {
    let flask = [("index.html", ""), ("requirements.txt", ""), ("Procfile", "web: python run.py")];
    check(&flask, json!({}), json!({"start": "python run.py", "output": null}));
    check(&flask[..2], json!({}), json!({"kind": null}));
    let angular = [("package.json", r#"{"scripts": {"start": "ng serve"}}"#)];
    check(&angular, json!({}), json!({"kind": null}));
}
