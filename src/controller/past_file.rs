//! Follows the file of past runs, while the policy has a check that reads them.

use std::io::{BufReader, Read};
use std::mem;
use std::path::PathBuf;
use std::sync::Arc;

use tailor_core::cluster::past::Past;

use super::cluster_file::{Stamp, stamp};
use super::policy_file;

#[derive(Default)]
pub struct PastFile {
    path: PathBuf,
    seen: Option<Stamp>,
    /// The file is bad, and the log has said so.
    is_bad: bool,
    past: Option<Arc<Past>>,
    /// The one before, to be filled again. Freed, it would stay in the heap beside a third.
    spare: Option<Arc<Past>>,
}

impl PastFile {
    /// Reads nothing yet.
    pub fn new(path: PathBuf) -> Self {
        Self { path, ..Self::default() }
    }

    /// What the file holds, which is read again if it has changed.
    pub fn look(&mut self, is_wanted: bool) -> Option<Arc<Past>> {
        let found = is_wanted.then(|| self.path.metadata().ok()).flatten();
        let found = found.as_ref().map(stamp);
        if mem::replace(&mut self.seen, found) != found {
            let spare = self.spare.take().and_then(Arc::into_inner).unwrap_or_default();
            let read = found.map(|_| self.read(spare)).transpose();
            if let (false, Err(why)) = (mem::replace(&mut self.is_bad, read.is_err()), &read) {
                log::error!("{}: {why}; past runs are unknown", self.path.display());
            }
            let old = mem::replace(&mut self.past, read.ok().flatten().map(Arc::new));
            self.spare = old.filter(|_| is_wanted);
        }
        self.past.clone()
    }

    fn read(&self, spare: Past) -> Result<Past, String> {
        let file = policy_file::open_regular(&self.path).map_err(|error| error.to_string())?;
        Ok(spare.refilled(BufReader::new(file).bytes().map_while(Result::ok))?)
    }
}
