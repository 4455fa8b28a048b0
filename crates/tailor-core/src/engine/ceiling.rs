//! The limits of Slurm's that a correction would pass, and the most that stays below them.

use super::assign::write;
use super::honour::Obstacle;
use super::steps::{booked_cores, threads_per_core, usable_cpus};
use crate::placement::{
    Counted, Extreme, Hindrance, Hindsight, Job, Limit, Prospect, Scope, Setter, Terms,
};
use crate::request::{MemoryRequest, Options, Per};
use crate::vocabulary::{Amount, Field, Resource, Subject};

/// A limit of Slurm's that stands in the way of a correction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ceiling {
    /// Whose limit it is.
    pub owner: LimitOwner,
    /// What it bounds: `Time`, `Nodes`, `Cpus`, `Mem`, `MemPerCpu` or `Gpus`.
    pub amount: Amount,
    /// In minutes, in MiB, or a count. A limit on billing, or on size times minutes, has none.
    pub figure: Option<u64>,
    /// Whether it holds for several jobs together.
    pub is_shared: bool,
}

/// Which of a job's terms sets a limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LimitOwner {
    /// Its partition, or that partition's QoS.
    Partition,
    /// Its QoS.
    Qos,
    /// Its association, or an account above that.
    Account,
}

impl Ceiling {
    fn of(limit: &Limit<'_>) -> Option<Self> {
        let owner = match limit.setter {
            Setter::Partition(_) | Setter::PartitionQos(_) => LimitOwner::Partition,
            Setter::Qos(_) => LimitOwner::Qos,
            Setter::Account(_) => LimitOwner::Account,
        };
        let amount = match &limit.counted {
            _ if limit.scope == Scope::Floor => return None,
            Counted::Time => Amount::Time,
            Counted::Nodes => Amount::Nodes,
            Counted::Cpus | Counted::Billing => Amount::Cpus,
            Counted::Memory if limit.scope == Scope::Cpu => Amount::MemPerCpu,
            Counted::Memory => Amount::Mem,
            Counted::Gres(label) if label.starts_with("gpu") => Amount::Gpus,
            Counted::Gres(_) | Counted::Licence(_) | Counted::Jobs | Counted::Disk => return None,
        };
        let is_cost = matches!(limit.scope, Scope::Minutes | Scope::Budget)
            || limit.counted == Counted::Billing;
        let figure = (!is_cost).then_some(limit.figure);
        Some(Self {
            owner,
            amount,
            figure,
            is_shared: matches!(limit.scope, Scope::Shared | Scope::Budget),
        })
    }
}

/// What would stop the corrected job for sure, and does not stop this one.
pub(super) fn hindrance(job: &Job<'_>, corrected: &Job<'_>) -> Option<Obstacle> {
    let Prospect::Stuck(hindrance) = corrected.prospect() else { return None };
    if hindrance.may_be_outdated() || matches!(job.prospect(), Prospect::Stuck(_)) {
        return None;
    }
    let ceiling = if let Hindrance::Limit(limit) = &hindrance { Ceiling::of(limit) } else { None };
    Some(ceiling.map_or(Obstacle::CannotRun, Obstacle::AboveLimit))
}

/// A limit that the corrected job may pass because of the correction. A shared one comes first.
pub(super) fn passed<'a>(job: &Job<'a>, corrected: &Job<'a>) -> Option<Ceiling> {
    job.cluster.inventory()?;
    let (job, corrected) = (as_counted(job), as_counted(corrected));
    let is_component = job.request.fields.het_job_offset.is_some();
    let mut found = Vec::new();
    let qos = corrected.options.text(Field::Qos);
    for terms in &Vec::from_iter(corrected.terms()?.iter().flat_map(|it| it.under_each(qos))) {
        let mut after = limits(&corrected, terms);
        after.retain(|limit| limit.is_passed() || is_component);
        let before = if after.is_empty() { Vec::new() } else { limits(&job, terms) };
        for limit in after {
            let asked = before.iter().find(|it| it.is_the_same_as(&limit)).map(|it| it.asked);
            let grows = asked < Some(limit.asked);
            // Accounting adds up the components, and the others are not known here.
            let is_summed = is_component
                && !matches!(limit.setter, Setter::Partition(_))
                && limit.counted != Counted::Time;
            if is_summed && grows {
                found.extend(Ceiling::of(&limit).map(|it| Ceiling { is_shared: true, ..it }));
            } else if limit.is_passed()
                && (grows || (limit.stops_the_job() && asked != Some(limit.asked)))
            {
                found.extend(Ceiling::of(&limit));
            }
        }
    }
    found.into_iter().min_by_key(|ceiling| !ceiling.is_shared)
}

/// Slurm's limits, and two of a partition that it applies only to the nodes, or not per GPU.
fn limits<'a>(job: &Job<'a>, terms: &Terms<'a>) -> Vec<Limit<'a>> {
    let booked = |threads| booked_cores(job, threads).saturating_mul(threads);
    let cpus = threads_per_core(job).into_iter().map(booked).max();
    let is_per_gpu = matches!(job.options.memory, Some(MemoryRequest::PerGpu(_)));
    let memory = job.measure(Amount::Mem, Extreme::Largest).filter(|_| is_per_gpu);
    let most_cpus = terms.partition.max_cpus_per_socket.and_then(|_| {
        job.nodes_in(terms.partition_name).filter_map(|it| terms.partition.most_cpus_on(it)).min()
    });
    let of_nodes = [
        (Counted::Cpus, most_cpus.or(terms.partition.max_cpus_per_node), cpus),
        (Counted::Memory, terms.partition.max_mem_per_node, memory.map(|mib| mib.ceil())),
    ];
    let mut limits = job.limits(terms);
    limits.extend(of_nodes.into_iter().filter_map(|(counted, figure, asked)| {
        let (setter, figure) = (Setter::Partition(terms.partition_name), figure?);
        Some(Limit { setter, counted, scope: Scope::Node, figure, asked: asked? })
    }));
    limits
}

