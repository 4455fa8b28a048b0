//! How a node learns that a rule gave a job `mps-daemon = true`.
//!
//! Nothing that `job_submit` writes travels to the nodes with an srun or salloc job: neither its
//! environment nor, without `PrologFlags=Alloc`, its SPANK environment. So the mark is a spare bit
//! of the job's flags, which the controller keeps and no user sees, and a node asks for it once
//! per job. A variable spares unmarked batch jobs even that.
//!
//! Users can forge both, and gain a daemon that they could have started themselves.

use super::Job;
use super::ffi::controller;
use super::ffi::spank::{Spank, StepKind};
use super::folder::MARKED_GRES;

/// In `bitflags`, which Slurm fills from the bottom. build.rs checks that it is still free.
pub const FLAG: u64 = 1 << 63;

/// Its prefix carries it through `--export=NONE`.
pub const VARIABLE: &str = "SLURM_TAILOR_MPS";

/// The value of [`VARIABLE`] in a marked batch job.
pub const ASK: &str = "1";

const UNMARKED: &str = "unmarked";

pub(super) enum Mark {
    Absent,
    /// With the job's GRES on this node.
    Present(String),
    /// The job is likely marked, but the controller does not answer.
    Unconfirmed,
}

pub(super) fn read(spank: &Spank, job: &Job, kind: StepKind) -> Mark {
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
pub(super) fn pass_on_no(spank: &Spank, job_id: u32) {
    spank.set_var(VARIABLE, no_for(job_id));
}

/// Names the job, since jobs submitted from inside it inherit the variable too.
fn no_for(job_id: u32) -> String {
    format!("no:{job_id}")
}

fn ask_once(job: &Job) -> Mark {
    let answer = job.folder.read(MARKED_GRES).or_else(|| {
        let found = controller::job(job.id, &job.node)?;
        let answer = if found.flags & FLAG == 0 { UNMARKED.into() } else { found.node_gres };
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
