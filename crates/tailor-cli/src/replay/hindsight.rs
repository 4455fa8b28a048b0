//! Every run of the input, so that each job sees those that had ended, and is compared with its own.

use std::collections::HashMap;
use std::path::PathBuf;

use tailor_core::cluster::past::{JobKey, Ledger, Past, Recent, Run};

use crate::inputs::{self, Copies};
use crate::status::Result;

#[derive(Default)]
pub struct Hindsight(HashMap<JobKey, Runs>);

/// The runs of one job, with each task of an array apart.
#[derive(Default)]
struct Runs {
    by_end: Vec<Run>,
    by_id: Vec<Run>,
}

impl Hindsight {
    pub fn read(inputs: &[PathBuf], copies: &Copies) -> Result<Self> {
        let mut jobs = HashMap::<JobKey, Runs>::new();
        inputs::runs(inputs, copies, |job, run| jobs.entry(job).or_default().by_end.push(run))?;
        for Runs { by_end, by_id } in jobs.values_mut() {
            by_end.sort_by_key(|run| (run.ended, run.id));
            by_id.clone_from(by_end);
            by_id.sort_by_key(|run| run.id);
        }
        Ok(Self(jobs))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What the plugin would have known of `job` at `time`.
    pub fn past(&self, job: JobKey, time: u64) -> Option<Past> {
        let runs = &self.0.get(&job)?.by_end;
        let ended = &runs[..runs.partition_point(|run| u64::from(run.ended) < time)];
        let (mut recent, mut past) = (Recent::default(), Past::default());
        for run in ended.iter().rev() {
            if time - u64::from(run.ended) > Ledger::MAX_AGE || !recent.record(*run) {
                break;
            }
        }
        past.learn(job, &recent);
        Some(past)
    }

    /// How the run with that number went: each task, if it is an array.
    pub fn outcome(&self, job: JobKey, id: u32) -> &[Run] {
        let runs = self.0.get(&job).map_or(&[][..], |runs| &runs.by_id);
        &runs[runs.partition_point(|run| run.id < id)..runs.partition_point(|run| run.id <= id)]
    }
}
