//! Progress on standard error, shown only on a terminal.

use std::io::Read;
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};

use crate::source;

/// How much of the inputs has been read.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(inputs: &[PathBuf]) -> Self {
        let size = |path: &PathBuf| {
            let file = path.metadata().ok().filter(|_| !source::is_stdin(path))?;
            file.is_file().then_some(file.len())
        };
        let (bar, template) = match inputs.iter().map(size).sum() {
            Some(total) => {
                (ProgressBar::new(total), "{wide_bar} {bytes} of {total_bytes}, {eta} left")
            }
            None => (ProgressBar::new_spinner(), "{spinner} reading, {elapsed}"),
        };
        if let Ok(style) = ProgressStyle::with_template(template) {
            bar.set_style(style);
        }
        Self(bar)
    }

    /// Runs `print` with the bar out of its way.
    pub fn aside(&self, print: impl FnOnce()) {
        self.0.suspend(print);
    }

    pub(super) fn of<R: Read>(&self, input: R) -> impl Read + use<R> {
        self.0.wrap_read(input)
    }

    pub(super) fn tick(&self) {
        self.0.tick();
    }

    pub(super) fn finish(&self) {
        self.0.finish_and_clear();
    }
}
