//! The runs that are kept, within bounds of age and size.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::{JobKey, Past, Run};

/// The last runs of one job.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Recent(pub(super) Vec<Run>);

impl Recent {
    /// How many are kept.
    pub const MAX: usize = 20;

    /// Adds a run, unless it is older than all that are kept, and says whether it did.
    ///
    /// Runs may come in any order, and more than once.
    pub fn record(&mut self, mut run: Run) -> bool {
        if let Some(index) = self.0.iter().position(|known| known.id == run.id) {
            let known = self.0.remove(index);
            if run.is_array {
                run = known.with_task(run);
            } else if known.ended > run.ended {
                // Slurm has queued the job again, under the same number.
                run = known;
            }
        }
        let place = self.0.partition_point(|known| (known.ended, known.id) < (run.ended, run.id));
        if self.0.len() < Self::MAX {
            self.0.insert(place, run);
        } else if let Some(place) = place.checked_sub(1) {
            self.0.remove(0);
            self.0.insert(place, run);
        } else {
            return false;
        }
        true
    }

    pub(super) fn oldest_first(&self) -> &[Run] {
        &self.0
    }
}

/// The recent runs of every job.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Ledger {
    /// Accounting has been asked for all that ended from this time, in seconds since the Unix epoch.
    pub since: u64,
    /// And up to this one.
    pub until: u64,
    pub(super) jobs: HashMap<JobKey, Recent>,
}

impl Ledger {
    /// The seconds for which a run is remembered.
    pub const MAX_AGE: u64 = 30 * 24 * 3600;
    pub(super) const MAX_JOBS: usize = 100_000;
    const MAX_JOBS_OF_A_USER: usize = 200;
    const MAX_RUNS: usize = 1_000_000;

    /// Adds a run.
    pub fn record(&mut self, job: JobKey, run: Run) {
        self.jobs.entry(job).or_default().record(run);
    }

    /// Forgets old runs and then, beyond the bounds, the jobs that ran longest ago.
    pub fn trim(&mut self) {
        let oldest = self.until.saturating_sub(Self::MAX_AGE);
        for runs in self.jobs.values_mut() {
            runs.0.retain(|run| u64::from(run.ended) >= oldest);
        }
        let mut jobs = Vec::from_iter(self.jobs.drain().filter(|(_, runs)| !runs.0.is_empty()));
        jobs.sort_by_cached_key(|(job, runs)| (Reverse(runs.0.last().map(|run| run.ended)), *job));
        let (mut of_owner, mut total) = (HashMap::<u64, usize>::new(), 0);
        let fair = jobs.into_iter().filter(|(job, _)| {
            let count = of_owner.entry(job.owner).or_default();
            *count += 1;
            *count <= Self::MAX_JOBS_OF_A_USER
        });
        self.jobs.extend(fair.take(Self::MAX_JOBS).take_while(|(_, runs)| {
            total += runs.0.len();
            total <= Self::MAX_RUNS
        }));
    }

    /// What the checks need of it.
    pub fn past(&self) -> Past {
        let mut past = Past { until: self.until, ..Past::default() };
        self.jobs.iter().for_each(|(job, runs)| past.learn(*job, runs));
        past
    }
}

#[cfg(test)]
mod tests {
    use super::super::Ending;
    use super::*;

    fn run(id: u32) -> Run {
        Run { id, ended: id, ..Run::default() }
    }

    #[test]
    fn the_last_twenty_are_kept_in_whatever_order_and_however_often_they_come() {
        let mut recent = Recent::default();
        for step in 0..200 {
            recent.record(run(step * 7 % 50));
        }
        assert_eq!(recent.0, Vec::from_iter((30..50).map(run)));
        assert!(!recent.record(run(3)));
    }

    #[test]
    fn an_array_is_one_run_with_its_largest_task_and_a_requeued_job_is_its_last() {
        let mut recent = Recent::default();
        for (id, is_array, ended, peak, ending) in [
            (1, true, 10, 900, Ending::Measured),
            (2, false, 12, 50, Ending::Measured),
            (1, true, 11, 300, Ending::TimedOut),
            (2, false, 5, 70, Ending::TimedOut),
            (1, true, 13, 100, Ending::Measured),
        ] {
            recent.record(Run { id, is_array, ended, peak, ending, ..Run::default() });
        }
        let kept = Vec::from_iter(recent.0.iter().map(|run| (run.id, run.peak, run.ending)));
        assert_eq!(kept, [(2, 50, Ending::Measured), (1, 900, Ending::TimedOut)]);
    }

    #[test]
    fn old_runs_go_and_one_user_cannot_crowd_out_another() {
        let mut ledger = Ledger { until: Ledger::MAX_AGE + 100, ..Ledger::default() };
        let key = |owner, name| JobKey { owner, name };
        (0..1000).for_each(|n| ledger.record(key(1, n), run(200 + n as u32)));
        ledger.record(key(2, 0), run(100));
        ledger.record(key(2, 1), run(99));
        ledger.trim();
        let kept = [key(1, 800), key(1, 799), key(2, 0), key(2, 1)];
        assert_eq!(kept.map(|job| ledger.jobs.contains_key(&job)), [true, false, true, false]);

        (0..110_000).for_each(|n| ledger.record(key(n, 7000), run(5000)));
        ledger.trim();
        assert_eq!(ledger.jobs.len(), Ledger::MAX_JOBS);
    }
}
