//! Follows the file that `tailor sync` writes. A bad one changes nothing.

use std::fs::Metadata;
use std::hash::{DefaultHasher, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};
use std::{io, mem};

use tailor_core::Inventory;

use super::in_force::Current;
use super::policy_file;

/// What tells one state of a file from the next, without reading it.
pub type Stamp = (u64, u64, i64, i64);

pub fn stamp(file: &Metadata) -> Stamp {
    (file.ino(), file.len(), file.ctime(), file.ctime_nsec())
}

/// The last good cluster file.
#[derive(Default)]
pub struct ClusterFile {
    path: PathBuf,
    seen: Option<Stamp>,
    good: Option<Good>,
    /// The file is bad, or stale, and the log has said so.
    is_bad: bool,
    is_stale: bool,
}

struct Good {
    inventory: Arc<Inventory>,
    digest: u64,
    written: SystemTime,
}

impl ClusterFile {
    /// Reads nothing yet.
    pub fn new(path: PathBuf) -> Self {
        Self { path, ..Self::default() }
    }

    /// What it holds, and when it was written.
    pub fn content(&self) -> Option<(Arc<Inventory>, SystemTime)> {
        self.good.as_ref().map(|good| (Arc::clone(&good.inventory), good.written))
    }

    /// Reads the file if it has changed, and says whether it has.
    pub fn look(&mut self) -> bool {
        let metadata = match self.path.metadata() {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return false,
            found => found.ok(),
        };
        let stamp = metadata.as_ref().map(stamp);
        if mem::replace(&mut self.seen, stamp) == stamp {
            return false;
        }
        match metadata.map(|metadata| self.read(&metadata)).transpose() {
            Ok(good) => {
                if good.is_none() && self.good.is_some() {
                    log::info!("{} is gone; the cluster is unknown", self.path.display());
                }
                (self.good, self.is_bad) = (good, false);
            }
            Err(problem) if !mem::replace(&mut self.is_bad, true) => {
                let outcome = match self.good {
                    Some(_) => "the last good cluster file stays in force",
                    None => "the cluster is unknown",
                };
                log::error!("{problem}; {outcome}");
            }
            Err(_) => {}
        }
        true
    }

    /// Logs the file's age when it goes stale.
    pub fn report_age(&mut self, current: &Current) {
        let (path, now) = (self.path.display(), SystemTime::now());
        let is_stale = current.is_stale(now);
        match (mem::replace(&mut self.is_stale, is_stale), is_stale, current.written) {
            (false, true, Some(written)) => log::warn!(
                "{path} is {} s old; until it is refreshed, no job is told that it cannot run",
                now.duration_since(written).unwrap_or_default().as_secs()
            ),
            (true, false, Some(_)) => log::info!("{path} is fresh again"),
            _ => {}
        }
    }

    fn read(&self, metadata: &Metadata) -> Result<Good, String> {
        let (path, written) = (self.path.display(), metadata.modified().unwrap_or(UNIX_EPOCH));
        let bytes = policy_file::read_up_to(&self.path, Inventory::MAX_BYTES)?;
        let mut hasher = DefaultHasher::new();
        hasher.write(&bytes);
        let digest = hasher.finish();
        if let Some(same) = self.good.as_ref().filter(|good| good.digest == digest) {
            return Ok(Good { inventory: Arc::clone(&same.inventory), digest, written });
        }
        // Unknown keys are those of a newer `tailor`, installed under a running controller.
        let (inventory, _) = Inventory::parse(&bytes).map_err(|why| format!("{path}: {why}"))?;
        log::info!("read {path}: {} bytes", bytes.len());
        Ok(Good { inventory: Arc::new(inventory), digest, written })
    }
}
