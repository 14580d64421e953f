//! The first start on a host makes the account that the server runs as.

use futures::future::join_all;
use sablon_testbed::{Sablon, enter_new_network};

use crate::network::world::{enter_own_mounts, sh};

#[tokio::test]
async fn instances_that_first_start_together_agree_on_the_account() {
    enter_new_network();
    enter_own_mounts();
    let etc = tempfile::tempdir().unwrap();
    sh(&format!(
        "cd {}; mkdir upper work; mount -t overlay -o lowerdir=/etc,upperdir=upper,workdir=work etc /etc
         sed -i /^sablon:/d /etc/passwd /etc/shadow /etc/group /etc/gshadow",
        etc.path().display()
    ));

    let start = async |port| Sablon::here(&[("SABLON_LISTEN", &format!("127.0.0.1:{port}"))]).await;
    for sablon in join_all((7420..7424).map(start)).await {
        sablon.project("shop").await;
    }
}
