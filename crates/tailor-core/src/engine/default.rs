//! A `default`, which nobody asked for, is written only where it can be shown to do no harm.

use super::act::{Act, Cause};
use super::assign::assigned;
use super::ceiling::{self, Ceiling};
use super::decision::Decision;
use super::honour::{Obstacle, obstacle, pin_tasks};
use super::room::lacks_room;
use super::steps::{gpus_resize_steps, keeps_steps, queues_steps, threads_per_core, usable_cpus};
use crate::placement::{Hindsight, Job, Prospect, Terms};
use crate::policy::Assignment;
use crate::request::{MemoryRequest, Options, Per, Threads};
use crate::vocabulary::{Field, Flag, JobFields, Key, Subject};

/// The job with the default, and the limit to which that had to be lowered, if any.
pub(super) fn filled<'a>(
    job: &Job<'a>,
    assignment: &Assignment,
) -> Result<(Job<'a>, Option<Ceiling>), Obstacle> {
    let mut wanted = assigned(job, assignment)?;
    if wanted == *job.options {
        return Ok((job.with(wanted), None));
    }
    pin_tasks(job, &mut wanted);
    let wanted = job.with(wanted);
    obstacle(job, &wanted).map_or(Ok(()), Err)?;
    // Where a job runs, and who pays for it, is the site's choice. A variable passes no limit.
    if is_rerouted(&job.options, &wanted.options) || matches!(assignment.key(), Key::Variable(_)) {
        return Ok((wanted, None));
    }
    harm(job, &wanted).map_or(Ok(()), Err)?;
    let Some(ceiling) = ceiling::passed(job, &wanted) else {
        return ceiling::hindrance(job, &wanted).map_or(Ok((wanted, None)), Err);
    };
    let is_harmless = |lowered: &Job<'a>| {
        obstacle(job, lowered).or(harm(job, lowered)).or(ceiling::hindrance(job, lowered)).is_none()
    };
    match ceiling::lowered(job, &wanted) {
        Some((lowered, ceiling)) if is_harmless(&lowered) => Ok((lowered, Some(ceiling))),
        _ => Err(Obstacle::AboveLimit(ceiling)),
    }
}

fn is_rerouted(before: &Options, after: &Options) -> bool {
    Hindsight::ROUTE.iter().any(|&field| !before.agrees(after, Subject::Field(field)))
}

/// What makes a default better left out, although Slurm would obey it.
fn harm<'a>(job: &Job<'a>, wanted: &Job<'a>) -> Option<Obstacle> {
    let changes = |subject| !job.options.agrees(&wanted.options, subject);
    let resizes = changes(Subject::Cpus) || changes(Subject::Multithread);
    let grows = resizes || changes(Subject::Exclusive) || changes(Subject::Nodes);
    let gets_gpus = wanted.options.has_gpus() && !job.options.has_gpus();
    let spreads = wanted.shape.nodes != job.shape.nodes && job.options.has_gpus();
    // 22.05 rounds these down, even to no GPU, and then refuses whatever is per GPU.
    let Options { ntasks, ntasks_per_gpu, .. } = *job.options;
    let has_part_of_a_gpu = job.options.gpus().next().is_none()
        && ntasks.zip(ntasks_per_gpu).is_some_and(|(tasks, each)| tasks < each);
    if (wanted.pools.is_empty() && !job.pools.is_empty())
        || wanted.options.time_min != job.options.time_min
        // Slurm cancels a job whose time limit would take it past its deadline.
        || (changes(Subject::Time) && job.request.fields.has_deadline)
        || (changes(Subject::Nodes) && has_topology(job, wanted))
        || (job.options.spread_job && (changes(Subject::Nodes) || gets_gpus))
        || ((spreads || has_part_of_a_gpu) && (resizes || changes(Subject::Memory)))
    {
        Some(Obstacle::DoesNotFit)
    } else if may_strand(job, wanted) || lacks_room(job, wanted) {
        Some(Obstacle::CannotRun)
    } else if changes(Subject::Multithread) && job.hindsight.keeps_threads {
        Some(Obstacle::LowersMemory)
    } else if resizes && binds_cpus(job, wanted) {
        Some(Obstacle::BindsCpus)
    } else if (grows && !keeps_steps(job, wanted))
        || gpus_resize_steps(job, wanted)
        || (changes(Subject::Memory) && queues_steps(job, wanted))
    {
        Some(Obstacle::ScriptSizesSteps)
    } else {
        let may_starve = changes(Subject::Memory)
            && job.request.steps().iter().any(|step| step.states_memory)
            && !ceiling::beats_slurms_default(job, wanted);
        may_starve.then_some(Obstacle::ScriptSizesSteps)
    }
}

