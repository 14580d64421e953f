//! Aligned columns, in colour on a terminal. No cell can hold a control character.

use std::fmt::{self, Display};

use console::{Style, measure_text_width};
use jiff::Timestamp;

use super::output::harmless;

pub(super) struct Cell {
    text: String,
    style: Style,
}

impl Cell {
    pub(super) fn styled(text: impl Display, style: Style) -> Self {
        Self { text: harmless(&text.to_string()), style }
    }

    pub(super) fn new(text: impl Display) -> Self {
        Self::styled(text, Style::new())
    }

    pub(super) fn dim(text: impl Display) -> Self {
        Self::styled(text, Style::new().dim())
    }

    pub(super) fn or_dash(text: Option<impl Display>) -> Self {
        text.map_or_else(|| Self::dim("-"), Self::new)
    }

    /// How long ago, or from now, in the largest unit.
    pub(super) fn age(then: Timestamp) -> Self {
        let ago = Timestamp::now().duration_since(then).as_secs();
        let seconds = ago.abs();
        let (length, unit) = [(86_400, 'd'), (3_600, 'h'), (60, 'm')]
            .into_iter()
            .find(|(length, _)| seconds >= *length)
            .unwrap_or((1, 's'));
        let (before, after) = if ago < 0 { ("in ", "") } else { ("", " ago") };
        Self::dim(format_args!("{before}{}{unit}{after}", seconds / length))
    }
}

impl Display for Cell {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.style.apply_to(&self.text).fmt(formatter)
    }
}

pub(super) fn table<const N: usize>(rows: impl IntoIterator<Item = [Cell; N]>) -> String {
    let rows: Vec<_> = rows.into_iter().collect();
    let width = |cell: &Cell| measure_text_width(&cell.text);
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| width(&row[column])).max().unwrap_or_default()
    });
    let lines = rows.iter().map(|row| {
        let cells = row.iter().zip(widths);
        let line: String = cells
            .map(|(cell, full)| cell.to_string() + &" ".repeat(full - width(cell) + 2))
            .collect();
        line.trim_end().to_owned()
    });
    lines.collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_whatever_the_cells_hold() {
        let rows = [["日本", "wide"], ["a\x1b[2J\n", "controls"], ["é", "accent"]];
        let expected = "日本          wide\na\\u{1b}[2J\\n  controls\né             accent";
        assert_eq!(table(rows.map(|row| row.map(Cell::new))), expected);
    }
}
