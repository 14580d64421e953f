//! An operator changes the platform's image, and a project brings its own.

use sablon_protocol::{
    Id,
    api::{NewProject, NewTemplate},
};
use sablon_testbed::{Project, Sablon};

use super::{
    oci::{Image, Layout},
    registry::Registry,
};

async fn edition(project: &Project) -> String {
    project.run("cat /etc/edition 2>/dev/null || printf default").await
}

#[tokio::test]
async fn a_running_sandbox_keeps_its_image_until_it_is_restarted() {
    let sablon = Sablon::start().await;
    let default = sablon.client.image().await.unwrap();
    let shop = sablon.project("shop").await;
    shop.run("echo code > code; echo rows > /data/rows").await;
    let sleeper = shop.run("sleep 600 >/dev/null 2>&1 & echo $!").await;

    let image = Image::busybox("uploaded");
    let changed = sablon.client.upload_image(Layout::of([&image]).tar()).await.unwrap();
    assert_eq!((changed.id.as_str(), &*changed.source), (&*image.id(), "layout"));

    assert_eq!(shop.run(&format!("cat /proc/{}/comm", sleeper.trim())).await, "sleep\n");
    assert_eq!(edition(&shop).await, "default");
    assert_eq!(edition(&sablon.project("newer").await).await, "uploaded");

    shop.api.restart().await.unwrap();
    assert_eq!(edition(&shop).await, "uploaded");
    assert_eq!(shop.run("echo more >> code; cat code /data/rows").await, "code\nmore\nrows\n");
    assert_eq!(shop.run("echo $EDITION; id -u; pwd").await, "uploaded\n1000\n/workspace\n");
    shop.run("test ! -e /etc/hidden -a ! -e /etc/.wh.hidden -a ! -e /bin/bash").await;

    sablon.serve_again().await;
    assert_eq!(sablon.client.image().await.unwrap(), changed);
    assert_eq!(sablon.client.reset_image().await.unwrap(), default);
    shop.api.restart().await.unwrap();
    assert_eq!(edition(&shop).await, "default");
    assert_eq!(shop.run("cat code").await, "code\nmore\n");
}

#[tokio::test]
async fn a_reference_gives_this_architectures_variant_of_what_it_names_now() {
    let sablon = Sablon::start().await;
    let registry = Registry::start().await;
    let shop = sablon.project("shop").await;

    for name in ["first", "second"] {
        let foreign = Image::busybox("foreign").for_architecture("s390x");
        let reference = registry.push("base", &Layout::of([&foreign, &Image::busybox(name)])).await;
        let set = sablon.cli(&["image", "set", &reference]).output().await.unwrap();
        assert!(set.status.success(), "{set:?}");
        assert_eq!(sablon.client.image().await.unwrap().source, reference);

        shop.api.restart().await.unwrap();
        assert_eq!(edition(&shop).await, name);
    }
}

#[tokio::test]
async fn a_project_keeps_its_own_image_whatever_the_platforms_is() {
    let sablon = Sablon::start().await;
    let registry = Registry::start().await;
    // One that no cache holds yet, so that its layers are really pulled.
    let unseen = Id::random().to_string();
    let image = Image::busybox(&unseen);
    let reference = registry.push("own", &Layout::of([&image])).await;

    let new =
        NewProject { name: "own".into(), image: Some(reference.clone()), ..NewProject::default() };
    let own = sablon.project_with(new).await;
    assert_eq!(edition(&own).await, unseen);
    assert_eq!(edition(&sablon.project("plain").await).await, "default");

    let image_alone =
        NewTemplate { name: Some("box".into()), image: Some(reference), project: None };
    sablon.client.add_template(&image_alone).await.unwrap();
    let new = NewProject { name: "from".into(), template: image_alone.name, ..Default::default() };
    assert_eq!(edition(&sablon.project_with(new).await).await, unseen);

    drop(registry);
    sablon.client.upload_image(Layout::of([&Image::busybox("uploaded")]).tar()).await.unwrap();
    own.api.restart().await.unwrap();
    assert_eq!(edition(&own).await, unseen);

    drop(sablon);
    std::fs::remove_dir_all(image.cached_at()).unwrap();
}
