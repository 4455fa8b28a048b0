//! Keeps what is in force in step with `tailor.toml` and the cluster file, and the last good copy
//! with the policy.
//!
//! The file is read at an interval. That sees a rename, a changed link and an edit on another NFS
//! client alike, and does not depend on `scontrol reconfigure`, which differs between releases.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use super::cluster_file::ClusterFile;
use super::in_force::InForce;
use super::list_files::ListFiles;
use super::past_file::PastFile;
use super::policy_file::{self, GoodPolicy};
use super::worker::Worker;
use crate::os::inotify::WriteWatch;

const INTERVAL: Duration = Duration::from_millis(200);
/// For how many intervals the file must rest before it counts as written.
const SETTLING_INTERVALS: u32 = 2;
/// The same for a write that we did not witness, whose writer may only be pausing.
const UNWITNESSED_INTERVALS: u32 = 6;
/// After how many intervals the log says that we are waiting for a writer.
const SLOW_WRITER_INTERVALS: u32 = 10;

/// The file's content, or why it cannot be read.
type Reading = Result<Vec<u8>, String>;

/// Follows one policy file.
pub struct Watcher {
    path: PathBuf,
    copy_path: Option<PathBuf>,
    cluster_file: ClusterFile,
    in_force: InForce,
    writes: WriteWatch,
    lists: ListFiles,
    reading: Reading,
    /// For how many intervals `reading` has been the same, and nobody has been writing.
    unchanged_for: u32,
    settled_for: u32,
    /// The kernel told us of the write behind `reading`, and so will tell us of its end.
    is_witnessed: bool,
    /// The last reading that was taken or refused, so that neither is logged twice.
    judged: Option<Reading>,
    copy: CopyState,
}

/// Whether the last good copy is the policy in force.
#[derive(PartialEq)]
enum CopyState {
    Current,
    Outdated,
    /// Outdated, and the log has said so.
    Failing,
}

