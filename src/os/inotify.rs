//! Tells whether a program on this machine is in the middle of writing a file.
//!
//! A lease would answer more directly, but only to the file's owner, and breaking one sends the
//! process a signal that kills it.

use std::ffi::{CString, OsStr, c_int};
use std::fs::File;
use std::io::Read;
use std::iter;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

const WRITE_ENDS: u32 =
    libc::IN_CLOSE_WRITE | libc::IN_MOVED_TO | libc::IN_MOVED_FROM | libc::IN_DELETE;

/// Follows the writes to whichever file a path leads to.
#[derive(Default)]
pub struct WriteWatch {
    watched: Option<Watched>,
    /// Written to, and not closed since.
    in_progress: bool,
}

struct Watched {
    file: PathBuf,
    events: File,
}

impl WriteWatch {
    /// Whether `path` was written since the last call, or is still being written. Where the
    /// kernel cannot tell, as for another machine's writes, the answer is no.
    pub fn is_busy(&mut self, path: &Path) -> bool {
        let file = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if self.watched.as_ref().is_none_or(|watched| watched.file != file) {
            *self = Self { watched: Watched::new(file), in_progress: false };
        }
        let Some(watched) = &mut self.watched else { return false };

        let (mut written, mut lost_track) = (false, false);
        let mut buffer = [0; 4096];
        while let Ok(length @ 1..) = watched.events.read(&mut buffer) {
            for (mask, name) in events(&buffer[..length]) {
                lost_track |= mask & (libc::IN_Q_OVERFLOW | libc::IN_IGNORED) != 0;
                if Some(name) == watched.file.file_name() {
                    written = true;
                    self.in_progress = mask & WRITE_ENDS == 0;
                }
            }
        }
        if lost_track {
            *self = Self::default();
        }
        written || self.in_progress
    }
}

impl Watched {
    /// Watches the folder, so as to see a file that replaces this one from its first write.
    fn new(file: PathBuf) -> Option<Self> {
        let folder = CString::new(file.parent()?.as_os_str().as_bytes()).ok()?;
        // SAFETY: the call takes no pointer.
        let descriptor = unsafe { libc::inotify_init1(libc::IN_NONBLOCK | libc::IN_CLOEXEC) };
        // SAFETY: the descriptor is open, and nothing else owns it.
        let events = (descriptor >= 0).then(|| unsafe { File::from_raw_fd(descriptor) })?;
        let mask = libc::IN_MODIFY | WRITE_ENDS | libc::IN_EXCL_UNLINK;
        // SAFETY: `folder` is a C string.
        let watch = unsafe { libc::inotify_add_watch(events.as_raw_fd(), folder.as_ptr(), mask) };
        (watch >= 0).then_some(Self { file, events })
    }
}

/// The mask and file name of each `inotify_event`: watch, mask, cookie, length, padded name.
fn events(mut bytes: &[u8]) -> impl Iterator<Item = (u32, &OsStr)> {
    iter::from_fn(move || {
        let (mask, rest) = bytes.get(size_of::<c_int>()..)?.split_first_chunk()?;
        let (length, rest) = rest.get(size_of::<u32>()..)?.split_first_chunk()?;
        let (name, rest) = rest.split_at_checked(u32::from_ne_bytes(*length) as usize)?;
        bytes = rest;
        let name = name.split(|&byte| byte == 0).next()?;
        Some((u32::from_ne_bytes(*mask), OsStr::from_bytes(name)))
    })
}
