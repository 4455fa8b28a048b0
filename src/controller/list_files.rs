//! Follows the list files that the policy on disk names.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::policy_file;
use crate::os::inotify::WriteWatch;

/// What changes whenever a file does. A list can be long, so it is read only then.
type Stamp = Option<[i64; 4]>;

/// The lists that the last attempt to load the policy asked for, whether or not they were there.
#[derive(Default)]
pub struct ListFiles(RefCell<BTreeMap<PathBuf, (Stamp, WriteWatch)>>);

/// What has become of the lists since they were last looked at.
#[derive(Default)]
pub struct News {
    pub has_changed: bool,
    pub is_busy: bool,
}

impl ListFiles {
    /// Reads a list, and follows it from then on.
    pub fn read(&self, path: PathBuf) -> io::Result<String> {
        let mut writes = WriteWatch::default();
        writes.is_busy(&path);
        // In this order, a write that overlaps the read is always noticed.
        let (stamp, text) = (stamp(&path), policy_file::read_list(&path));
        self.0.borrow_mut().insert(path, (stamp, writes));
        text
    }

    pub fn look(&mut self) -> News {
        let mut news = News::default();
        for (path, (last, writes)) in self.0.get_mut() {
            news.has_changed |= std::mem::replace(last, stamp(path)) != *last;
            news.is_busy |= writes.is_busy(path);
        }
        news
    }
}

fn stamp(path: &Path) -> Stamp {
    let file = path.metadata().ok()?;
    Some([file.ino() as i64, file.size() as i64, file.ctime(), file.ctime_nsec()])
}
