//! Reads on one thread and judges on all cores, and still reports jobs in the order of the input.

use std::collections::HashMap;
use std::num::NonZero;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::mpsc::{self, SyncSender};
use std::{mem, panic, thread};

use indicatif::ProgressBar;

use super::hindsight::Hindsight;
use super::job::Replayed;
use crate::inputs::{self, Copies, Entry, Period, Skipped};
use crate::status::Result;

/// With a batch being read, one waiting and one being judged, this bounds memory.
const BATCH_JOBS: usize = 2048;
/// A script may be megabytes, so counts for many jobs.
const SCRIPT_WEIGHT: usize = 256;
/// More would wait for the reader.
const MAX_THREADS: usize = 8;

/// The jobs to replay.
pub struct Jobs<'a> {
    pub inputs: &'a [PathBuf],
    pub copies: &'a Copies,
    pub period: Period,
    pub hindsight: &'a Hindsight,
    /// Whether to look up their owners' groups.
    pub needs_names: bool,
}

/// Calls `judge` on each of `jobs`, then `report` with its result, until that breaks.
pub fn run<T: Send>(
    jobs: &Jobs,
    progress: &ProgressBar,
    judge: impl Fn(&Replayed) -> T + Sync,
    mut report: impl FnMut(&Replayed, T) -> ControlFlow<()>,
) -> Result<Skipped> {
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS);
    thread::scope(|scope| {
        let (sender, batches) = mpsc::sync_channel(1);
        let reader = scope.spawn(move || read(jobs, progress, &sender));
        for jobs in batches {
            let mut results = jobs.iter().zip(map_in_parallel(&jobs, threads, &judge));
            if results.try_for_each(|(job, result)| report(job, result)).is_break() {
                break;
            }
        }
        joined(reader)
    })
}

fn read(
    &Jobs { inputs, copies, period, hindsight, needs_names }: &Jobs,
    progress: &ProgressBar,
    sender: &SyncSender<Vec<Replayed>>,
) -> Result<Skipped> {
    // No input keeps a user's groups, so they are those that this machine knows today.
    let mut known = HashMap::new();
    let mut groups_of = |user: &str| {
        let look_up = || tailor_users::group_names(tailor_users::uid_of(user)?).ok()?;
        needs_names.then(|| known.entry(user.to_owned()).or_insert_with(look_up).clone())?
    };
    let (mut batch, mut weight) = (Vec::new(), 0);
    let skipped = inputs::read(inputs, copies, period, progress, &mut |place, entry| {
        weight += if matches!(entry, Entry::Script(_)) { SCRIPT_WEIGHT } else { 1 };
        batch.push(Replayed::new(place.clone(), entry, hindsight, &mut groups_of));
        if weight < BATCH_JOBS {
            return Ok(ControlFlow::Continue(()));
        }
        weight = 0;
        let sent = sender.send(mem::replace(&mut batch, Vec::with_capacity(BATCH_JOBS)));
        Ok(if sent.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    })?;
    // If nobody listens any more, nobody wants the rest.
    sender.send(batch).ok();
    Ok(skipped)
}

fn map_in_parallel<T: Send>(
    jobs: &[Replayed],
    threads: usize,
    judge: &(impl Fn(&Replayed) -> T + Sync),
) -> Vec<T> {
    thread::scope(|scope| {
        let parts = jobs.chunks(jobs.len().div_ceil(threads).max(1));
        let workers = Vec::from_iter(
            parts.map(|part| scope.spawn(|| Vec::from_iter(part.iter().map(judge)))),
        );
        workers.into_iter().flat_map(joined).collect()
    })
}

fn joined<T>(thread: thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
}
