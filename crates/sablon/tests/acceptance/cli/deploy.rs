//! `sablon deploy`.

use sablon_testbed::Sablon;

use super::User;
use crate::git::forge::{Forge, TOKEN};

#[tokio::test]
async fn a_repository_is_deployed_with_one_command() {
    let forge = Forge::open().await;
    forge.colleague("shop", "echo '<h1>Tea</h1>' >index.html");
    let user = User::of(Sablon::here(&[]).await);

    let refused = user.types("sablon deploy http://forge.test/shop.git --name first").await;
    assert!(refused.code == 1 && refused.stdout.contains("needs a token"), "{refused:?}");
    let line = format!("SABLON_GIT_TOKEN={TOKEN} sablon deploy http://forge.test/shop.git#trunk");
    let printed = user.ok(&line).await;
    let (_, url) = printed.split_once("shop is live at ").unwrap();
    assert_eq!(user.ok(&format!("curl -sS {url}")).await, "<h1>Tea</h1>\n");
    assert_eq!(user.json("sablon deploy --follow shop --json").await["url"], url.trim());
    user.fails("sablon deploy --cancel shop", "no job that is running").await;
}
