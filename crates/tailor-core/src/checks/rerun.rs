//! What the checks of past runs share: a job beside its last run.

use crate::base::sizing;
use crate::base::units::Memory;
use crate::cluster::past::{History, JobKey, Run};
use crate::placement::{Extreme, Job, Need, Prospect};
use crate::request::{MemoryRequest, Options};
use crate::vocabulary::{Amount, Field};

/// What the job's earlier runs come to. The parts of a heterogeneous job have none.
pub fn history<'a>(job: &Job<'a>) -> Option<&'a History> {
    let past = job.cluster.past.filter(|_| job.request.fields.het_job_offset.is_none())?;
    past.of(JobKey::new(job.submitter.name_in_accounting()?, job.options.text(Field::JobName)?)?)
}

/// The job's memory option, or Slurm's default if that is the same wherever it runs.
pub fn memory(job: &Job<'_>) -> Option<MemoryRequest> {
    job.options.memory.or_else(|| {
        let mut each =
            job.terms()?.iter().map(|terms| terms.default_memory(job.options.has_gpus()));
        each.next().filter(|&first| each.all(|other| other == first))
    })
}

/// A memory option beside a run's.
pub struct Beside {
    /// The option's value.
    pub now: u64,
    /// The run's memory in the same unit.
    pub then: u64,
    /// How many nodes, CPUs or GPUs the job has that it counts for.
    pub count: u64,
    pub spelling: fn(Memory) -> MemoryRequest,
}

impl Beside {
    pub fn new(job: &Job<'_>, memory: MemoryRequest, run: &Run) -> Option<Self> {
        let (shape, granted) = (&job.shape, u64::from(run.granted));
        let per_node = granted.checked_div(run.nodes.into());
        let (spelling, then, count): (fn(_) -> _, _, _) = match memory {
            MemoryRequest::WholeNode | MemoryRequest::PerNode(_) => {
                (MemoryRequest::PerNode, per_node, shape.nodes)
            }
            MemoryRequest::PerCpu(_) => {
                (MemoryRequest::PerCpu, run.asked.checked_div(run.cpus).map(u64::from), shape.cpus)
            }
            MemoryRequest::PerGpu(_) => {
                (MemoryRequest::PerGpu, granted.checked_div(shape.gpus), shape.gpus)
            }
        };
        let now = match memory {
            MemoryRequest::WholeNode => job.measure(Amount::Mem, Extreme::Largest)?.ceil(),
            stated => stated.size().0,
        };
        Some(Self { now, then: then.filter(|&then| then > 0)?, count: count.max(1), spelling })
    }

    /// Whether the job has no more than `run` had, for each node, CPU or GPU and in all.
    pub fn is_no_more(&self, run: &Run) -> bool {
        self.now <= self.then && self.now.saturating_mul(self.count) <= run.granted.into()
    }
}

/// The history of a job that asks for just what its last run did, on one node that it shares.
pub fn habit<'a>(job: &Job<'a>) -> Option<(&'a History, Beside)> {
    let history = history(job).filter(|it| it.steady_peak.or(it.steady_busy).is_some())?;
    let memory = Beside::new(job, memory(job)?, &history.last)?;
    let is_the_same = memory.now == memory.then
        && (job.shape.nodes, job.shape.cpus) == (1, history.last.cpus.into());
    let is_exclusive = job.options.is_exclusive()
        || job.terms().is_some_and(|all| all.iter().any(|terms| terms.partition.exclusive));
    (is_the_same && !is_exclusive).then_some((history, memory))
}

/// The MiB that would do for such a job in place of those that its user asked for.
pub fn less_memory(job: &Job<'_>, history: &History) -> Option<u64> {
    // A default is the site's choice.
    job.options.memory.filter(|&asked| job.request.options.memory == Some(asked))?;
    sizing::less_memory(history.steady_peak?.into(), history.last.granted.into())
}

/// The CPUs that would do for such a job's one task in place of those that its user asked for.
pub fn fewer_cpus(job: &Job<'_>, history: &History) -> Option<u64> {
    let asked = job.options.cpus_per_task.filter(|_| job.shape.tasks == 1);
    let asked = asked.filter(|&asked| job.request.options.cpus_per_task == Some(asked))?;
    sizing::fewer_cpus(f64::from(history.steady_busy?) / 100.0, asked)
}

/// The minutes that the job will have.
pub fn time_limit(job: &Job<'_>) -> Option<u64> {
    let by_default = || job.terms()?.iter().map(|terms| terms.default_time()).max();
    job.options.time.map(|time| time.0.into()).or_else(by_default)
}

/// The job's options after `change`.
pub fn changed(job: &Job<'_>, change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::clone(&job.options);
    change(&mut options);
    options
}

/// Whether nothing that is known of the nodes and of Slurm's limits stops the job.
pub fn could_run(job: &Job<'_>) -> bool {
    job.has_room(Need::Memory) && !matches!(job.prospect(), Prospect::Stuck(_))
}

/// The largest figure above `floor` and up to `wanted` with which the job could run.
pub fn most_allowed(
    job: &Job<'_>,
    floor: u64,
    wanted: u64,
    options: impl Fn(u64) -> Options,
) -> Option<u64> {
    let is_allowed = |figure| could_run(&job.with(options(figure)));
    if is_allowed(wanted) {
        return Some(wanted);
    }
    let (mut allowed, mut refused) = (floor, wanted);
    while refused.saturating_sub(allowed) > 1 {
        let middle = allowed.midpoint(refused);
        *(if is_allowed(middle) { &mut allowed } else { &mut refused }) = middle;
    }
    (allowed > floor).then_some(allowed)
}
