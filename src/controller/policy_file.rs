//! Reading and writing policy files, whatever state they are in.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use tailor_core::Policy;

use crate::slurm::guard;

/// A policy that parsed, with the text that it came from.
pub struct GoodPolicy {
    pub policy: Policy,
    pub text: Vec<u8>,
}

/// The content of `path`, or a line for the log. A FIFO or a device cannot block this.
pub fn read(path: &Path) -> Result<Vec<u8>, String> {
    let attempt = || {
        let flags = libc::O_NONBLOCK | libc::O_NOCTTY;
        let file = OpenOptions::new().read(true).custom_flags(flags).open(path)?;
        let (metadata, limit) = (file.metadata()?, Policy::MAX_BYTES as u64);
        if !metadata.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        let mut text = Vec::with_capacity(metadata.len().min(limit) as usize);
        if file.take(limit + 1).read_to_end(&mut text)? as u64 > limit {
            return Err(io::Error::other(format!("larger than {} MiB", limit >> 20)));
        }
        Ok(text)
    };
    attempt().map_err(|error| format!("cannot read {}: {error}", path.display()))
}

/// Parses the `text` of `path`. The error is a line for the log, with the place and the cause.
pub fn parse(path: &Path, text: Vec<u8>) -> Result<GoodPolicy, String> {
    let path = path.display();
    let parsed = guard(|| Policy::parse(&text)).ok_or(format!("{path}: internal error"))?;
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

/// Replaces `path` so that a crash at any moment leaves either the old content or the new.
pub fn save(path: &Path, text: &[u8]) -> io::Result<()> {
    let draft = path.with_extension("new");
    let mut file =
        OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(&draft)?;
    file.write_all(text)?;
    file.sync_all()?;
    fs::rename(&draft, path)?;
    path.parent().map_or(Ok(()), |folder| File::open(folder)?.sync_all())
}
