//! What becomes of a job's steps when its allocation is corrected.
//!
//! srun sizes a step from its own options, then from the job's variables, and last from the CPUs
//! that the job holds. So more CPUs can mean more tasks, and more CPUs per task too few CPUs.

use crate::placement::{Extreme, Job, Terms};
use crate::request::{MemoryRequest, Options};
use crate::script::Step;
use crate::vocabulary::{Resource, Subject};

/// What decides a step's size, apart from the step's own options.
#[derive(Clone, Copy)]
struct Allocation {
    nodes: u64,
    cpus: u64,
    cpus_per_node: u64,
    /// The job's figures, where its steps are told of them.
    tasks: Option<u64>,
    cpus_per_task: Option<u64>,
}

impl Allocation {
    fn of(job: &Job<'_>, threads: u64, told: &Job<'_>, knows_cpus: bool) -> Self {
        let shape = &job.shape;
        let cpus_per_node = usable_cpus(job, threads);
        let padding = (cpus_per_node - shape.cpus_per_node).saturating_mul(shape.nodes);
        Self {
            nodes: shape.nodes,
            cpus: shape.cpus.saturating_add(padding),
            cpus_per_node,
            tasks: tells_tasks(told).then_some(shape.tasks),
            cpus_per_task: told.options.cpus_per_task.filter(|_| knows_cpus),
        }
    }

    /// How many tasks the step runs, unless it does not fit.
    fn tasks_of(&self, step: &Step) -> Option<u64> {
        let cpus = step.cpus_per_task.or(self.cpus_per_task).or(step.fills_slots.then_some(1));
        let nodes = step.nodes.unwrap_or(self.nodes);
        let on_each = step.tasks_per_node.or(cpus.map(|cpus| self.cpus_per_node / cpus));
        let stated = step.tasks.or(self.tasks);
        let tasks = stated.unwrap_or(on_each.unwrap_or(1).max(1).saturating_mul(nodes));
        let on_one = tasks.div_ceil(nodes).max(step.tasks_per_node.unwrap_or(0).min(tasks));
        let needs = |tasks: u64| tasks.saturating_mul(cpus.unwrap_or(1));
        (needs(on_one) <= self.cpus_per_node && needs(tasks) <= self.cpus).then_some(tasks)
    }
}

fn tells_tasks(job: &Job<'_>) -> bool {
    let (options, typed) = (&job.options, &job.request.options);
    // The client sets no variable for a count that it worked out from the GPUs.
    let is_derived = options.ntasks == typed.ntasks && !job.request.fields.ntasks_set;
    options.ntasks_per_node.is_some() || (options.ntasks.is_some() && !is_derived)
}

/// The CPUs on which tasks may run on one node, whose cores have `threads` each.
pub(super) fn usable_cpus(job: &Job<'_>, threads: u64) -> u64 {
    let asked = job.shape.cpus_per_node;
    let per_core = job.options.used_threads(threads);
    let node = |pool: &_| job.node_total(pool, Resource::Cpus);
    let whole = job
        .gets_whole_nodes(Extreme::Largest)
        .then(|| job.across_pools(Extreme::Smallest, node))
        .flatten();
    whole.unwrap_or(0).max(asked.div_ceil(per_core).saturating_mul(per_core).max(asked))
}

/// The cores that the job takes on such a node.
pub(super) fn booked_cores(job: &Job<'_>, threads: u64) -> u64 {
    usable_cpus(job, threads) / job.options.used_threads(threads)
}

/// The threads per core that the job's nodes may have.
pub(super) fn threads_per_core(job: &Job<'_>) -> Vec<u64> {
    let known: Option<Vec<_>> = job.pools.iter().map(|pool| pool.threads).collect();
    let mut counts = known.filter(|counts| !counts.is_empty()).unwrap_or(vec![1, 2]);
    counts.sort_unstable();
    counts.dedup();
    counts
}