/// The job where the last rule will leave it, with the most CPUs that it may be counted for.
fn as_counted<'a>(job: &Job<'a>) -> Job<'a> {
    let (shape, mut options) = (&job.shape, Options::clone(&job.options));
    if let Some(route) = &job.hindsight.route {
        for field in Hindsight::ROUTE {
            options.set(field, route.get(field).cloned());
        }
    }
    // From 23.11, each node gives the CPUs of the one with the most GPUs.
    let is_even = options.gpus_per(Per::Node).next().is_some();
    if let Some(each) = options.cpus_per_gpu.filter(|_| !is_even && shape.nodes > 1) {
        let on_node = job.across_pools(Extreme::Largest, |pool| job.node_gpus(pool));
        let most = shape.gpus.saturating_sub(shape.nodes - 1).min(on_node.unwrap_or(u64::MAX));
        options.cpus_per_node = options.cpus_per_node.max(Some(each.saturating_mul(most)));
    }
    job.with(options)
}

/// Whether `MaxMemPerCPU` makes Slurm multiply the job's CPUs per task.
pub(super) fn gets_cpus_for_its_memory(job: &Job<'_>) -> bool {
    let Some(MemoryRequest::PerCpu(each)) = job.options.memory else { return false };
    job.max_mem_per_cpu().is_some_and(|cap| each.0 > cap)
}

/// The largest part of a default that passes no limit, with the limit that it then touches.
pub(super) fn lowered<'a>(job: &Job<'a>, wanted: &Job<'a>) -> Option<(Job<'a>, Ceiling)> {
    let mut ceiling = passed(job, wanted).filter(|ceiling| !ceiling.is_shared)?;
    let (amount, mut too_much) = written(job, wanted)?;
    let with = |value| {
        let mut options = Options::clone(&wanted.options);
        write(&mut options, amount, value).ok().map(|()| job.with(options))
    };
    let mut enough = 0;
    while too_much - enough > 1 {
        let value = enough + (too_much - enough) / 2;
        match passed(job, &with(value)?) {
            Some(passed) => (ceiling, too_much) = (passed, value),
            None => enough = value,
        }
    }
    let lowered = with(Some(enough).filter(|&value| value > 0)?)?;
    let is_worth_it =
        beats_slurms_default(job, &lowered) || matches!(job.prospect(), Prospect::Stuck(_));
    is_worth_it.then_some((lowered, ceiling))
}

/// The option in which a default of that kind was written, and its value.
fn written(job: &Job<'_>, wanted: &Job<'_>) -> Option<(Amount, u64)> {
    let options = &wanted.options;
    let changes = |subject| !job.options.agrees(options, subject);
    if changes(Subject::Memory) {
        let whole = || wanted.across_pools(Extreme::Largest, |pool| pool.total(Resource::Memory));
        let memory = options.memory?;
        Some((memory.amount(), Some(memory.size().0).filter(|&mib| mib > 0).or_else(whole)?))
    } else if changes(Subject::Cpus) {
        let per_task = options.cpus_per_task.map(|cpus| (Amount::CpusPerTask, cpus));
        per_task.or(options.cpus_per_gpu.map(|cpus| (Amount::CpusPerGpu, cpus)))
    } else if changes(Subject::Time) {
        Some((Amount::Time, options.time?.0.into()))
    } else {
        let gpus = options.gpus().next().filter(|_| !job.options.has_gpus())?;
        Some((if gpus.per == Per::Job { Amount::Gpus } else { Amount::GpusPerNode }, gpus.count))
    }
}

/// Whether the default is known to give more than the job would get without it.
pub(super) fn beats_slurms_default<'a>(job: &Job<'a>, filled: &Job<'a>) -> bool {
    let (job, filled) = (as_counted(job), as_counted(filled));
    let changes = |subject| !job.options.agrees(&filled.options, subject);
    let has_gpus = job.options.has_gpus();
    let beats = |terms: &Terms<'_>| {
        let mut options = Options::clone(&job.options);
        options.memory = options.memory.or(Some(terms.default_memory(has_gpus)));
        if has_gpus && !options.states(Subject::Cpus) {
            options.cpus_per_gpu = terms.partition.def_cpu_per_gpu;
        }
        let threads = threads_per_core(&job).pop().unwrap_or(1);
        options.cpus_per_node = Some(usable_cpus(&job.with(options.clone()), threads));
        let own = job.with(options);
        if changes(Subject::Memory) {
            let [own, filled] = [&own, &filled].map(|it| it.measure(Amount::Mem, Extreme::Largest));
            filled > own
        } else if changes(Subject::Cpus) {
            filled.shape.cpus_per_node > own.shape.cpus_per_node
        } else {
            filled.options.time.is_none_or(|time| u64::from(time.0) > terms.default_time())
                || !changes(Subject::Time)
        }
    };
    job.terms().is_some_and(|all| all.iter().all(beats))
}
