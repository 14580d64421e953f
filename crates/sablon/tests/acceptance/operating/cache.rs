//! Images leave a shared cache once no instance needs them.

use sablon_protocol::{
    Id,
    api::{NewProject, NewTemplate},
};
use sablon_testbed::{Sablon, eventually};

use super::{Site, named};
use crate::images::{
    oci::{Image, Layout},
    registry::Registry,
};

async fn upload(sablon: &Sablon) -> String {
    let layout = Layout::of([&Image::busybox(Id::random().as_str())]).tar();
    sablon.client.upload_image(layout).await.unwrap().id.to_string()
}

#[tokio::test]
async fn an_image_stays_while_anything_of_any_instance_needs_it() {
    let (site, brief) = (Site::new(), ("SABLON_KEEP_UNUSED_IMAGES", "2s"));
    let sablon = site.serve(&[brief]).await;
    let cache = site.text("cache");
    let elsewhere = ("SABLON_LISTEN", "127.0.0.1:7421");
    let other = Sablon::here(&[("SABLON_CACHE_DIR", &cache), elsewhere, brief]).await;
    let of_a_stopped_instance = upload(&other).await;
    other.terminate().await;

    let (registry, image) = (Registry::start().await, Image::busybox(Id::random().as_str()));
    let reference = registry.push("base", &Layout::of([&image])).await;
    let template = NewTemplate { name: Some("box".into()), image: Some(reference), project: None };
    sablon.client.add_template(&template).await.unwrap();
    drop(registry);
    let (of_a_template, of_a_container) = (image.id(), upload(&sablon).await);
    let paused = sablon.project("paused").await;
    paused.run("true").await;
    paused.api.pause().await.unwrap();
    let unused = upload(&sablon).await;
    sablon.client.reset_image().await.unwrap();
    sablon.serve_again().await;

    eventually("the unused image has gone", async || !site.has_image(&unused)).await;
    assert!(site.has_image(&of_a_stopped_instance));
    paused.run("cat /etc/edition").await;
    let from = sablon.project_with(NewProject { template: template.name, ..named("from") }).await;
    sablon.client.remove_template("box").await.unwrap();

    paused.api.stop().await.unwrap();
    eventually("the container's image has gone", async || !site.has_image(&of_a_container)).await;
    from.run("cat /etc/edition").await;
    from.api.remove("from").await.unwrap();
    eventually("the template's image has gone", async || !site.has_image(&of_a_template)).await;
    let starter = NewProject { starter: "static".parse().ok(), ..named("plain") };
    sablon.project_with(starter).await.run("test -e index.html").await;

    other.serve_again().await;
    other.project("theirs").await.run("cat /etc/edition").await;
    other.client.project("theirs").stop().await.unwrap();
    other.client.reset_image().await.unwrap();
    eventually("the last has gone", async || !site.has_image(&of_a_stopped_instance)).await;
}
