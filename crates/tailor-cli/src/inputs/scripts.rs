//! Batch scripts as past jobs.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use tailor_clients::{Invocation, Program, Submission};

use crate::output::reason;

/// Slurm's default `max_script_size`.
const MAX_SCRIPT_MIB: u64 = 4;

/// The files under `folder` in order of name, without hidden ones or those behind a linked folder.
pub fn files_under(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut entries = folder.read_dir()?.collect::<io::Result<Vec<_>>>()?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_cached_key(std::fs::DirEntry::file_name);
    let mut files = Vec::new();
    for entry in entries {
        let path = entry.path();
        if entry.file_type()?.is_dir() {
            // A folder that cannot be listed stays, to be named as skipped.
            files.extend(files_under(&path).unwrap_or_else(|_| vec![path]));
        } else if path.is_file() {
            files.push(path);
        }
    }
    Ok(files)
}

/// What a plain `sbatch NAME` would send. `None` if the file is not meant as a script.
pub fn submit(name: &str, input: impl Read) -> Result<Option<Submission>, String> {
    let mut script = Vec::new();
    let limit = MAX_SCRIPT_MIB << 20;
    input.take(limit + 1).read_to_end(&mut script).map_err(|error| reason(&error))?;
    let has_directive = || script.split(|byte| *byte == b'\n').any(|l| l.starts_with(b"#SBATCH"));
    if !script.starts_with(b"#!") && !has_directive() {
        return Ok(None);
    }
    if script.len() as u64 > limit {
        return Err(format!("the script is larger than {MAX_SCRIPT_MIB} MiB"));
    }
    let args = [format!("./{name}")];
    let invocation =
        Invocation { script: Some(&script), ..Invocation::new(Program::Sbatch, &args) };
    invocation.submit().map(Some).map_err(|why| format!("sbatch refuses it: {why}"))
}
