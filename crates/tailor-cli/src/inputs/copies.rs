//! Inputs that can be read twice.

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::source;
use crate::status::Result;

/// Private copies of the inputs that give their content only once, such as standard input.
#[derive(Default)]
pub struct Copies(HashMap<PathBuf, NamedTempFile>);

impl Copies {
    pub fn of(inputs: &[PathBuf]) -> Result<Self> {
        let is_stream =
            |path: &&PathBuf| source::is_stdin(path) || !(path.is_file() || path.is_dir());
        let copy = |path: &PathBuf| {
            let mut stream = source::open(path)?;
            let copied = NamedTempFile::new()
                .and_then(|mut copy| io::copy(&mut stream, &mut copy).map(|_| copy));
            Ok((path.clone(), copied.map_err(|error| source::unreadable(path, &error))?))
        };
        inputs.iter().filter(is_stream).map(copy).collect::<Result<_>>().map(Self)
    }

    /// Opens `path`, or its copy.
    pub fn open(&self, path: &Path) -> Result<Box<dyn Read>> {
        source::open(self.0.get(path).map_or(path, NamedTempFile::path))
    }
}