/// Whether `test` holds for a step's task counts before and after, on some node and release.
fn any_step<'a>(
    job: &Job<'a>,
    corrected: &Job<'a>,
    test: impl Fn(&Step, Option<u64>, Option<u64>) -> bool,
) -> bool {
    let steps = job.request.steps();
    let told = if job.request.steps_follow() { corrected } else { job };
    // Before 23.11 a step does not read a typed `-c`, but it does read one that a rule wrote.
    let is_written = |job: &Job<'_>| job.options.cpus_per_task != job.request.options.cpus_per_task;
    let cases = threads_per_core(job).into_iter().flat_map(|n| [(n, true), (n, false)]);
    cases.into_iter().any(|(threads, reads_typed)| {
        let before = Allocation::of(job, threads, job, reads_typed || is_written(job));
        let after = Allocation::of(corrected, threads, told, reads_typed || is_written(told));
        let mut known = steps.iter().filter(|step| !step.is_unknown);
        known.any(|step| test(step, before.tasks_of(step), after.tasks_of(step)))
    })
}

/// Whether a step that is in plain sight had enough CPUs, and would have too few.
pub(super) fn starves_a_step<'a>(job: &Job<'a>, corrected: &Job<'a>) -> bool {
    let knows_size = |job: &Job<'_>| {
        !job.gets_whole_nodes(Extreme::Largest)
            || job.across_pools(Extreme::Smallest, |pool| pool.cores).is_some()
    };
    [Subject::Cpus, Subject::Tasks].iter().any(|&it| !job.options.agrees(&corrected.options, it))
        && knows_size(corrected)
        && any_step(job, corrected, |_, before, after| before.is_some() && after.is_none())
}

/// Whether each step is sure to run as many tasks with other CPUs or threads.
pub(super) fn keeps_steps<'a>(job: &Job<'a>, corrected: &Job<'a>) -> bool {
    let (steps, options) = (job.request.steps(), &job.options);
    let has_own_count = |step: &Step| step.tasks.or(step.tasks_per_node).is_some();
    let is_bare = |step: &Step| !has_own_count(step) && step.cpus_per_task.is_none();
    let counts_on_node = job.gets_whole_nodes(Extreme::Largest)
        && !steps.is_empty()
        && !(tells_tasks(job) && steps.iter().all(is_bare))
        && job.across_pools(Extreme::Smallest, |pool| pool.cores).is_none();
    // Such a job leaves the size of its tasks to its steps.
    let takes_over = corrected.options.cpus_per_task != options.cpus_per_task
        && !options.states(Subject::Tasks)
        && (options.is_exclusive() || steps.iter().any(|it| has_own_count(it) || it.fills_slots));
    // Memory per CPU would grow with a step's CPUs.
    !steps.iter().any(|step| step.is_unknown || step.states_memory)
        && (steps.is_empty() || !job.request.has_stray_sizes())
        && !counts_on_node
        && !takes_over
        && !any_step(job, corrected, |step, before, after| {
            // Slurm's own defaults may make room for a step that is thought not to fit.
            let is_rescued = before.is_none() && (step.tasks.is_some() || tells_tasks(job));
            after.is_none() || (before != after && !is_rescued)
        })
}

/// Whether the job's first GPUs bring a `DefCpuPerGPU` with which a step may run other tasks.
pub(super) fn gpus_resize_steps<'a>(job: &Job<'a>, corrected: &Job<'a>) -> bool {
    let options = &corrected.options;
    if job.options.has_gpus() || !options.has_gpus() || options.cpus_per_task.is_some() {
        return false;
    }
    let terms = corrected.terms().unwrap_or_default();
    let cpus_per_gpu = terms.iter().filter_map(|terms| terms.partition.def_cpu_per_gpu).max();
    cpus_per_gpu.is_some()
        && !keeps_steps(job, &corrected.with(Options { cpus_per_gpu, ..Options::clone(options) }))
}

/// A step takes all of a job's `--mem`, so steps that ran side by side would wait for each other.
pub(super) fn queues_steps(job: &Job<'_>, corrected: &Job<'_>) -> bool {
    let was_per_node = |terms: &Terms<'_>| {
        let default = terms.default_memory(job.options.has_gpus());
        matches!(default, MemoryRequest::PerNode(_) | MemoryRequest::WholeNode)
    };
    let leaves_room = |step: &Step| step.tasks.is_some_and(|own| own < job.shape.tasks);
    matches!(corrected.options.memory, Some(MemoryRequest::PerNode(_)))
        && job.shape.tasks > 1
        && job.request.steps().iter().any(leaves_room)
        && !job.terms().is_some_and(|all| all.iter().all(was_per_node))
}
