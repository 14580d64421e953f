//! Works out how to serve code that came with no word of it.

use std::os::fd::BorrowedFd;

use sablon_protocol::api::NewService;

use crate::{
    WORKSPACE,
    folder::Folder,
    install::{node::package_json, python::env_of},
};

/// Where people keep the part that has pages, when it is not at the top.
const FOLDERS: [&str; 7] = [".", "frontend", "web", "client", "app", "apps/web", "backend"];

/// The ports on which programs listen unless they are told otherwise.
const USUAL_PORTS: [(&str, u16); 10] = [
    ("vite", 5173),
    ("react-router", 5173),
    ("next", 3000),
    ("nuxt", 3000),
    ("nuxi", 3000),
    ("react-scripts", 3000),
    ("astro", 4321),
    ("ng", 4200),
    ("parcel", 1234),
    ("vue-cli-service", 8080),
];

const PYTHON_FILES: [&str; 7] = [
    "main.py",
    "app.py",
    "server.py",
    "streamlit_app.py",
    "app/main.py",
    "src/main.py",
    "src/app.py",
];

pub fn dev_server(volume: BorrowedFd) -> Option<NewService> {
    let workspace = Folder::open(volume, WORKSPACE.as_bytes()).ok()?;
    let in_a_folder = |recognise: &dyn Fn(&Folder, &str) -> Option<NewService>| {
        FOLDERS.into_iter().find_map(|path| {
            let NewService { command, port } =
                recognise(&Folder::open(&workspace, path.as_bytes()).ok()?, path)?;
            let command = if path == "." { command } else { format!("cd {path} && {command}") };
            Some(NewService { command, port })
        })
    };
    in_a_folder(&|folder, path| node(folder).or_else(|| python(folder, &interpreter(volume, path))))
        .or_else(|| in_a_folder(&|folder, _| pages(folder)))
}

/// That of the nearest environment, in this folder or above it.
fn interpreter(volume: BorrowedFd, path: &str) -> String {
    let names =
        Vec::from_iter([WORKSPACE].into_iter().chain(path.split('/').filter(|it| *it != ".")));
    let nearest = (0..names.len()).find_map(|up| {
        let env = env_of(volume, names[..names.len() - up].join("/").as_bytes())?;
        Some(format!("{}{env}/bin/python", "../".repeat(up)))
    });
    nearest.unwrap_or_else(|| "python3".into())
}

fn node(project: &Folder) -> Option<NewService> {
    let json = package_json(project);
    let script = |name| Some((name, json["scripts"][name].as_str()?));
    let (name, line) = ["dev", "start", "serve"].into_iter().find_map(script)?;
    let words: Vec<_> = line.split([' ', '=']).filter(|word| !word.is_empty()).collect();
    let given = words.windows(2).find(|pair| matches!(pair[0], "--port" | "-p" | "PORT"));
    let usual = USUAL_PORTS.iter().find(|(program, _)| words.contains(program));
    let is_configured = ["vite.config", "astro.config", "nuxt.config"].iter().any(|name| {
        let text = |extension| project.text(&format!("{name}.{extension}"));
        ["ts", "js", "mts", "mjs"].into_iter().filter_map(text).any(|it| it.contains("port:"))
    });
    // With no port, the preview takes the one that turns out to be listened on.
    let port = match given {
        Some(pair) => pair[1].parse().ok().filter(|port| *port != 0),
        None => usual.map(|(_, port)| *port).filter(|_| !is_configured),
    };
    Some(NewService { command: format!("npm run {name}"), port })
}

fn python(project: &Folder, python: &str) -> Option<NewService> {
    let run = |arguments: String, port| {
        Some(NewService { command: format!("{python} {arguments}"), port: Some(port) })
    };
    if project.has("manage.py") {
        return run("manage.py runserver 8000".into(), 8000);
    }
    PYTHON_FILES.into_iter().find_map(|file| {
        let source = project.text(file)?;
        let module = file.trim_end_matches(".py").replace('/', ".");
        if let Some(app) = instance_of("FastAPI(", &source) {
            run(format!("-m uvicorn {module}:{app} --reload"), 8000)
        } else if source.contains("Flask(") {
            run(format!("-m flask --app {file} run --reload"), 5000)
        } else if source.contains("import streamlit") {
            run(format!("-m streamlit run {file} --server.headless true"), 8501)
        } else {
            None
        }
    })
}

/// The variable at the top of a module that is given the result of this call.
fn instance_of<'a>(call: &str, source: &'a str) -> Option<&'a str> {
    source.lines().find_map(|line| {
        let (target, value) = line.split_once('=')?;
        let name = target.split(':').next()?.trim_end();
        let is_name = !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || it == '_');
        (is_name && value.contains(call)).then_some(name)
    })
}

fn pages(project: &Folder) -> Option<NewService> {
    let command = "python3 -u -m http.server 8080".into();
    project.has("index.html").then_some(NewService { command, port: Some(8080) })
}
