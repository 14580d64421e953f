//! Vite, Next.js, other sites that Node builds, and Node servers.

use sablon_protocol::api::{Plan, PlanKind};
use serde_json::Value;

use crate::source::Source;

/// Packages that build a site, with where they put it.
const GENERATORS: &[(&str, &str)] = &[
    ("@11ty/eleventy", "_site"),
    ("@docusaurus/core", "build"),
    ("@sveltejs/adapter-static", "build"),
    ("@vue/cli-service", "dist"),
    ("astro", "dist"),
    ("gatsby", "public"),
    ("parcel", "dist"),
    ("react-scripts", "build"),
];
/// Packages that build a server, with what starts it.
const ADAPTERS: &[(&str, &str)] = &[
    ("@astrojs/node", "node dist/server/entry.mjs"),
    ("@sveltejs/adapter-node", "node build"),
    ("nuxt", "node .output/server/index.mjs"),
];
const ENTRIES: &[&str] = &[
    "server.js",
    "server.mjs",
    "server.ts",
    "index.js",
    "index.mjs",
    "app.js",
    "app.mjs",
    "main.js",
];

struct Package(Value);

impl Package {
    fn of(source: &Source) -> Self {
        Self(source.json("package.json"))
    }

    fn needs(&self, name: &str) -> bool {
        ["dependencies", "devDependencies"].iter().any(|list| self.0[list][name].is_string())
    }

    fn first_of(&self, table: &[(&str, &'static str)]) -> Option<&'static str> {
        table.iter().find(|(name, _)| self.needs(name)).map(|(_, value)| *value)
    }

    fn script(&self, name: &str) -> Option<&str> {
        self.0["scripts"][name].as_str()
    }

    /// Unless it runs a server that is only for development.
    fn start(&self) -> Option<&str> {
        let for_development = ["vite", "ng serve", "webpack serve", "webpack-dev-server"];
        self.script("start").filter(|start| !for_development.iter().any(|it| start.contains(it)))
    }

    /// An install that is taken from the cache has not run the first of these on the new code.
    fn build(&self, or: Option<&str>) -> Option<String> {
        let run = |name| self.script(name).map(|_| format!("npm run {name}"));
        let steps = [run("postinstall"), run("build").or(or.map(String::from))];
        Some(Vec::from_iter(steps.into_iter().flatten()).join(" && ")).filter(|it| !it.is_empty())
    }
}

pub(super) fn recognise(source: &Source) -> Option<PlanKind> {
    let package = Package::of(source);
    let own_server = package.start().is_some();
    if package.needs("next") {
        Some(PlanKind::Next)
    } else if package.first_of(ADAPTERS).is_some() {
        Some(PlanKind::Node)
    } else if package.first_of(GENERATORS).is_some() {
        Some(PlanKind::Static)
    } else if package.needs("vite") && !own_server {
        Some(PlanKind::Vite)
    } else {
        // A site's own script may well be called app.js.
        let is_site = source.has("index.html") && !own_server;
        let start =
            server(source).start.filter(|start| !is_site || start.starts_with("node server."));
        start.map(|_| PlanKind::Node)
    }
}

pub(super) fn vite(source: &Source) -> Plan {
    let output = setting(source, "vite.config.", "outDir").unwrap_or("dist".into());
    Plan {
        build: Package::of(source).build(Some("vite build")),
        output: Some(output),
        ..Plan::default()
    }
}

pub(super) fn next(source: &Source) -> Plan {
    let package = Package::of(source);
    let plan = Plan { build: package.build(Some("next build")), ..Plan::default() };
    if setting(source, "next.config.", "output").as_deref() == Some("export") {
        return Plan { output: Some("out".into()), ..plan };
    }
    let is_custom = package.script("start").is_some_and(|start| !start.starts_with("next start"));
    Plan { start: Some(if is_custom { "npm start" } else { "next start" }.into()), ..plan }
}

pub(super) fn built_site(source: &Source) -> Option<Plan> {
    let package = Package::of(source);
    let output = Some(package.first_of(GENERATORS)?.into());
    Some(Plan { build: package.build(None), output, ..Plan::default() })
}

pub(super) fn server(source: &Source) -> Plan {
    let package = Package::of(source);
    let main = package.0["main"].as_str().map(|main| main.trim_start_matches("./"));
    let entry = main.filter(|main| source.has(main)).or(source.first_of(ENTRIES));
    let by_entry = entry.and_then(|entry| Some(format!("node {}", shlex::try_quote(entry).ok()?)));
    let by_script = package.start().map(|_| "npm start");
    let start = package.first_of(ADAPTERS).or(by_script).map(String::from).or(by_entry);
    Plan { build: package.build(None), start, ..Plan::default() }
}

/// A string that a configuration file gives as `name: "value"`, outside a comment.
fn setting(source: &Source, file: &str, name: &str) -> Option<String> {
    let text = source.text(source.paths.iter().find(|path| path.starts_with(file))?);
    let mut lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    lines.find_map(|line| {
        let value = line.split_once(name)?.1.trim_start().strip_prefix(':')?.trim_start();
        let value = value.strip_prefix(['"', '\''])?.split(['"', '\'']).next()?;
        Some(value.trim_start_matches("./").to_owned())
    })
}
