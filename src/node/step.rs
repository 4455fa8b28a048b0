//! What each hook does for a step, and the epilog for a job.

use std::time::SystemTime;

use tailor_core::Language;

use super::arguments::Arguments;
use super::cgroup::StepCgroup;
use super::job::LocalJob;
use super::spank::{Spank, StepKind};
use super::wording::{self, Topic, Voice};
use super::{controller, folder, mark, mps, oom, summary};
use crate::slurm::log::tell_user;
use crate::slurm::repeat;

/// One step of a job on this node; the batch script is one too.
pub struct Step {
    arguments: Arguments,
    job: LocalJob,
    kind: StepKind,
    voice: Voice,
    started: SystemTime,
    mps: Option<mps::Service>,
    summary: Vec<String>,
}

impl Step {
    /// Runs as root, before the job's output is open.
    pub fn begin(spank: &Spank, arguments: Arguments) -> Option<Self> {
        let kind = spank.step_kind().filter(|kind| *kind != StepKind::Extern)?;
        let job = LocalJob::of(spank)?;
        let voice = Voice::new(arguments.language, |name| spank.var(name));
        mps::forget_inherited(spank);
        let mps = arguments.mps.as_ref().and_then(|_| mps::Service::plan(spank, &job, kind));
        let started = SystemTime::now();
        Some(Self { arguments, job, kind, voice, started, mps, summary: Vec::new() })
    }

    /// Runs with the user's access to files, in the step's working directory, once the job's output
    /// is open.
    pub fn open(&mut self, spank: &Spank) {
        if let Some(messages) = spank.var(repeat::VARIABLE).filter(|_| self.kind == StepKind::Batch)
        {
            spank.remove_var(repeat::VARIABLE);
            messages.split(repeat::SEPARATOR).for_each(tell_user);
        }
        if self.mps.is_some() && mps::starts_its_own_daemon(&spank.command()) {
            self.mps = None;
            mark::pass_on_no(spank, self.job.id);
        }
    }

    /// Runs as root in each task's process, inside the job's private mounts.
    pub fn prepare_task(&mut self, spank: &Spank) {
        let (Some(service), Some(program)) = (&self.mps, &self.arguments.mps) else { return };
        match service.ensure(spank, &self.job, program) {
            mps::Readiness::Running => return,
            mps::Readiness::Failed { failure, is_news } => {
                log::warn!(
                    "JobId={}: {}",
                    self.job.id,
                    wording::mps_failure(&failure, Language::English)
                );
                if is_news {
                    let line = wording::mps_failure(&failure, self.voice.language);
                    self.voice.say(Topic::Mps, &line);
                }
            }
            mps::Readiness::FailedBefore => {}
        }
        self.mps = None;
    }

    /// Runs as the user in each task's process.
    pub fn enter_task(&mut self, spank: &Spank) {
        if self.mps.is_some() {
            mps::connect(spank, &self.job);
        }
    }

    /// Runs as root, while the cgroups still exist.
    pub fn end_task(&mut self, spank: &Spank) {
        let explains = self.arguments.oom && self.voice.speaks_of(Topic::Oom);
        let sums_up = self.arguments.summary && self.kind == StepKind::Batch;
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
    pub fn end(&mut self, _: &Spank) {
        for line in self.summary.drain(..) {
            self.voice.say(Topic::Summary, &line);
        }
    }
}

/// Runs as root once the job's steps are gone, however they ended. It reads no setting, since
/// they may have changed while the job ran.
pub fn end_job(spank: &Spank) {
    let Some(job) = LocalJob::of(spank).filter(|job| job.folder.exists()) else { return };
    if let Some(owner) = spank.owner() {
        mps::stop(&job.folder, &owner);
    }
    if let Err(error) = job.folder.remove() {
        log::warn!("cannot remove {}: {error}", job.folder.path().display());
    }
}
