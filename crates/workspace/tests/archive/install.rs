//! Runs the install script against package managers that only say how they were called.

use std::os::fd::AsFd;

use sablon_workspace::{Damage, dev_server, infer_install};

use crate::volume::{Volume, Zip};

/// Fails in a folder that holds `broken`, and when given the package `gone`.
const FAKE_TOOL: &str = r#"#!/bin/sh
echo "${PWD##*/workspace}: ${0##*/} $*" >>"$CALLS"
if [ "$2" = venv ]; then /bin/mkdir -p "$3/bin"; /bin/cp "$0" "$3/bin/python"; fi
case "$*" in *gone==*) exit 1 ;; esac
[ ! -e broken ]
"#;

/// The calls that a restored project's script makes, and last its exit code.
fn calls(zip: &Zip, tools: &str) -> Vec<String> {
    let (restored, unpacked) = zip.unpack(Damage::Refuse).unwrap();
    std::fs::write(restored.path("install"), unpacked.contents.install.unwrap()).unwrap();
    std::fs::write(restored.path("tool"), FAKE_TOOL).unwrap();
    let calls = restored.run(&format!(
        r#"mkdir ../bin; for tool in {tools}; do install ../tool ../bin/$tool; done
           CALLS=$PWD/../calls PATH=$PWD/../bin /bin/sh ../install >&2 && code=0 || code=$?
           cat ../calls; echo "exit $code""#
    ));
    let calls = calls.replace(" --prefer-offline --no-audit --no-fund", "");
    let calls = calls.replace(restored.path("workspace").to_str().unwrap(), "/workspace");
    calls.lines().map(String::from).collect()
}

fn calls_after_archive(script: &str, tools: &str) -> Vec<String> {
    calls(&Volume::with(script).pack().0, tools)
}

#[test]
fn caches_need_no_install() {
    let (_, contents) = Volume::with("put package.json .next/dev/x .cache/x __pycache__/x").pack();
    assert_eq!((contents.left_out.len(), contents.install), (3, None));
}

#[test]
fn each_project_is_installed_by_its_own_package_manager() {
    let script = r#"
        put {bare,berry,bun,mixed,npm,pinned,pnpm,yarn}/{package.json,node_modules/a}
        put npm/{package-lock.json,.next/BUILD_ID} yarn/yarn.lock bun/bun.lock
        put mixed/{package-lock.json,pnpm-lock.yaml,node_modules/.modules.yaml}
        printf '\n__metadata:\n' >berry/yarn.lock; echo "lockfileVersion: '6.0'" >pnpm/pnpm-lock.yaml
        echo '{"packageManager": "pnpm@9.1.0+sha512.abc"}' >pinned/package.json"#;
    let expected = [
        "/bare: npm install --no-save",
        "/berry: npx --yes --package @yarnpkg/cli-dist@4 -- yarn install --immutable",
        "/bun: bun install --no-save",
        "/mixed: npx --yes --package pnpm@10 -- pnpm install --frozen-lockfile",
        "/npm: npm ci",
        "/pinned: npx --yes --package pnpm@9.1.0 -- pnpm install --frozen-lockfile",
        "/pnpm: npx --yes --package pnpm@8 -- pnpm install --frozen-lockfile",
        "/yarn: npx --yes --package yarn@1 -- yarn install --pure-lockfile",
        "/npm: npm run build --if-present",
        "exit 0",
    ];
    assert_eq!(calls_after_archive(script, "npm npx bun"), expected);
}

#[test]
fn a_monorepo_installs_once_from_its_root() {
    let script = r#"
        put {.,apps/{a,b,old},tools/x,other/{.,lib}}/{package.json,node_modules/a} package-lock.json
        put other/{pnpm-workspace.yaml,pnpm-lock.yaml}
        echo '{"workspaces": ["./apps/*", "!apps/old"]}' >package.json"#;
    let expected = [
        ": npm install --no-save",
        "/apps/old: npm install --no-save",
        "/other: pnpm install --frozen-lockfile",
        "/tools/x: npm install --no-save",
        "exit 0",
    ];
    assert_eq!(calls_after_archive(script, "npm pnpm"), expected);
}

