//! A bad image gets an error that names its fault, and changes nothing.

use sablon_protocol::{
    Code,
    api::{NewProject, ProjectFilter},
};
use sablon_testbed::Sablon;

use super::{
    oci::{Image, Layout, OUR_ARCHITECTURE, digest, tar_of},
    registry::{ADDRESS, Registry},
};

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(answer: sablon_client::Result<T>, code: Code, cause: &str) {
    let error = answer.unwrap_err();
    assert!(error.code() == Some(code) && error.to_string().contains(cause), "{cause}: {error:?}");
}

#[tokio::test]
async fn a_bad_layout_changes_nothing() {
    let sablon = Sablon::start().await;
    let before = sablon.client.image().await.unwrap();
    let image = || Image::busybox("never whole");
    let (top, config) = (digest(&image().layers[2].1), format!("sha256:{}", image().id()));
    let edited = |edit: &dyn Fn(&mut Layout)| {
        let mut layout = Layout::of([&image()]);
        edit(&mut layout);
        layout
    };

    // Its manifest is true to its blobs, but its configuration, and so its id, is another's.
    let mut impostor = image();
    impostor.layers[2].1 = tar_of([("etc/planted", &b""[..])]);
    let mut short = image();
    short.layers.pop();
    let not_a_tar = image().topped_with(b"not a tar ".repeat(100_000));
    let mut foreign = Layout::of([&image().for_architecture("s390x")]);
    foreign.manifests[0]["platform"].take();

    for (layout, cause) in [
        (Layout::of([&impostor]), "does not match"),
        (edited(&|it| *it.blobs.get_mut(&top).unwrap().last_mut().unwrap() = 1), "does not match"),
        (edited(&|it| it.blobs.get_mut(&config).unwrap().push(b' ')), "does not match"),
        (edited(&|it| drop(it.blobs.remove(&top))), "lacks blobs/sha256/"),
        (edited(&|it| it.manifests[0]["digest"] = "sha256:../index.json".into()), "not a SHA-256"),
        (Layout::of([&short]), "different layers"),
        (Layout::of([&not_a_tar]), "Layer 3"),
        (Layout::of([&image().for_architecture("s390x")]), OUR_ARCHITECTURE),
        (foreign, "it is for linux/s390x"),
    ] {
        let answer = sablon.client.upload_image(layout.tar()).await;
        assert_refused(answer, Code::ImageUnavailable, cause);
    }
    for not_a_layout in [Vec::new(), b"text".repeat(1000), tar_of([("readme", &b""[..])])] {
        let answer = sablon.client.upload_image(not_a_layout).await;
        assert_refused(answer, Code::InvalidRequest, "OCI layout");
    }

    assert_eq!(sablon.client.image().await.unwrap(), before);
    assert!(!image().cached_at().exists() && !not_a_tar.cached_at().exists());
    sablon.project("shop").await.run("test -e /etc/debian_version").await;
}

#[tokio::test]
async fn a_bad_reference_changes_nothing_and_makes_no_project() {
    let sablon = Sablon::start().await;
    let _registry = Registry::start().await;
    let before = sablon.client.image().await.unwrap();

    for (reference, code, cause) in [
        ("Not A Reference".into(), Code::InvalidRequest, "not an image reference"),
        (format!("{ADDRESS}/absent:1"), Code::ImageUnavailable, "manifest unknown"),
        ("127.0.0.1:5001/app".into(), Code::ImageUnavailable, "Connection refused"),
    ] {
        assert_refused(sablon.client.set_image(&reference).await, code, cause);
        let new = NewProject { name: "own".into(), image: Some(reference), ..Default::default() };
        assert_refused(sablon.client.create_project(&new).await, code, cause);
    }

    assert_eq!(sablon.client.image().await.unwrap(), before);
    assert_eq!(sablon.client.projects(&ProjectFilter::default()).await.unwrap(), []);
}
