//! The default image's tools work for `user`, with no set-up and no network.

use sablon_testbed::Sablon;

#[tokio::test]
async fn node_builds_a_native_module_and_installs_it_globally() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    for (path, text) in [
        ("package.json", r#"{"name": "greet", "version": "1.0.0", "bin": "greet.js"}"#),
        ("binding.gyp", r#"{"targets": [{"target_name": "addon", "sources": ["addon.cc"]}]}"#),
        (
            "addon.cc",
            "#include <node_api.h>\n#include <uv.h>\nNAPI_MODULE_INIT() { return exports; }",
        ),
        ("greet.js", "#!/usr/bin/env node\nrequire('./build/Release/addon'); console.log('hi')"),
    ] {
        shop.api.write_file(path, text).await.unwrap();
    }
    shop.run("npm install --global --offline --no-audit .").await;
    assert_eq!(shop.run("cd / && greet").await, "hi\n");
}

#[tokio::test]
async fn pip_installs_a_program_onto_the_path() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    shop.run(
        r"mkdir greet-1.dist-info && cd greet-1.dist-info
        printf 'Metadata-Version: 2.1\nName: greet\nVersion: 1\n' > METADATA
        printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\n' > WHEEL
        printf '[console_scripts]\ngreet = greet:main\n' > entry_points.txt
        touch RECORD && cd .. && echo 'def main(): print(42)' > greet.py
        zip --quiet -r greet-1-py3-none-any.whl . && pip install greet-1-py3-none-any.whl",
    )
    .await;
    assert_eq!(shop.run("cd / && greet").await, "42\n");
}

#[tokio::test]
async fn apt_knows_its_packages_and_starts_no_daemon() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;

    let plan = shop.exec("sudo /usr/bin/apt-get install --simulate redis-server").await;
    assert!(plan.stdout.contains("Inst redis-server") && plan.stderr.is_empty(), "{plan:?}");
    assert_eq!(shop.exec("/usr/sbin/policy-rc.d redis-server start").await.exit.exit_code, 101);
    assert_eq!(shop.run("whoami; sudo whoami; locale charmap").await, "user\nroot\nUTF-8\n");
}
