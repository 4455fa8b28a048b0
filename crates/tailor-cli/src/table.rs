//! Aligned columns for a terminal.

use crate::output::{HEADING, Output};

/// Writes `rows` under `headings`. The first `text_columns` are set to the left, numbers to the right.
pub fn write<const N: usize>(
    out: &mut Output,
    headings: [&str; N],
    text_columns: usize,
    rows: impl IntoIterator<Item = [String; N]>,
) {
    let rows: Vec<_> = [headings.map(str::to_owned)].into_iter().chain(rows).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    for (index, row) in rows.iter().enumerate() {
        let cells = row.iter().zip(widths).enumerate().map(|(column, (cell, width))| {
            if column < text_columns {
                format!("{cell:<width$}")
            } else {
                format!("{cell:>width$}")
            }
        });
        let line = cells.collect::<Vec<_>>().join("  ");
        writeln!(out, "{}", if index == 0 { out.paint(HEADING, line) } else { line });
    }
}
