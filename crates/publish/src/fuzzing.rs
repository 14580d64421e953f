//! Targets for `scripts/fuzz`.

use std::io::Write;

use sablon_protocol::api::Plan;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::{build::dockerfile::declares_argument, plan, review::docker_ignored, source::Source};

/// All that is read of an app's code before it is built. Each file is a form feed, its name on a
/// line, and its text.
pub fn plan(data: &[u8]) {
    let file = tempfile::NamedTempFile::new().expect("there is room");
    let mut zip = ZipWriter::new(file.as_file());
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, text) in
        String::from_utf8_lossy(data).split('\x0c').flat_map(|it| it.split_once('\n'))
    {
        if zip.start_file(name.trim_start_matches('/'), stored).is_ok() {
            zip.write_all(text.as_bytes()).expect("there is room");
        }
    }
    zip.finish().expect("there is room");

    let Ok(source) = Source::open(&file, None) else { return };
    let Ok(plan) = plan::work_out(&Plan::default(), &source, None, &std::env::temp_dir()) else {
        return;
    };
    plan::unrecognised(&plan, &source);
    declares_argument(&source.text(plan.dockerfile.as_deref().unwrap_or_default()), "KEY");
    docker_ignored(&plan, &source).matched_path_or_any_parents("data/shop.db", false);
}