/// Whether the default names something that the cluster may lack: a licence, a feature, a size of
/// processor. Sizes that have a limit are weighed against it instead.
fn may_strand(job: &Job<'_>, wanted: &Job<'_>) -> bool {
    let changes = |subject| !job.options.agrees(&wanted.options, subject);
    if [Subject::Memory, Subject::Cpus, Subject::Time].into_iter().any(changes) {
        return false;
    }
    match wanted.prospect() {
        Prospect::Runs => false,
        Prospect::Stuck(hindrance) => {
            hindrance.may_be_outdated() && !matches!(job.prospect(), Prospect::Stuck(_))
        }
        Prospect::Unknown => {
            [Subject::Field(Field::CoresPerSocket), Subject::Multithread].into_iter().any(changes)
                && job.prospect() == Prospect::Runs
        }
    }
}

/// Whether the request ties CPUs to tasks, sockets or GPUs in such a way that, with more of them
/// or with fewer threads, some release of Slurm refuses the job, holds it, or sizes it wrongly.
fn binds_cpus(job: &Job<'_>, wanted: &Job<'_>) -> bool {
    let (fields, before, after) = (&job.request.fields, &job.options, &wanted.options);
    let spares_threads =
        before.threads != after.threads && matches!(after.threads, Some(Threads::PerCore(_)));
    let has_gpus_per_task = after.gpus_per(Per::Task).next().is_some() && job.shape.tasks > 1;
    let counts_tasks_by_gpu = after.ntasks_per_gpu.is_some() && !fields.ntasks_set;
    has_topology(job, wanted)
        || wanted.terms().is_some_and(|all| all.iter().any(Terms::takes_sockets))
        || after.overcommit
        || (matches!(after.threads, Some(Threads::PerCore(_))) && after.cpus_per_node.is_some())
        || (spares_threads && (after.cpus_per_gpu.is_some() || has_gpus_per_task))
        || (before.cpus_per_task != after.cpus_per_task && counts_tasks_by_gpu)
        || ceiling::gets_cpus_for_its_memory(job)
}

fn has_topology(job: &Job<'_>, wanted: &Job<'_>) -> bool {
    let fields = &job.request.fields;
    fields.enforce_binding
        || fields.ntasks_per_core.is_some_and(|tasks| tasks != JobFields::ANY_TASKS_PER_CORE)
        || fields.ntasks_per_socket.or(fields.sockets_per_node).is_some()
        || wanted.options.get(Field::CoresPerSocket).is_some()
}

/// What a second pass must know, if the rules below a default have made it harmful.
pub(super) fn hindsight(submitted: &Job<'_>, decision: &Decision<'_>) -> Option<Hindsight> {
    let defaults = decision.deeds.iter().flat_map(|deed| {
        deed.acts.iter().filter_map(move |act| match act {
            Act::Correct { cause: Cause::Default(it) | Cause::Lowered(it, _), .. } => {
                Some((deed, it.key()))
            }
            _ => None,
        })
    });
    let (mut spares_threads_quietly, mut came_too_early) = (false, false);
    for (deed, key) in defaults {
        let is_quiet = deed.author.rule().is_some_and(|rule| rule.quiet);
        spares_threads_quietly |= is_quiet && key == Key::Flag(Flag::Multithread);
        let is_route = |field: Field| Hindsight::ROUTE.contains(&field);
        came_too_early |= !key.field().is_some_and(is_route)
            && submitted.cluster.inventory().is_some()
            && is_rerouted(&deed.job.options, &decision.job.options);
    }
    let keeps_threads = spares_threads_quietly && has_less_memory(submitted, &decision.job);
    let route = came_too_early.then(|| Options::clone(&decision.job.options).into());
    (keeps_threads || came_too_early).then_some(Hindsight { keeps_threads, route })
}

/// Memory per CPU counts all the threads of a job's cores, or only those that it may use.
fn has_less_memory(submitted: &Job<'_>, job: &Job<'_>) -> bool {
    let is_per_cpu = |memory| matches!(memory, MemoryRequest::PerCpu(_));
    let by_default = || {
        let has_gpus = job.options.has_gpus();
        job.terms().is_none_or(|all| all.iter().any(|it| is_per_cpu(it.default_memory(has_gpus))))
    };
    let per_task = |job: &Job<'_>| job.options.cpus_per_task.unwrap_or(1);
    let Job { shape, options, .. } = submitted;
    // Any node may then be left with a core that is not full.
    let may_be_uneven = shape.nodes > 1 && options.ntasks.is_some();
    job.options.memory.map_or_else(by_default, is_per_cpu)
        && threads_per_core(job).into_iter().any(|threads| {
            usable_cpus(job, threads) < usable_cpus(submitted, threads)
                || (may_be_uneven && per_task(job) < per_task(submitted).next_multiple_of(threads))
        })
}
