//! What a version changed.

use sablon_protocol::api::{CodeKind, FileStatus};
use sablon_testbed::Sablon;

use super::save_after;

#[tokio::test]
async fn a_diff_counts_lines_and_its_patches_apply() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let first =
        r"seq 30 >text; echo a >gone; echo b >tool; printf 'a\r\nb\rc' >dos; printf '\0' >image";
    let first = save_after(&shop, first).await;
    let second = r"sed -i '2d;25s/$/é/' text; rm gone; chmod +x tool; printf 'a\r\nb\rd' >dos
        printf '\0\1' >image; echo c >new";
    let second = save_after(&shop, second).await;

    let diff = shop.api.diff(None, &second.id).await.unwrap();
    let rows = diff.files.iter().map(|it| (&*it.path, it.status, it.added_lines, it.removed_lines));
    let expected = [
        ("dos", FileStatus::Modified, 1, 1),
        ("gone", FileStatus::Removed, 0, 1),
        ("image", FileStatus::Modified, 0, 0),
        ("new", FileStatus::Added, 1, 0),
        ("text", FileStatus::Modified, 1, 2),
        ("tool", FileStatus::Modified, 0, 0),
    ];
    assert_eq!((Vec::from_iter(rows), second.changed), (expected.into(), 6));
    assert!(diff.files[2].binary);
    assert_eq!(diff.files[5].kinds, Some([CodeKind::File, CodeKind::Executable]));

    let backwards = shop.api.diff(Some(&second.id), &first.id).await.unwrap();
    for file in [&backwards.files[0], &backwards.files[4]] {
        let patch = format!("--- a/{0}\n+++ b/{0}\n{1}", file.path, file.patch);
        shop.api.write_file("patch", patch).await.unwrap();
        shop.run("git apply patch").await;
    }
    shop.run(r"seq 30 | cmp - text && printf 'a\r\nb\rc' | cmp - dos").await;
}

#[tokio::test]
async fn a_diff_of_any_size_is_bounded_and_says_so() {
    let sablon = Sablon::start().await;
    let shop = sablon.project("shop").await;
    let many = "seq 50000 >0-long; seq 900000 >0-vast; for i in $(seq 1100); do seq 300 >f$i; done";
    let version = save_after(&shop, many).await;
    let diff = shop.api.diff(None, &version.id).await.unwrap();
    assert_eq!((diff.files.len(), diff.unlisted), (1000, 102));
    let [long, vast, whole, .., last] = &diff.files[..] else { unreachable!() };
    assert!(long.truncated && long.added_lines == 50_000 && long.patch.ends_with('\n'));
    assert!(vast.truncated && !whole.truncated && last.truncated);
    assert!(diff.files.iter().map(|file| file.patch.len()).sum::<usize>() <= 1 << 20);
}
