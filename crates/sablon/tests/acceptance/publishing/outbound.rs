//! A project's outbound rules bind its builds and its apps.

use std::{
    io::{Read, Write},
    thread,
};

use sablon_protocol::api::Outbound;
use sablon_testbed::Sablon;
use serde_json::json;

use super::App;
use crate::network::{
    outbound::{only, set},
    world::{PUBLIC, World},
};

#[tokio::test]
async fn a_build_and_a_running_app_follow_the_projects_rules() {
    let world = World::enter();
    let site = world.public_listener(80);
    thread::spawn(move || {
        for mut visitor in site.incoming().flatten() {
            _ = visitor.read(&mut [0; 4096]);
            _ = visitor.write_all(b"HTTP/1.1 200 OK\r\nconnection: close\r\n\r\nreached");
        }
    });
    let sablon = Sablon::here(&[]).await;
    let app = App::with_server(&sablon, "shop").await;
    let reaches = async |host: &str| app.get(&format!("/fetch?http://{host}")).await == "reached";

    set(&app.project, only(&[])).await;
    let log = app.publish(json!({ "build": format!("curl -s {PUBLIC}; echo status $?") })).await;
    assert!(log.contains("status 7") && log.contains("outbound rules"), "{log}");
    assert!(!reaches(PUBLIC).await);

    set(&app.project, only(&["shop.test"])).await;
    assert!(reaches("shop.test").await && !reaches("other.test").await);
    sablon.crash("machine").await;
    assert!(reaches("shop.test").await && !reaches("other.test").await);
    set(&app.project, Some(Outbound::default())).await;
    assert!(reaches("other.test").await);
}