impl Watcher {
    /// Puts the best policy to be had in force before it returns. Then it goes on watching in the
    /// background, past runs too, until something is sent to the sender.
    pub fn start(
        path: PathBuf,
        copy_path: Option<PathBuf>,
        cluster_file: ClusterFile,
        mut past_file: PastFile,
        in_force: InForce,
    ) -> (Sender<()>, Option<Worker>) {
        let (stop, stopped) = mpsc::channel();
        // Each thread has its own heap. In another, the first cluster file's room would be lost.
        let worker = Worker::spawn_after("tailor-policy", move || {
            let mut watcher = Self::load(path, copy_path, cluster_file, in_force.clone());
            move || {
                let goes_on = stopped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout);
                if goes_on {
                    watcher.look();
                    watcher.look_at_cluster();
                    let is_wanted = in_force.get().is_some_and(|it| it.policy().reads_past());
                    in_force.set_past(past_file.look(is_wanted));
                }
                goes_on
            }
        });
        (stop, worker)
    }

    fn load(
        path: PathBuf,
        copy_path: Option<PathBuf>,
        mut cluster_file: ClusterFile,
        in_force: InForce,
    ) -> Self {
        cluster_file.look();
        let mut writes = WriteWatch::default();
        writes.is_busy(&path);
        let reading = policy_file::read(&path);
        let mut watcher = Self {
            path,
            copy_path,
            cluster_file,
            in_force,
            writes,
            lists: ListFiles::default(),
            reading,
            unchanged_for: 0,
            settled_for: 0,
            is_witnessed: false,
            judged: None,
            copy: CopyState::Current,
        };

        let last_good = watcher.read_copy();
        if let Some(last_good) = &last_good {
            watcher.put_in_force(last_good);
        }
        let is_new = last_good.is_some_and(|good| watcher.reading.as_ref() != Ok(&good.text));
        if is_new && watcher.was_just_written() {
            // A restart can meet a half-written file too.
            for _ in 0..UNWITNESSED_INTERVALS {
                if watcher.judged.is_none() {
                    thread::sleep(INTERVAL);
                    watcher.look();
                }
            }
        } else {
            watcher.judge();
            watcher.update_copy();
        }
        watcher
    }

    fn put_in_force(&self, good: &Arc<GoodPolicy>) {
        self.in_force.set(Arc::clone(good), self.cluster_file.content());
    }

    fn look_at_cluster(&mut self) {
        let has_changed = self.cluster_file.look();
        if let Some(current) = self.in_force.get().filter(|_| has_changed) {
            self.put_in_force(&current.good);
        }
        self.in_force.get().inspect(|current| self.cluster_file.report_age(current));
    }

    fn was_just_written(&self) -> bool {
        let modified = self.path.metadata().and_then(|metadata| metadata.modified());
        modified.is_ok_and(|at| at.elapsed().unwrap_or_default() < INTERVAL * UNWITNESSED_INTERVALS)
    }

    fn look(&mut self) {
        // In this order, a write that overlaps the read is always noticed.
        let reading = policy_file::read(&self.path);
        let lists = self.lists.look();
        let is_busy = self.writes.is_busy(&self.path) || lists.is_busy;
        if lists.has_changed {
            self.judged = None;
        }

        let count = |holds, intervals: u32| if holds { intervals.saturating_add(1) } else { 0 };
        let is_unchanged = reading == self.reading && !lists.has_changed;
        self.unchanged_for = count(is_unchanged, self.unchanged_for);
        self.settled_for = count(is_unchanged && !is_busy, self.settled_for);
        self.is_witnessed = is_busy || (self.is_witnessed && is_unchanged);
        self.reading = reading;

        if self.judged.as_ref() != Some(&self.reading) {
            let needed = if self.is_witnessed { SETTLING_INTERVALS } else { UNWITNESSED_INTERVALS };
            if self.settled_for >= needed {
                self.judge();
            } else if self.unchanged_for == SLOW_WRITER_INTERVALS {
                let path = self.path.display();
                log::warn!("{path} is still being written; it will be read once it is closed");
            }
        }
        self.update_copy();
    }

    fn judge(&mut self) {
        self.judged = Some(self.reading.clone());
        let current = self.in_force.get().map(|current| current.good);
        self.lists = ListFiles::default();
        let successor = self.successor_of(current.as_deref());
        self.in_force.set_as_on_disk(successor.is_ok());
        match successor {
            Ok(new) => {
                if current.is_none_or(|current| {
                    current.text != new.text || current.policy.lists != new.policy.lists
                }) {
                    self.copy = CopyState::Outdated;
                }
                let new = Arc::new(new);
                self.put_in_force(&new);
                let (path, rules) = (self.path.display(), new.policy.active_rules().count());
                let plural = if rules == 1 { "" } else { "s" };
                log::info!("loaded {path}: {rules} rule{plural} in force");
                for warning in new.policy.warnings() {
                    log::warn!("{path}:{warning}");
                }
            }
            Err(problem) if current.is_some() => {
                log::error!("{problem}; the last good policy stays in force");
            }
            Err(problem) => log::error!("{problem}; no policy is in force, jobs pass unchanged"),
        }
    }

    fn successor_of(&self, current: Option<&GoodPolicy>) -> Result<GoodPolicy, String> {
        let read_list = |file: &str| self.lists.read(self.path.with_file_name(file));
        let new = policy_file::parse(&self.path, self.reading.clone()?, &read_list)?;
        match current.and_then(|current| policy_file::looks_cut_off(&new, current)) {
            Some(why) => Err(format!("{} looks half-written: {why}", self.path.display())),
            None => Ok(new),
        }
    }

    fn read_copy(&self) -> Option<Arc<GoodPolicy>> {
        let path = self.copy_path.as_ref().filter(|path| path.exists())?;
        policy_file::read_copy(path)
            .inspect_err(|problem| log::warn!("the last good copy is of no use: {problem}"))
            .ok()
            .map(Arc::new)
    }

    fn update_copy(&mut self) {
        if self.copy == CopyState::Current {
            return;
        }
        let (Some(path), Some(current)) = (&self.copy_path, self.in_force.get()) else { return };
        match policy_file::save_copy(path, &current.good) {
            Ok(()) => self.copy = CopyState::Current,
            Err(error) if self.copy == CopyState::Outdated => {
                log::error!("cannot save the last good copy {}: {error}", path.display());
                self.copy = CopyState::Failing;
            }
            Err(_) => {}
        }
    }
}
