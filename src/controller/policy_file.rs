//! Reading and writing policy files, whatever state they are in.

use std::fs::{File, OpenOptions};
use std::io::{self, BufReader, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use tailor_core::Policy;
use tailor_core::policy::ReadList;
use tempfile::NamedTempFile;

use crate::slurm::guard;

/// A policy that parsed, with the text that it came from.
pub struct GoodPolicy {
    pub policy: Policy,
    pub text: Vec<u8>,
}

/// The content of the policy at `path`, or a line for the log.
pub fn read(path: &Path) -> Result<Vec<u8>, String> {
    read_up_to(path, Policy::MAX_BYTES)
}

/// The same for any file of at most `limit` bytes. A FIFO or a device cannot block this.
pub fn read_up_to(path: &Path, limit: usize) -> Result<Vec<u8>, String> {
    read_regular(path, limit).map_err(|error| format!("cannot read {}: {error}", path.display()))
}

/// The text of a list file.
pub fn read_list(path: &Path) -> io::Result<String> {
    String::from_utf8(read_regular(path, Policy::MAX_LIST_BYTES)?).map_err(io::Error::other)
}

/// Opens a file for reading, and never waits for a pipe or a device in its place.
pub fn open_regular(path: &Path) -> io::Result<std::fs::File> {
    let flags = libc::O_NONBLOCK | libc::O_NOCTTY;
    let file = OpenOptions::new().read(true).custom_flags(flags).open(path)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other("not a regular file")) }
}

fn read_regular(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let file = open_regular(path)?;
    let (metadata, limit) = (file.metadata()?, limit as u64);
    let mut text = Vec::with_capacity(metadata.len().min(limit) as usize);
    if file.take(limit + 1).read_to_end(&mut text)? as u64 > limit {
        return Err(io::Error::other(format!("larger than {} MiB", limit >> 20)));
    }
    Ok(text)
}

/// Parses the `text` of `path`. The error is a line for the log, with the place and the cause.
pub fn parse(path: &Path, text: Vec<u8>, read_list: ReadList<'_>) -> Result<GoodPolicy, String> {
    let path = path.display();
    let parsed =
        guard(|| Policy::parse_with(&text, read_list)).ok_or(format!("{path}: internal error"))?;
    parsed.map(|policy| GoodPolicy { policy, text }).map_err(|errors| match &errors[..] {
        [] => format!("{path}: not a policy"),
        [only] => format!("{path}:{only}"),
        [first, rest @ ..] => {
            format!("{path}:{first}, and {} more that `tailor validate` lists", rest.len())
        }
    })
}

/// Why `new`, although it parses, looks like a write that stopped halfway.
pub fn looks_cut_off(new: &GoodPolicy, good: &GoodPolicy) -> Option<&'static str> {
    let is_line_end = |byte: Option<&u8>| matches!(byte, None | Some(b'\n' | b'\r'));
    let stops_within_a_line = good
        .text
        .strip_prefix(&new.text[..])
        .is_some_and(|missing| !is_line_end(new.text.last()) && !is_line_end(missing.first()));
    if new.policy.rules.is_empty() && !good.policy.rules.is_empty() {
        Some("it has no rule (to turn rules off, give them mode = \"off\")")
    } else if stops_within_a_line {
        Some("it is the start of the last good policy, and stops in the middle of a line")
    } else {
        None
    }
}

/// The last good copy at `path`, with the lists that were kept beside it.
pub fn read_copy(path: &Path) -> Result<GoodPolicy, String> {
    // Lists have no bound in all, so a damaged file is read only up to its first fault.
    let kept = open_regular(&path.with_extension(Policy::KEPT_LISTS)).ok().map(BufReader::new);
    let lists = kept.and_then(|file| serde_json::from_reader(file).ok()).unwrap_or_default();
    parse(path, read(path)?, &Policy::kept(&lists))
}

/// Keeps `good` at `path`. Its lists go first, so that the copy never names one that is not kept.
pub fn save_copy(path: &Path, good: &GoodPolicy) -> io::Result<()> {
    if !good.policy.lists.is_empty() {
        save(&path.with_extension(Policy::KEPT_LISTS), &serde_json::to_vec(&good.policy.lists)?)?;
    }
    save(path, &good.text)
}

/// Replaces `path` so that a crash at any moment leaves either the old content or the new.
/// Each writer has a draft of its own, since two controllers may share the folder.
pub fn save(path: &Path, text: &[u8]) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::NotFound)?;
    let mut draft = NamedTempFile::with_prefix_in("tailor.draft-", folder)?;
    draft.write_all(text)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    File::open(folder)?.sync_all()
}
