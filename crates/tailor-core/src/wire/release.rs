//! Every difference in spelling between Slurm releases. Reading accepts all of them.

use std::fmt;

/// A Slurm release series, such as 24.11.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release {
    year: u8,
    month: u8,
}

impl Release {
    /// The series `year.month`.
    pub const fn new(year: u8, month: u8) -> Self {
        Self { year, month }
    }

    /// The series of a `SLURM_VERSION_NUMBER`.
    pub const fn from_version_number(number: u32) -> Self {
        let [_, year, month, _patch] = number.to_be_bytes();
        Self { year, month }
    }

    /// What stands before the name of a generic resource. Slurm refuses the other spelling.
    pub fn gres_prefix(self) -> &'static str {
        if self >= Self::new(23, 11) { "gres/" } else { "gres:" }
    }

    /// What stands before a count in `tres_per_task`.
    pub fn per_task_separator(self) -> char {
        if self >= Self::new(24, 5) { '=' } else { ':' }
    }

    /// Whether `tres_per_task` repeats `--cpus-per-task`. Older releases refuse the item.
    pub fn has_cpus_in_tres_per_task(self) -> bool {
        self >= Self::new(23, 11)
    }

    /// The variable from which a bare srun takes its CPUs per task.
    pub fn step_cpus_variable(self) -> &'static str {
        if self >= Self::new(23, 11) { "SLURM_CPUS_PER_TASK" } else { "SRUN_CPUS_PER_TASK" }
    }

    /// Whether a second `--mail-type` adds to the first, instead of replacing it.
    pub fn merges_mail_types(self) -> bool {
        self < Self::new(25, 5)
    }

    /// Whether an update's generic resources join the job's, instead of replacing them.
    pub fn merges_updates(self) -> bool {
        self < Self::new(23, 2)
    }

    /// Whether `--spread-job` adds a node of each further weight, whatever the job's maximum.
    pub fn spreads_beyond_most_nodes(self) -> bool {
        self >= Self::new(25, 5)
    }

    /// Whether slurmctld crashes on a job that has both `--spread-job` and `--gpus`.
    pub fn crashes_on_spread_gpus(self) -> bool {
        (Self::new(24, 5)..Self::new(25, 5)).contains(&self)
    }

    /// Whether `job_modify` is given an `err_msg` argument.
    pub fn has_update_messages(self) -> bool {
        self >= Self::new(23, 2)
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:02}", self.year, self.month)
    }
}
