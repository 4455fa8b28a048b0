//! Reading the mark of [`crate::slurm::mps_mark`] on a node, and passing the answer on to steps.

use super::controller;
use super::folder::MARKED_GRES;
use super::job::LocalJob;
use super::spank::{Spank, StepKind};
use crate::slurm::mps_mark::{ASK, VARIABLE};

const UNMARKED: &str = "unmarked";

pub enum Mark {
    Absent,
    /// With the job's GRES on this node.
    Present(String),
    /// The job is likely marked, but the controller does not answer.
    Unconfirmed,
}

pub fn read(spank: &Spank, job: &LocalJob, kind: StepKind) -> Mark {
    let hint = spank.var(VARIABLE);
    let is_hinted = hint.as_deref() == Some(ASK);
    let gpus = if kind == StepKind::Srun { "SLURM_STEP_GPUS" } else { "SLURM_JOB_GPUS" };
    let has_gpus = spank.var(gpus).is_some();
    let is_worth_asking = match kind {
        StepKind::Batch => is_hinted,
        _ => has_gpus && hint != Some(no_for(job.id)),
    };
    let mark = if is_worth_asking { ask_once(job) } else { Mark::Absent };
    match mark {
        Mark::Absent if kind == StepKind::Batch && has_gpus => pass_on_no(spank, job.id),
        Mark::Unconfirmed if !is_hinted => return Mark::Absent,
        _ => {}
    }
    mark
}

/// Tells the steps that inherit this environment that they need no daemon of ours.
pub fn pass_on_no(spank: &Spank, job_id: u32) {
    spank.set_var(VARIABLE, no_for(job_id));
}

/// Names the job, since jobs submitted from inside it inherit the variable too.
fn no_for(job_id: u32) -> String {
    format!("no:{job_id}")
}

fn ask_once(job: &LocalJob) -> Mark {
    let answer = job.folder.read(MARKED_GRES).or_else(|| {
        let found = controller::job(job.id, &job.node)?;
        let answer = if found.is_marked_for_mps { found.node_gres } else { UNMARKED.into() };
        if let Err(error) = job.folder.write(MARKED_GRES, &answer) {
            log::warn!("cannot write in {}: {error}", job.folder.path().display());
        }
        Some(answer)
    });
    match answer {
        Some(answer) if answer == UNMARKED => Mark::Absent,
        Some(gres) => Mark::Present(gres),
        None => {
            log::warn!("the controller did not say whether JobId={} wants MPS", job.id);
            Mark::Unconfirmed
        }
    }
}
