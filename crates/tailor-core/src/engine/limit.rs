//! Amounts outside their bounds, and the nearest request that is inside.

use std::iter;

use super::assign::write;
use super::honour::outgrows;
use crate::base::units::Ratio;
use crate::placement::{Extreme, Job};
use crate::policy::{Bounds, Quantity};
use crate::request::{NodeRange, Options, Per, Shape};
use crate::vocabulary::{Amount, Field, Subject};

/// A bound that a job does not keep.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Breach {
    pub amount: Amount,
    pub side: Side,
    pub bound: Quantity,
    /// The job's own amount.
    pub value: Ratio,
    /// The node count of the allocation that has `value`, if the job does not ask for as much.
    pub granted_on: Option<u64>,
}

/// An end of a `limit`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Min,
    Max,
}

impl Side {
    /// Among several possible shares, the one that is kindest to the job.
    pub fn lenient(self) -> Extreme {
        if self == Self::Min { Extreme::Smallest } else { Extreme::Largest }
    }

    /// Rounds a bound on this side towards the inside.
    pub fn round_inwards(self, bound: Ratio) -> u64 {
        if self == Self::Min { bound.ceil() } else { bound.floor() }
    }
}

pub(crate) fn breach(job: &Job<'_>, Bounds { amount, min, max }: Bounds) -> Option<Breach> {
    let check = |job: &Job<'_>, side: Side, bound: Quantity| {
        let (value, limit) =
            (job.measure(amount, side.lenient())?, job.resolve(amount, bound, side.lenient())?);
        let is_outside = if side == Side::Min { value < limit } else { value > limit };
        let granted_on = job.is_granted().then_some(job.shape.nodes);
        is_outside.then_some(Breach { amount, side, bound, value, granted_on })
    };
    let above = |max| {
        let mut allocations = iter::once(job).chain(job.as_granted().allocations(amount));
        allocations.find_map(|one| check(one, Side::Max, max))
    };
    min.and_then(|min| check(job, Side::Min, min)).or_else(|| above(max?))
}

/// The options with the breached amount moved to `target`, if that ends up within `bounds`.
pub(crate) fn moved(
    job: &Job<'_>,
    breach: &Breach,
    target: Quantity,
    bounds: Bounds,
) -> Option<Options> {
    let larger = (breach.side == Side::Max).then(|| job.as_granted().allocations(breach.amount));
    let mut allocations = iter::once(job).chain(larger.into_iter().flatten());
    allocations.find_map(|allocation| moved_in(allocation, breach, target, bounds))
}

fn moved_in(
    job: &Job<'_>,
    &Breach { amount, side, .. }: &Breach,
    target: Quantity,
    bounds: Bounds,
) -> Option<Options> {
    let mut target = job.resolve(amount, target, side.lenient())?;
    if (amount, side) == (Amount::Time, Side::Max) && job.options.time.is_none() {
        // Slurm's default fits each partition of a list, and so must the time that replaces it.
        let allowed = job.terms().into_iter().flatten().filter_map(|it| it.partition.max_time);
        target = allowed.map(Ratio::from).fold(target, Ratio::min);
    }
    let passing = |options| {
        let moved = job.with(options);
        (breach(&moved, bounds).is_none() && !outgrows(job, &moved))
            .then(|| moved.options.into_owned())
    };
    // A list of nodes overrides any other way of making the job smaller.
    let names_nodes = job.options.text(Field::Nodelist).is_some();
    let rewritten =
        rewritten(job, bounds, target, side).filter(|_| !names_nodes || amount != Amount::Nodes);
    rewritten.and_then(passing).or_else(|| passing(evened(job, amount)?)).or_else(|| {
        let factor = target.over(job.measure(amount, side.lenient())?.ceil());
        passing(scaled(job, factor).filter(|_| side == Side::Max && !names_nodes)?)
    })
}

/// The options without `--exclusive` or `--nodelist`, if the job then keeps `bounds`.
pub(crate) fn loosened(job: &Job<'_>, bounds: Bounds) -> Option<Options> {
    let shared = Options { sharing: None, ..Options::clone(&job.options) };
    let mut anywhere = Options::clone(&job.options);
    anywhere.forget_nodelist();
    [shared, anywhere].into_iter().find(|options| {
        *options != *job.options && breach(&job.with(options.clone()), bounds).is_none()
    })
}

