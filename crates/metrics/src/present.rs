//! What there is at the moment of a scrape.

use prometheus_client::{
    metrics::{family::Family, gauge::Gauge},
    registry::Registry,
};

use crate::Labels;

#[derive(Default)]
pub struct Present {
    /// In each pool.
    pub places: u64,
    pub places_taken: Vec<(&'static str, u64)>,
    pub sandboxes: Vec<(String, u64)>,
    pub projects: u64,
    pub apps: u64,
    pub archives: u64,
    pub archive_bytes: u64,
    pub disk_bytes: u64,
    pub disk_free_bytes: u64,
    pub is_disk_full: bool,
    /// By process.
    pub resident_bytes: Vec<(&'static str, u64)>,
}

impl Present {
    pub(crate) fn register(&self, all: &mut Registry) {
        for (name, help, value) in [
            ("projects", "Projects of every kind", self.projects),
            ("apps", "Apps, whether or not they are live", self.apps),
            ("archives", "Sandboxes whose files are in an archive", self.archives),
            ("archives_size_bytes", "The size of those archives", self.archive_bytes),
            ("disk_size_bytes", "The disk that holds the data folder", self.disk_bytes),
            ("disk_free_bytes", "What is free of it", self.disk_free_bytes),
            ("disk_full", "1 while it is too full for a start", self.is_disk_full.into()),
        ] {
            let gauge = Gauge::<i64>::default();
            gauge.set(value.cast_signed());
            all.register(name, help, gauge);
        }
        let places = Vec::from_iter(self.places_taken.iter().map(|(pool, _)| (*pool, self.places)));
        all.register("places", "Places for running sandboxes", by("pool", &places));
        all.register("places_taken", "Those that are taken", by("pool", &self.places_taken));
        all.register("sandboxes", "Sandboxes of every purpose", by("state", &self.sandboxes));
        let memory = by("process", &self.resident_bytes);
        all.register("process_resident_memory_bytes", "Sablon's own memory", memory);
        let version = by("version", &[(env!("CARGO_PKG_VERSION"), 1)]);
        all.register("build_info", "The version that is serving", version);
    }
}

fn by(label: &'static str, values: &[(impl ToString, u64)]) -> Family<Labels<1>, Gauge> {
    let family = Family::<Labels<1>, Gauge>::default();
    for (name, value) in values {
        family.get_or_create(&[(label, name.to_string())]).set(value.cast_signed());
    }
    family
}
