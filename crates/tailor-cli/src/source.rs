//! A file that the user named, read whole.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::output::reason;
use crate::status::{Error, Result};

/// Far above any policy or script, and low enough that a wrong path cannot exhaust memory.
const MAX_MIB: u64 = 64;

/// The contents of a file, with the name that messages give it.
#[derive(Debug, Clone)]
pub struct Source {
    /// The path as the user wrote it, or `<stdin>`.
    pub name: String,
    /// The bytes, untouched.
    pub bytes: Vec<u8>,
}

impl Source {
    /// Reads `path`, or standard input for `-`.
    pub fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        let limit = MAX_MIB << 20;
        open(path)?.take(limit + 1).read_to_end(&mut bytes).map_err(|e| unreadable(path, &e))?;
        let name = name_of(path);
        if bytes.len() as u64 > limit {
            return Err(Error::new(format!("{name} is larger than {MAX_MIB} MiB")));
        }
        Ok(Self { name, bytes })
    }
}

/// Whether `path` stands for standard input.
pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// Opens `path`, or standard input for `-`.
pub fn open(path: &Path) -> Result<Box<dyn Read>> {
    if is_stdin(path) {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).map_err(|error| unreadable(path, &error))?))
}

/// What messages call `path`.
pub fn name_of(path: &Path) -> String {
    if is_stdin(path) {
        return "<stdin>".to_owned();
    }
    path.to_string_lossy().replace(char::is_control, "\u{fffd}")
}

/// The error for a file that cannot be read.
pub fn unreadable(path: &Path, error: &io::Error) -> Error {
    Error::new(format!("cannot read {}: {}", name_of(path), reason(error)))
}
