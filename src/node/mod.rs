//! The SPANK half: starts MPS, explains out-of-memory kills and sums up what a job used.
//!
//! Each step has a slurmstepd of its own, in which a [`Step`] lives from the first hook to the
//! last. What must outlast a step is kept in the job's [`Folder`], which the epilog removes.

mod cgroup;
mod ffi;
mod folder;
pub mod mark;
mod mps;
mod oom;
mod request;
mod settings;
mod summary;
mod wording;

use std::time::SystemTime;

use cgroup::StepCgroup;
use ffi::controller;
use ffi::spank::{Spank, StepKind};
use folder::Folder;
use settings::Settings;
use wording::{Topic, Voice};

/// One step of a job on this node; the batch script is one too.
struct Step {
    settings: Settings,
    job: Job,
    kind: StepKind,
    voice: Voice,
    started: SystemTime,
    mps: Option<mps::Service>,
    summary: Vec<String>,
}

/// What a job is on this node, on Slurm's word alone.
struct Job {
    id: u32,
    node: String,
    folder: Folder,
}

impl Job {
    fn of(spank: &Spank) -> Option<Self> {
        let id = spank.job_id()?;
        // From the daemon's own environment, not the job's.
        let node = std::env::var("SLURMD_NODENAME").ok()?;
        Some(Self { id, folder: Folder::of(id, &node), node })
    }
}

impl Step {
    /// Runs as root, before the job's output is open.
    fn begin(spank: &Spank, settings: Settings) -> Option<Self> {
        let kind = spank.step_kind().filter(|kind| *kind != StepKind::Extern)?;
        let job = Job::of(spank)?;
        let voice = Voice::new(settings.language, |name| spank.var(name));
        let mps = settings.mps.as_ref().and_then(|_| mps::Service::plan(spank, &job, kind));
        let started = SystemTime::now();
        Some(Self { settings, job, kind, voice, started, mps, summary: Vec::new() })
    }

    /// Runs with the user's access to files, in the step's working directory.
    fn inspect_command(&mut self, spank: &Spank) {
        if self.mps.is_some() && mps::starts_its_own_daemon(&spank.command()) {
            self.mps = None;
            mark::pass_on_no(spank, self.job.id);
        }
    }

    /// Runs as root in each task's process, inside the job's private mounts.
    fn prepare_task(&mut self, spank: &Spank) {
        let (Some(service), Some(program)) = (&self.mps, &self.settings.mps) else { return };
        match service.ensure(spank, &self.job, program) {
            mps::Outcome::Running => return,
            mps::Outcome::Failed(failure) => {
                let line = wording::mps_failure(&failure, self.voice.language);
                self.voice.say(Topic::Mps, &line);
            }
            mps::Outcome::FailedBefore => {}
        }
        self.mps = None;
    }

    /// Runs as the user in each task's process, once Slurm has bound it to its GPUs.
    fn enter_task(&mut self, spank: &Spank) {
        if let Some(service) = &self.mps {
            service.connect(spank, &self.job);
        }
    }

    /// Runs as root, while the cgroups still exist.
    fn end_task(&mut self, spank: &Spank) {
        let explains = self.settings.oom && self.voice.speaks_of(Topic::Oom);
        let sums_up = self.settings.summary && self.kind == StepKind::Batch;
        if !explains && !sums_up {
            return;
        }
        let Some(cgroup) = StepCgroup::of_this_process() else { return };
        let killed = match self.kind {
            StepKind::Batch => cgroup.job_saw_oom_kill(),
            _ => cgroup.step_saw_oom_kill(spank.task_index().unwrap_or(0)),
        };
        if killed && explains {
            self.explain_oom(spank, &cgroup);
        }
        if sums_up {
            self.sum_up(spank, &cgroup, killed);
        }
    }

    fn explain_oom(&self, spank: &Spank, cgroup: &StepCgroup) {
        if !self.job.folder.is_first_to(folder::EXPLAINED_OOM) {
            return;
        }
        let kill = oom::Kill {
            job_memory: spank.job_memory(),
            step_memory: spank.step_memory(),
            step_cpus: spank.step_cpus(),
            job_hit_limit: cgroup.job_hit_limit(),
            step_hit_limit: cgroup.step_hit_limit(),
            node_memory: controller::node_memory(&self.job.node),
            option: controller::job(self.job.id, &self.job.node).and_then(|job| job.request.memory),
        };
        self.voice.say(Topic::Oom, &wording::oom(&kill.explain(), self.voice.language));
    }

    fn sum_up(&mut self, spank: &Spank, cgroup: &StepCgroup, killed: bool) {
        let count = |name| spank.var(name).and_then(|count| count.parse::<u32>().ok());
        let usage = summary::Usage {
            elapsed: self.started.elapsed().unwrap_or_default(),
            peak: cgroup.job_peak(),
            memory: spank.job_memory(),
            cpu_time: cgroup.job_cpu_time(),
            cpus: spank.step_cpus(),
            has_other_nodes: count("SLURM_JOB_NUM_NODES").max(count("SLURM_HET_SIZE")) > Some(1),
            succeeded: spank.task_succeeded()
                && !killed
                && !self.job.folder.has(folder::EXPLAINED_OOM),
        };
        let request = || Some(controller::job(self.job.id, &self.job.node)?.request);
        self.summary = wording::summary(&usage, &usage.advice(request), self.voice.language);
    }

    /// Runs after Slurm's own last words, so that the summary ends the output.
    fn end(&mut self, _: &Spank) {
        for line in self.summary.drain(..) {
            self.voice.say(Topic::Summary, &line);
        }
    }
}

/// Runs as root once the job's steps are gone, however they ended. It reads no setting, since
/// they may have changed while the job ran.
fn end_job(spank: &Spank) {
    let Some(job) = Job::of(spank).filter(|job| job.folder.exists()) else { return };
    if let Some(owner) = spank.owner() {
        mps::stop(&job.folder, &owner);
    }
    if let Err(error) = job.folder.remove() {
        log::warn!("cannot remove {}: {error}", job.folder.path().display());
    }
}
