//! Progress on standard error, shown only on a terminal.

use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};

use crate::source;

/// A bar for how much of `inputs` has been read.
pub fn progress(inputs: &[PathBuf]) -> ProgressBar {
    let size = |path: &PathBuf| {
        let file = path.metadata().ok().filter(|_| !source::is_stdin(path))?;
        file.is_file().then_some(file.len())
    };
    let (bar, template) = match inputs.iter().map(size).sum() {
        Some(total) => (ProgressBar::new(total), "{wide_bar} {bytes} of {total_bytes}, {eta} left"),
        None => (ProgressBar::new_spinner(), "{spinner} reading, {elapsed}"),
    };
    if let Ok(style) = ProgressStyle::with_template(template) {
        bar.set_style(style);
    }
    bar
}
