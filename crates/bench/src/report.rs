//! The table, in Markdown.

use std::{fmt, time::Duration};

use comfy_table::{CellAlignment, Table, presets::ASCII_MARKDOWN};

/// Milliseconds, in order.
#[derive(Default)]
pub(crate) struct Samples(Vec<f64>);

impl Samples {
    pub(crate) fn extend(&mut self, times: impl IntoIterator<Item = Duration>) {
        self.0.extend(times.into_iter().map(|time| time.as_secs_f64() * 1000.0));
        self.0.sort_by(f64::total_cmp);
    }

    pub(crate) fn figures(&self) -> String {
        format!("{:.1} ({:.1})", self.percentile(50), self.percentile(95))
    }

    /// By nearest rank.
    pub(crate) fn percentile(&self, percent: usize) -> f64 {
        self.0[(self.0.len() * percent).div_ceil(100) - 1]
    }
}

pub(crate) struct Report(Table);

impl Report {
    /// Sablon comes first, here and in each row.
    pub(crate) fn new(products: &[String]) -> Self {
        let mut header = vec!["Median (p95), in ms".to_owned()];
        header.extend_from_slice(products);
        header.extend(["Faster by", "Target", "Samples"].map(String::from));
        let mut table = Table::new();
        table.load_preset(ASCII_MARKDOWN).set_header(header);
        table.column_iter_mut().skip(1).for_each(|it| it.set_cell_alignment(CellAlignment::Right));
        Self(table)
    }

    pub(crate) fn add(&mut self, name: &str, target: Option<u32>, samples: &[Samples]) {
        let best_peer = samples[1..].iter().map(|it| it.percentile(50)).fold(f64::MAX, f64::min);
        let ratio = best_peer / samples[0].percentile(50);
        let target = match target {
            Some(target) if ratio < target.into() => format!("missed {target}×"),
            Some(target) => format!("{target}×"),
            None => String::new(),
        };
        let mut cells = vec![name.to_owned()];
        cells.extend(samples.iter().map(Samples::figures));
        cells.extend([format!("{ratio:.1}×"), target, samples[0].0.len().to_string()]);
        self.0.add_row(cells);
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_judged_against_the_better_peer() {
        let samples = [1, 30, 8].map(|scale| {
            let mut samples = Samples::default();
            samples.extend((1..=20).rev().map(|step| Duration::from_millis(step * scale)));
            samples
        });
        let mut report = Report::new(&["A", "B", "C"].map(String::from));
        report.add("Start", Some(10), &samples);

        let report = report.to_string();
        let cells: Vec<_> = report.lines().last().unwrap().split('|').map(str::trim).collect();
        let expected = ["10.0 (19.0)", "300.0 (570.0)", "80.0 (152.0)", "8.0×", "missed 10×", "20"];
        assert_eq!(cells[2..8], expected);
    }
}
