//! Settings, as flags, variables and a file.

use std::fs;

use sablon_testbed::Sablon;

/// What `sablon serve` says as it refuses to start.
async fn complaint(sablon: &Sablon, arguments: &[&str]) -> String {
    let output = sablon.cli(&["serve"]).args(arguments).output().await.unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[tokio::test]
async fn a_bad_setting_is_named_and_a_secret_is_not_shown() {
    let sablon = Sablon::start().await;
    for (flag, value) in [
        ("--start-timeout", "soon"),
        ("--max-running", "0"),
        ("--domain", "http://a.test"),
        ("--egress-allow", "10.0.0.0/33"),
    ] {
        let said = complaint(&sablon, &[flag, value]).await;
        assert!(said.contains(flag) && said.contains(value), "{said}");
    }
    let said = complaint(&sablon, &["--secret-key", "hunter2"]).await;
    assert!(said.contains("64 hex digits") && !said.contains("hunter2"), "{said}");
    assert!(complaint(&sablon, &[]).await.contains("already serving"));
    sablon.client.health().await.unwrap();
}

#[tokio::test]
async fn a_file_saved_on_windows_is_read_and_a_variable_overrides_it() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("sablon.toml");
    fs::write(&file, "\u{feff}domain = 'file.test'\r\nadmin_token = 'from-the-file'\r\n").unwrap();
    let config = ("SABLON_CONFIG", file.to_str().unwrap());
    let sablon = Sablon::with(&[config, ("SABLON_DOMAIN", "variable.test")]).await;
    assert_eq!(sablon.token, "from-the-file");
    assert!(sablon.client.sign_in_link().await.unwrap().link.contains("variable.test"));

    let mistyped = folder.path().join("mistyped.toml");
    fs::write(&mistyped, "domian = 'file.test'").unwrap();
    let said = complaint(&sablon, &["--config", mistyped.to_str().unwrap()]).await;
    assert!(said.contains("`domian` is not a setting"), "{said}");
}
