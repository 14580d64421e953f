//! Folders are left out on evidence only.

use sablon_workspace::Damage;

use crate::volume::Volume;

/// What is left out, after checking that it is gone and that all else comes back.
fn left_out(volume: &Volume, keep: &[&str]) -> Vec<String> {
    let (zip, contents) = volume.try_pack(keep).unwrap();
    let mut expected = volume.snapshot();
    for folder in &contents.left_out {
        let inside = format!("{folder}/");
        expected.retain(|path, _| path != folder && !path.starts_with(inside.as_bytes()));
    }
    assert_eq!(zip.unpack(Damage::Refuse).unwrap().0.snapshot(), expected);
    contents.left_out.iter().map(|path| path.replacen("workspace/", "", 1)).collect()
}

#[test]
fn what_an_install_makes_again_is_left_out_at_any_depth() {
    let volume = Volume::with(
        "put package.json node_modules/a/{package.json,node_modules/b/index.js} .next/cache/x
         put apps/web/{package.json,index.js,node_modules/a/index.js,node_modules.txt} apps/README
         put .venv/pyvenv.cfg api/venv/pyvenv.cfg api/deep/__pycache__/a.pyc .cache/pip/x
         mkdir -p science/venv/conda-meta",
    );
    let expected = [
        ".cache",
        ".next",
        ".venv",
        "api/deep/__pycache__",
        "api/venv",
        "apps/web/node_modules",
        "node_modules",
        "science/venv",
    ];
    assert_eq!(left_out(&volume, &[]), expected);
}

#[test]
fn a_name_alone_is_not_proof() {
    let volume = Volume::with(
        "put src/venv/__init__.py .venv/notes .cache __pycache__ .next/page src/venv/__pycache__/a
         put vendor/node_modules/a/{package.json,node_modules/b/index.js,.cache/x}
         put linked/package.json; ln -s ../vendor/node_modules linked/node_modules
         put ../data/{package.json,node_modules/a,.cache/x,venv/pyvenv.cfg} ../versions/.cache/x",
    );
    assert_eq!(left_out(&volume, &[]), ["src/venv/__pycache__"]);
}

#[test]
fn ignored_files_stay() {
    let volume = Volume::with(
        "git init -q; put .env app.sqlite uploads/a.png package.json node_modules/a; echo '*' >.gitignore
         git add -f package.json; git commit -qm first; git branch __pycache__/cleanup",
    );
    assert_eq!(left_out(&volume, &[]), ["node_modules"]);
}

#[test]
fn a_folder_with_tracked_files_stays_whole_in_every_form_of_index() {
    for (options, afterwards) in [
        ("", ""),
        ("--object-format=sha256", ""),
        ("", "git update-index --index-version 4"),
        ("", "put TREE/.cache/x; git add TREE; git -c index.threads=2 commit -qm first"),
        ("", "git update-index --split-index; git add package.json"),
        ("", "git -c index.skipHash=true add package.json"),
    ] {
        let volume = Volume::with(&format!(
            "git init -q {options}
             put package.json node_modules/{{patched/index.js,a/package.json,a/node_modules/b}}
             put web/{{package.json,node_modules/a,node_modules-notes}} .cache/.gitkeep
             git add node_modules/patched web/node_modules-notes .cache; {afterwards}"
        ));
        assert_eq!(left_out(&volume, &[]), ["web/node_modules"], "{options}{afterwards}");
    }
}

#[test]
fn nested_repositories_and_submodules_count() {
    let volume = Volume::with(
        "git init -q; put .cache/x {nested,outer}/{.cache/x,__pycache__/x}; git add outer/.cache
         git -C outer init -q
         git -C nested init -q; git -C nested add .cache; git -C nested commit -qm first
         git -c protocol.file.allow=always submodule -q add ./nested module; put module/__pycache__/x
         put .venv/{pyvenv.cfg,src/tool/main.py}; git -C .venv/src/tool init -q",
    );
    let expected = [".cache", "module/__pycache__", "nested/__pycache__", "outer/__pycache__"];
    assert_eq!(left_out(&volume, &[]), expected);
}

#[test]
fn an_index_that_cannot_be_read_keeps_everything() {
    for harm in [
        "truncate -s 40 .git/index",
        "sed -i s/README/LISEZ_/ .git/index",
        "rm .git/index; mkfifo .git/index",
        "mv .git ../data/git; ln -s ../data/git .git",
        "rm -r .git; echo 'gitdir: /home/user/git' >.git",
    ] {
        let volume = Volume::with("git init -q; put README .cache/x; git add README");
        assert_eq!(left_out(&volume, &[]), [".cache"]);
        volume.run(harm);
        assert_eq!(left_out(&volume, &[]), [""; 0], "{harm}");
    }
}

#[test]
fn an_index_with_an_endless_cache_of_folders_is_read() {
    let volume = Volume::with("put .git/HEAD .cache/x");
    let cache = b"a\0-1 1\n".repeat(1_000_000);
    let len = (cache.len() as u32).to_be_bytes();
    let index = [&b"DIRC\0\0\0\x02\0\0\0\0TREE"[..], &len, &cache, &[0; 20]].concat();
    std::fs::write(volume.path("workspace/.git/index"), index).unwrap();
    assert_eq!(left_out(&volume, &[]), [".cache"]);
}

#[test]
fn listed_paths_stay() {
    let volume = Volume::with("put {a,ab,b,c,d}/.cache/models/x");
    let keep = ["./a/", "b/.cache", "c/.cache/models/x", "d/.cac", ""];
    assert_eq!(left_out(&volume, &keep), ["ab/.cache", "d/.cache"]);
}

#[test]
fn a_folder_that_no_script_could_make_again_stays() {
    let volume = Volume::with(
        r"put $'\xff'/{package.json,node_modules/a}
          put .venv/{pyvenv.cfg,lib/python3.13/site-packages/a-1.dist-info/direct_url.json}",
    );
    assert_eq!(left_out(&volume, &[]), [""; 0]);
}

#[test]
fn a_member_stays_with_the_root_of_its_monorepo() {
    let volume = Volume::with(
        r#"put node_modules/a web/{package.json,node_modules/b}
           echo '{"workspaces": ["web"]}' >package.json"#,
    );
    assert_eq!(left_out(&volume, &["node_modules"]), [""; 0]);
}
