//! Python web apps: Django, Streamlit, and an ASGI or WSGI object in one of the usual files.

use sablon_protocol::api::Plan;

use crate::source::Source;

const MODULES: &[&str] = &[
    "main.py",
    "app.py",
    "server.py",
    "api.py",
    "wsgi.py",
    "asgi.py",
    "streamlit_app.py",
    "app/main.py",
    "app/__init__.py",
    "src/main.py",
    "src/app.py",
];
const ASGI: &[&str] = &["FastAPI(", "Litestar(", "Quart(", "Starlette("];
const WSGI: &[&str] = &["Bottle(", "Flask("];

pub(super) fn has_packages(source: &Source) -> bool {
    source.first_of(&["requirements.txt", "pyproject.toml"]).is_some()
}

pub(super) fn server(source: &Source) -> Plan {
    let found =
        || django(source).or_else(|| MODULES.iter().find_map(|path| in_module(source, path)));
    let Some(start) = has_packages(source).then(found).flatten() else { return Plan::default() };
    // People list their framework, and often not the server that runs it.
    let program = start.split(' ').next().unwrap_or_default();
    let listed = ["requirements.txt", "pyproject.toml", "uv.lock"]
        .map(|file| source.text(file).to_lowercase());
    let install = match listed.iter().any(|list| list.contains(program)) {
        true => None,
        false if source.has("uv.lock") => Some(format!("with_uv pip install {program}")),
        false => Some(format!(".venv/bin/python -m pip install {program}")),
    };
    let gathers =
        |path: &String| path.contains("settings") && source.text(path).contains("STATIC_ROOT");
    let build = (source.has("manage.py") && source.paths.iter().any(gathers))
        .then(|| "python manage.py collectstatic --noinput".into());
    Plan { install, build, start: Some(start), ..Plan::default() }
}

fn django(source: &Source) -> Option<String> {
    let mut packages = source.paths.iter().filter_map(|path| path.strip_suffix("/wsgi.py"));
    let package = packages.find(|package| is_name(package)).filter(|_| source.has("manage.py"))?;
    Some(gunicorn(&format!("{package}.wsgi")))
}

fn in_module(source: &Source, path: &str) -> Option<String> {
    let text = source.text(path);
    let module = path.trim_end_matches(".py").trim_end_matches("/__init__").replace('/', ".");
    let object = |makers: &[&str]| {
        text.lines().find_map(|line| {
            let (name, value) = line.split_once('=')?;
            let name = name.split(':').next()?.trim_end();
            let maker = value.trim_start().split_inclusive('(').next()?.rsplit('.').next()?;
            (is_name(name) && makers.contains(&maker)).then(|| format!("{module}:{name}"))
        })
    };
    let has_factory = |makers: &[&str]| {
        text.contains("\ndef create_app(") && makers.iter().any(|it| text.contains(it))
    };
    let asgi = object(ASGI).or(has_factory(ASGI).then(|| format!("--factory {module}:create_app")));
    let wsgi = object(WSGI).or(has_factory(WSGI).then(|| format!("'{module}:create_app()'")));
    let streamlit = text.contains("import streamlit").then(|| {
        format!("streamlit run {path} --server.address 0.0.0.0 --server.port $PORT --server.headless true")
    });
    let asgi = asgi.map(|object| format!("uvicorn {object} --host 0.0.0.0 --port $PORT"));
    asgi.or(wsgi.as_deref().map(gunicorn)).or(streamlit)
}

fn gunicorn(object: &str) -> String {
    format!("gunicorn {object} --bind 0.0.0.0:$PORT --threads 8")
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}