#[test]
fn names_are_quoted_and_a_failure_stops_nothing() {
    let script =
        r#"put {'-a "$(exit)"',"it's; *"}/{package.json,node_modules/a} -a\ \"\$\(exit\)\"/broken"#;
    let expected =
        [r#"/-a "$(exit)": npm install --no-save"#, "/it's; *: npm install --no-save", "exit 1"];
    assert_eq!(calls_after_archive(script, "npm"), expected);
}

#[test]
fn a_virtual_environment_gets_the_packages_that_it_had() {
    let script = r#"
        site=.venv/lib/python3.12/site-packages
        put $site/{typing_extensions-4.12.2,mine-0.1,tool-2.0}.dist-info/METADATA
        echo 'version = 3.12.4' >.venv/pyvenv.cfg
        echo '{"url": "file:///workspace", "dir_info": {"editable": true}}' >$site/mine-0.1.dist-info/direct_url.json
        echo '{"url": "https://example.com/tool", "vcs_info": {"vcs": "git", "commit_id": "abc"},
               "subdirectory": "py"}' >$site/tool-2.0.dist-info/direct_url.json"#;
    let install = ": python -m pip install --no-deps --editable=file:///workspace \
                   tool @ git+https://example.com/tool@abc#subdirectory=py typing_extensions==4.12.2";
    let expected = [": python3.12 -m venv .venv", install, "exit 0"];
    assert_eq!(calls_after_archive(script, "python3 python3.12"), expected);
}

#[test]
fn one_package_that_is_gone_does_not_cost_the_others() {
    let script = r"put venv/lib/python3.13/site-packages/{gone-1,here-2}.dist-info/METADATA
                   printf 'uv = 0.9.0\nversion_info = 3.13.1\n' >venv/pyvenv.cfg";
    let expected = [
        ": uv venv --allow-existing --python 3.13 venv",
        ": uv pip install --python ./venv/bin/python --no-deps gone==1 here==2",
        ": uv pip install --python ./venv/bin/python --no-deps gone==1",
        ": uv pip install --python ./venv/bin/python --no-deps here==2",
        "exit 1",
    ];
    assert_eq!(calls_after_archive(script, "uv"), expected);
}

#[test]
fn a_conda_environment_gets_the_packages_that_it_had() {
    let script = r#"
        put .venv/{conda-meta/history,lib/python3.13/site-packages/numpy-2.0.dist-info/METADATA}
        echo conda >.venv/lib/python3.13/site-packages/numpy-2.0.dist-info/INSTALLER
        echo '{"url": "https://example.com/numpy-2.0.conda"}' >.venv/conda-meta/numpy-2.0.json"#;
    let create =
        ": mamba create --yes --prefix /workspace/.venv https://example.com/numpy-2.0.conda";
    assert_eq!(calls_after_archive(script, "mamba"), [create, "exit 0"]);
}

#[test]
fn a_zip_of_code_is_installed_from_its_files() {
    let code = Volume::with(
        r#"put api/requirements.txt jobs/{pyproject.toml,uv.lock} docs/package.json web/package-lock.json
           put whole/node_modules/a/index.js
           echo '{"dependencies": {"a": "1"}}' | tee {web,whole,whole/node_modules/a}/package.json"#,
    );
    let expected = [
        "/web: npm ci",
        "/api: python3 -m venv .venv",
        "/api: python -m pip install -r requirements.txt",
        "/jobs: uv sync --frozen --all-packages",
        "exit 0",
    ];
    assert_eq!(calls(&Zip::of_folder(&code.path("workspace"), "."), "npm python3 uv"), expected);
}

#[test]
fn an_environment_from_windows_gets_its_packages() {
    let script = "put {a/.venv,b/venv}/{pyvenv.cfg,Lib/site-packages/flask-3.0.dist-info/METADATA}
                  put a/requirements.txt";
    let expected = [
        "/a: python3 -m venv .venv",
        "/a: python -m pip install -r requirements.txt",
        "/b: python3 -m venv venv",
        "/b: python -m pip install --no-deps flask==3.0",
        "exit 0",
    ];
    assert_eq!(calls_after_archive(script, "python3"), expected);
}

#[test]
fn the_dev_server_runs_in_the_environment_that_is_made() {
    for (script, python, install) in [
        ("put manage.py; echo [tool.ruff] >pyproject.toml", "python3", None),
        ("put manage.py; echo [tool.poetry] >pyproject.toml", ".venv/bin/python", Some("./")),
        ("put backend/manage.py requirements.txt", "cd backend && ../.venv/bin/python", Some("./")),
        (
            "put backend/{manage.py,requirements.txt}",
            "cd backend && .venv/bin/python",
            Some("./backend"),
        ),
    ] {
        let code = Volume::with(script);
        let command = dev_server(code.handle().as_fd()).unwrap().command;
        assert_eq!(command, format!("{python} manage.py runserver 8000"));
        let steps = infer_install(code.handle().as_fd()).unwrap_or_default();
        let folder = steps.lines().find_map(|line| {
            Some(line.strip_prefix("step ")?.split_once(" 'python3 -m venv .venv")?.0)
        });
        assert_eq!(folder, install, "{steps}");
    }
}
