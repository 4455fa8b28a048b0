//! How each user's recent jobs ended, and what they used.
//!
//! `tailor sync` keeps the last runs of each job in a [`Ledger`]. The checks read a [`Past`], which
//! holds only what those runs come to.

mod file;
mod history;
mod ledger;

use std::collections::HashMap;

pub(crate) use history::History;
pub use ledger::{Ledger, Recent};

/// What Slurm calls a job that was given no name, and programs that could be running anything.
#[rustfmt::skip]
const EMPTY_NAMES: &[&str] = &[
    "wrap", "sbatch", "srun", "salloc", "stdin", "allocation", "interactive", "no-shell", "(null)",
    "bash", "sh", "zsh", "csh", "tcsh", "fish", "env", "python", "python.", "R", "Rscript", "perl",
    "julia", "java", "matlab", "mpirun", "singularity", "apptainer",
];

/// Which job a run is of: its owner and its name, digits aside.
///
/// Each has a hash of its own, so that no choice of name leads to another user's runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobKey {
    owner: u64,
    name: u64,
}

impl JobKey {
    /// `None` if the name says nothing of the work.
    pub fn new(owner: &str, name: &str) -> Option<Self> {
        let letters = || name.trim().bytes().filter(|byte| !byte.is_ascii_digit());
        let says_something = name.contains(char::is_alphabetic)
            && !EMPTY_NAMES.iter().any(|empty| letters().eq(empty.bytes()));
        (says_something && !owner.is_empty())
            .then(|| Self { owner: fnv(owner.bytes()), name: fnv(letters()) })
    }
}

/// The file holds these, and the standard library's hash may change with Rust's release.
fn fnv(bytes: impl Iterator<Item = u8>) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    bytes.fold(0xcbf2_9ce4_8422_2325, step)
}

/// How a run ended. An array ends as the last of these that one of its tasks did.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    /// It succeeded before Slurm had measured it, or Slurm measures nothing.
    #[default]
    Unmeasured,
    /// It succeeded, and its figures can be trusted.
    Measured,
    /// For another reason than those below.
    Failed,
    /// At its time limit.
    TimedOut,
    /// At its limit of memory.
    OutOfMemory,
}

/// A job that has ended, or the tasks of an array that have. Memory is in MiB, over all its nodes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Run {
    /// The job's number, or the array's.
    pub id: u32,
    /// Whether other tasks may come under that number.
    pub is_array: bool,
    /// How it ended.
    pub ending: Ending,
    /// Seconds since the Unix epoch.
    pub ended: u32,
    /// Seconds.
    pub elapsed: u32,
    /// Minutes, or 0 if not known.
    pub time_limit: u32,
    /// The nodes that it got.
    pub nodes: u32,
    /// The CPUs that it asked for.
    pub cpus: u32,
    /// The memory that it asked for.
    pub asked: u32,
    /// The memory that it got, which is more where Slurm fills up a core.
    pub granted: u32,
    /// The most memory that it was seen to use.
    pub peak: u32,
    /// How many CPUs were busy on average, in hundredths, or 0 if not known.
    pub busy: u32,
}

impl Run {
    /// This and another task of its array as one run, with the larger of each figure.
    #[must_use]
    pub fn with_task(self, task: Self) -> Self {
        Self {
            ended: self.ended.max(task.ended),
            elapsed: self.elapsed.max(task.elapsed),
            peak: self.peak.max(task.peak),
            busy: self.busy.max(task.busy),
            ..if task.ending > self.ending { task } else { self }
        }
    }
}

/// What the recent runs of each job come to.
#[derive(Debug, Clone, Default)]
pub struct Past {
    /// The runs that ended later than this are missing. Seconds since the Unix epoch.
    pub until: u64,
    histories: HashMap<JobKey, History>,
}

impl Past {
    /// The file's name in `StateSaveLocation`.
    pub const FILE_NAME: &str = "tailor.past-runs";

    /// Takes in a job's runs.
    pub fn learn(&mut self, job: JobKey, runs: &Recent) {
        self.histories.extend(History::of(runs.oldest_first()).map(|history| (job, history)));
    }

    /// How many jobs it knows.
    pub fn jobs(&self) -> usize {
        self.histories.len()
    }

    pub(crate) fn of(&self, job: JobKey) -> Option<&History> {
        self.histories.get(&job)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_is_its_owner_and_its_name_digits_aside() {
        let key = |owner, name| JobKey::new(owner, name).unwrap();
        assert_eq!(key("alice", "align_7.sh"), key("alice", "align_128.sh"));
        assert_ne!(key("alice", "align"), key("alice", "count"));
        assert_ne!(key("user1", "align"), key("user2", "align"));
        for name in ["wrap", "bash", "python3.11", "", "2026-12-01"] {
            assert_eq!(JobKey::new("alice", name), None, "{name}");
        }
    }
}
