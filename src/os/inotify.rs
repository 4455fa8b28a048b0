//! Tells whether a program on this machine is in the middle of writing a file.
//!
//! A lease would answer more directly, but only to the file's owner, and breaking one sends the
//! process a signal that kills it.

use std::iter;
use std::path::{Path, PathBuf};

use nix::sys::inotify::{AddWatchFlags as Mask, InitFlags, Inotify};

const WRITE_ENDS: Mask = Mask::IN_CLOSE_WRITE.union(Mask::IN_MOVE).union(Mask::IN_DELETE);

/// Follows the writes to whichever file a path leads to.
#[derive(Default)]
pub struct WriteWatch {
    watched: Option<Watched>,
    /// Written to, and not closed since.
    in_progress: bool,
}

struct Watched {
    file: PathBuf,
    events: Inotify,
}

impl WriteWatch {
    /// Whether `path` was written since the last call, or is still being written. Where the
    /// kernel cannot tell, as for another machine's writes, the answer is no.
    pub fn is_busy(&mut self, path: &Path) -> bool {
        let file = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if self.watched.as_ref().is_none_or(|watched| watched.file != file) {
            *self = Self { watched: Watched::new(file), in_progress: false };
        }
        let Some(watched) = &self.watched else { return false };

        let (mut written, mut lost_track) = (false, false);
        for event in iter::from_fn(|| watched.events.read_events().ok()).flatten() {
            lost_track |= event.mask.intersects(Mask::IN_Q_OVERFLOW | Mask::IN_IGNORED);
            if event.name.as_deref() == watched.file.file_name() {
                written = true;
                self.in_progress = !event.mask.intersects(WRITE_ENDS);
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
        let events = Inotify::init(InitFlags::IN_NONBLOCK | InitFlags::IN_CLOEXEC).ok()?;
        let mask = Mask::IN_MODIFY | WRITE_ENDS | Mask::from_bits_retain(libc::IN_EXCL_UNLINK);
        events.add_watch(file.parent()?, mask).ok()?;
        Some(Self { file, events })
    }
}