/// The options with the one that states the bounded amount set to `target`.
fn rewritten(job: &Job<'_>, bounds: Bounds, target: Ratio, side: Side) -> Option<Options> {
    let amount = bounds.amount;
    let mut options = Options::clone(&job.options);
    if amount.subject() == Subject::Gres && options.gpus().count() == 1 {
        recount_gpus(job, &mut options, amount, target, side)?;
    } else {
        let (spelling, value) = in_own_spelling(job, amount, target, side)?;
        let value = Some(side.round_inwards(value)).filter(|&value| value > 0)?;
        write(&mut options, spelling, value).ok()?;
        // A range's upper end breaks no minimum, but would let a job back over a maximum.
        if (spelling, side) == (Amount::Nodes, Side::Min) {
            let allowed = bounds.max.and_then(|max| job.resolve(amount, max, side.lenient()));
            let most = job.options.nodes.and_then(|range| range.max).unwrap_or(value);
            let most = allowed.map_or(most, |allowed| most.min(allowed.floor()));
            options.nodes = Some(NodeRange { min: value, max: Some(most.max(value)) });
        }
    }
    Some(options)
}

/// The same GPUs, stated per node, which leaves Slurm no say in where they go.
fn evened(job: &Job<'_>, amount: Amount) -> Option<Options> {
    let (mut options, asked) = (Options::clone(&job.options), Shape::stated(&job.options));
    let is_open = options.gpus().all(|gpu| matches!(gpu.per, Per::Job | Per::Socket));
    let is_even = asked.gpus_per_node.checked_mul(asked.nodes) == Some(asked.gpus);
    if amount.subject() != Subject::Gres || !is_open || !is_even {
        return None;
    }
    write(&mut options, Amount::GpusPerNode, asked.gpus_per_node).ok().map(|()| options)
}

/// The same job on fewer nodes and with fewer tasks, in proportion.
fn scaled(job: &Job<'_>, factor: Ratio) -> Option<Options> {
    let mut options = Options::clone(&job.options);
    let stated =
        [(Amount::Nodes, options.nodes.map(|range| range.min)), (Amount::Ntasks, options.ntasks)];
    for (amount, count) in stated.into_iter().filter_map(|(amount, count)| Some((amount, count?))) {
        write(&mut options, amount, Some(factor.times(count).floor()).filter(|&n| n > 0)?).ok()?;
    }
    Some(options)
}

fn recount_gpus(
    job: &Job<'_>,
    options: &mut Options,
    amount: Amount,
    target: Ratio,
    side: Side,
) -> Option<()> {
    let shape = &job.shape;
    let total = if amount == Amount::Gpus { target } else { target.times(shape.nodes) };
    let gpu = options.gres.iter_mut().find(|item| item.is_gpu())?;
    gpu.count = side.round_inwards(match gpu.per {
        Per::Job => total,
        Per::Node => total.over(shape.nodes),
        Per::Socket => total.over(shape.nodes).over(job.options.sockets_per_node.unwrap_or(1)),
        Per::Task => total.over(shape.tasks),
    });
    options.retain_gres(|item| item.count > 0);
    // Rounding must not take away the last GPU.
    (options.has_gpus() || total == 0.into()).then_some(())
}

/// `amount = target`, restated in the option that the user chose for it.
fn in_own_spelling(
    job: &Job<'_>,
    amount: Amount,
    target: Ratio,
    side: Side,
) -> Option<(Amount, Ratio)> {
    let (shape, options) = (&job.shape, &job.options);
    Some(match amount.subject() {
        Subject::Cpus => {
            let gpus = if job.has_only_shards() { shape.nodes } else { shape.gpus };
            let owners = [
                (Amount::CpusPerTask, shape.tasks),
                (Amount::CpusPerGpu, gpus),
                (Amount::CpusPerNode, shape.nodes),
            ];
            let total =
                target.times(owners.iter().find(|(per, _)| *per == amount).map_or(1, |o| o.1));
            if options.cpus_per_gpu.is_some() {
                (Amount::CpusPerGpu, total.over(shape.gpus))
            } else if total < shape.tasks.into() {
                in_own_spelling(
                    job,
                    Amount::Ntasks,
                    total.over(options.cpus_per_task.unwrap_or(1)),
                    side,
                )?
            } else {
                (Amount::CpusPerTask, total.over(shape.tasks))
            }
        }
        Subject::Memory => {
            let unstated = if job.has_only_shards() { Amount::Mem } else { amount };
            // The components of a job have to agree, and the others may have Slurm's default.
            let is_bound = options.memory.is_some() || job.request.fields.het_job_offset.is_some();
            let spelling = job.memory_spelling(options).filter(|_| is_bound).unwrap_or(unstated);
            let on_node = target.times(job.memory_owners(amount, side.lenient())?);
            (spelling, on_node.over(job.memory_owners(spelling, side.lenient())?))
        }
        Subject::Tasks
            if amount == Amount::Ntasks
                && options.ntasks.is_none()
                && options.ntasks_per_node.is_some() =>
        {
            (Amount::NtasksPerNode, target.over(shape.nodes))
        }
        Subject::Tasks | Subject::Gres | Subject::Nodes | Subject::Time | Subject::Array => {
            (amount, target)
        }
        Subject::Field(_) | Subject::Multithread => (amount, target),
        Subject::Constraint | Subject::Exclusive => {
            return None;
        }
    })
}
