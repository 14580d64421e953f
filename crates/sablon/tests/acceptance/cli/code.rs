//! From a folder to a project, through versions, and out again.

use sablon_testbed::Sablon;

use super::User;
use crate::git::forge::{Forge, TOKEN};

#[tokio::test]
async fn a_folder_comes_in_and_its_code_goes_out() {
    let user = User::new().await;
    user.ok("mkdir -p site/{data,.cache,src/venv}; cd site; git init -q; echo page >index.html
         echo A=b >.env; touch .cache/a src/venv/real.py data/seed; echo 'echo ran' >tool
         chmod +x tool; ln -s /etc/passwd link; chown -R 501:20 .")
        .await;
    let made = user.types("cd site; sablon new site --from . --env KEY=é --label a=b").await;
    assert!(made.stderr.contains("sablon preview site"), "{made:?}");
    let inside =
        "ls -A | xargs; ls data src/venv; ./tool; readlink link; stat -c %U tool; echo $KEY";
    assert_eq!(
        user.ok(&format!("sablon exec site -- sh -c '{inside}'")).await,
        ".env .git data index.html link src tool\ndata:\nseed\n\nsrc/venv:\nreal.py\n\
         ran\n/etc/passwd\nuser\né\n"
    );

    let left_out = user.ok("sablon download site --left-out").await;
    assert!(left_out.contains(".env   may hold secrets"), "{left_out}");
    user.ok("sablon download site; sablon download site --everything").await;
    user.fails("sablon download site", "site-code.zip exists").await;
    assert_eq!(user.ok("unzip -p site-code.zip index.html").await, "page\n");
    user.ok("sablon new again --from site.zip; sablon duplicate again third").await;
    assert_eq!(user.ok("sablon exec third -- cat .env").await, "A=b\n");

    user.fails("sablon new other --from nowhere", "Cannot read nowhere").await;
    user.fails("sablon new other --from site/tool", "not a zip").await;
    user.fails("sablon new site --from site", "already a project").await;
}

#[tokio::test]
async fn versions_are_saved_compared_and_restored() {
    let user = User::with_shop().await;
    user.ok("sablon exec shop -- sh -c 'echo one >page'").await;
    let first = user.json("sablon versions shop save 'The first' --json").await;
    let first = first["id"].as_str().unwrap();
    assert!(user.ok("sablon versions shop save").await.starts_with("Nothing has changed"));
    user.ok(
        r#"sablon exec shop -- sh -c 'printf "\ttwo\033[2J\n" >page'; sablon versions shop save"#,
    )
    .await;
    assert_eq!(
        user.ok("sablon versions shop diff").await,
        "--- a/page\n+++ b/page\n@@ -1 +1 @@\n-one\n+\ttwo\\u{1b}[2J\n"
    );
    user.ok(&format!("sablon versions shop restore {first}")).await;
    assert_eq!(user.ok("sablon exec shop -- cat page").await, "one\n");
    let list = user.ok("sablon versions shop | tail -1").await;
    assert!(list.starts_with(&format!("{first} *")) && list.ends_with("The first\n"), "{list}");
    user.fails("sablon versions shop restore 000000000000", "no version").await;
}

#[tokio::test]
async fn a_repository_is_imported_changed_and_pushed() {
    let forge = Forge::open().await;
    let user = User::of(Sablon::here(&[]).await);
    forge.colleague("public", "echo one >page");
    user.ok("sablon new shop --from http://forge.test/public.git").await;
    user.fails("sablon new blog --from git@forge.test:a.git", "the project's key").await;
    user.ok("sablon exec shop -- sh -c 'echo two >page'").await;
    let status = user.ok("sablon git shop").await;
    assert!(status.contains("modified  page") && status.contains("nowhere else"), "{status}");
    user.ok("sablon git shop branch -c mine; sablon git shop commit -m Two").await;
    user.fails("sablon git shop push", "needs a token").await;

    let with_its_own = format!("sablon git shop connect http://me:{TOKEN}@forge.test/shop.git");
    user.ok(&format!("SABLON_GIT_TOKEN=of-another-server {with_its_own}")).await;
    let connect = "sablon git shop connect http://forge.test/shop.git";
    user.ok(&format!("SABLON_GIT_TOKEN={TOKEN} {connect}")).await;
    assert_eq!(user.json("sablon git shop --json").await["unpushed"], 2);
    assert!(user.ok("sablon git shop push").await.contains("All of the code is on a remote"));
    assert_eq!(forge.messages("mine"), "Two,theirs\n");
}
