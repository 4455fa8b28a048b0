//! Whether a correction would hold in the allocation and in the job's steps.
//!
//! The controller builds the allocation from the corrected request, but srun builds each step
//! from its own options and variables. These are the cases where the two would disagree.

use super::ceiling::Ceiling;
use crate::base::hosts::share_a_host;
use crate::base::units::BadSpelling;
use crate::placement::{Job, Need};
use crate::request::{Gres, MemoryRequest, Options, Per, Shape};
use crate::vocabulary::{Amount, Field, Subject};

/// The largest counts that fit Slurm's fields, below the two markers.
const MAX_SHORT_COUNT: u64 = u16::MAX as u64 - 2;
const MAX_LONG_COUNT: u64 = u32::MAX as u64 - 2;

/// Why a correction is not made.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Obstacle {
    /// A share or a placeholder has no usable value for this job.
    Unknown,
    /// The option is per GPU, and the job has none.
    NoGpu,
    /// The option exists only for a batch script.
    NoBatchStep,
    /// A heterogeneous job takes the option from its first component.
    FirstComponentOnly,
    /// Steps would find two kinds of memory option, one from another component, and abort.
    ComponentsShareMemoryKind,
    /// The client would go on using the value that the user typed.
    ClientKeepsValue,
    /// Steps would go on using the value that the user typed, even in a batch job.
    StepsKeepValue,
    ChangesTaskCount,
    MixedGpuTypes,
    /// A placeholder holds text that Slurm would not take in the option of that name.
    BadValue(&'static str),
    /// Slurm would refuse the result, or no node could run it.
    DoesNotFit,
    /// A step may be sized from the allocation, or count on what that is without the correction.
    ScriptSizesSteps,
    /// A step of the script asks for more CPUs than would be left to it.
    StarvesAStep,
    /// The request ties its CPUs to cores, sockets or GPUs.
    BindsCpus,
    /// Memory follows the CPUs, of which fewer would count.
    LowersMemory,
    /// An exclusive job has every CPU, so that only its steps would notice.
    HasWholeNode,
    AboveLimit(Ceiling),
    /// The cluster file shows that Slurm would never start the result.
    CannotRun,
}

impl Obstacle {
    /// Whether the job would fare no better if its owner typed the correction.
    pub fn stops_the_job(self) -> bool {
        matches!(self, Self::AboveLimit(_) | Self::CannotRun | Self::StarvesAStep)
    }

    /// Whether the rule has no bearing on this job, so that even `set` lets it pass.
    pub fn is_moot(self) -> bool {
        matches!(
            self,
            Self::Unknown
                | Self::NoGpu
                | Self::NoBatchStep
                | Self::FirstComponentOnly
                | Self::HasWholeNode
        )
    }
}

impl From<BadSpelling> for Obstacle {
    fn from(_: BadSpelling) -> Self {
        Self::Unknown
    }
}

/// Completes `wanted` with the task count that keeps tasks from multiplying.
///
/// A step that knows its CPUs per task but not its task count fills the allocation, which
/// grows with `--exclusive` and with rounding up to whole cores.
pub(crate) fn pin_tasks(job: &Job<'_>, wanted: &mut Options) {
    let request = job.request;
    let known_to_steps = if request.steps_follow() { &*wanted } else { &request.options };
    let grows = (wanted.is_exclusive() && !job.options.is_exclusive())
        || (wanted.cpus_per_task != job.options.cpus_per_task && request.steps_follow());
    if known_to_steps.cpus_per_task.is_some()
        && grows
        && !wanted.states(Subject::Tasks)
        && !gpus_imply_tasks(wanted)
    {
        let shape = Shape::stated(wanted);
        if shape.nodes_are_settled {
            wanted.ntasks = Some(shape.nodes);
        } else {
            wanted.ntasks_per_node = Some(1);
        }
    }
}

/// What stands in the way of turning this job into `wanted`, whose tasks are pinned.
pub(crate) fn obstacle(job: &Job<'_>, corrected: &Job<'_>) -> Option<Obstacle> {
    if Shape::stated(&corrected.options).tasks == Shape::stated(&job.options).tasks {
        obstacle_besides_tasks(job, corrected)
    } else {
        Some(Obstacle::ChangesTaskCount)
    }
}

/// As [`obstacle`], for a `set` that names `ntasks`. From version 2 it may change their count,
/// where steps will hear of it and no other option gives that count too.
pub(crate) fn obstacle_to_recount(job: &Job<'_>, corrected: &Job<'_>) -> Option<Obstacle> {
    let wanted = &corrected.options;
    let follows_gpus = wanted.ntasks_per_gpu.is_some() || gpus_imply_tasks(wanted);
    if job.cluster.site.follows_slurm && job.request.steps_follow() && !follows_gpus {
        obstacle_besides_tasks(job, corrected)
    } else {
        obstacle(job, corrected)
    }
}

fn gpus_imply_tasks(options: &Options) -> bool {
    [Per::Task, Per::Job].iter().all(|&per| options.gpus_per(per).next().is_some())
}

fn obstacle_besides_tasks(job: &Job<'_>, corrected: &Job<'_>) -> Option<Obstacle> {
    let (request, wanted) = (job.request, &*corrected.options);
    let (before, after) = (Shape::stated(&job.options), Shape::stated(wanted));
    if (!slurm_accepts(wanted, &after) && slurm_accepts(&job.options, &before))
        || outgrows(job, corrected)
        || excludes_a_named_node(job, wanted)
        || (splits_a_segment(job, &after) && !splits_a_segment(job, &before))
        || (wanted.gres != job.options.gres && !takes_spellings(job, wanted))
    {
        Some(Obstacle::DoesNotFit)
    } else if steps_keep_a_value(&request.options, wanted) {
        Some(Obstacle::StepsKeepValue)
    } else if mixes_memory_kinds(job, wanted) {
        Some(Obstacle::ComponentsShareMemoryKind)
    } else if !request.steps_follow() && client_keeps_a_value(job, wanted) {
        Some(Obstacle::ClientKeepsValue)
    } else {
        None
    }
}

/// Whether `corrected` is too large for the candidate pools where this job was not.
pub(crate) fn outgrows(job: &Job<'_>, corrected: &Job<'_>) -> bool {
    // A partition is the administrator's choice of hardware, whether or not pools describe it.
    job.options.agrees(&corrected.options, Subject::Field(Field::Partition))
        && [Need::Gpus, Need::Cpus, Need::Memory]
            .into_iter()
            .any(|need| !corrected.has_room(need) && job.has_room(need))
}

/// A job larger than its `--segment` is made of whole ones.
fn splits_a_segment(job: &Job<'_>, shape: &Shape) -> bool {
    let size = job.request.fields.segment_size.map(u64::from).filter(|&size| size > 0);
    size.is_some_and(|size| shape.nodes > size && shape.nodes % size != 0)
}

/// Whether the cluster's `SelectType` takes options per GPU, and GPUs per anything but a node.
pub(super) fn has_cons_tres(job: &Job<'_>) -> bool {
    let stated = job.cluster.inventory().and_then(|it| it.settings.select_type.as_deref());
    !matches!(stated, Some("linear" | "cons_res"))
}

fn takes_spellings(job: &Job<'_>, wanted: &Options) -> bool {
    has_cons_tres(job) || wanted.gres.iter().all(|item| item.per == Per::Node)
}

fn excludes_a_named_node(job: &Job<'_>, wanted: &Options) -> bool {
    let lists = [Field::Nodelist, Field::Exclude];
    let [Some(named), Some(excluded)] = lists.map(|list| wanted.text(list)) else {
        return false;
    };
    lists.iter().any(|&list| !job.options.agrees(wanted, Subject::Field(list)))
        && share_a_host(named, excluded)
}

/// In a heterogeneous job, srun reads the `SLURM_MEM_PER_*` of the first component as well as
/// of its own. What the others ask for is not known here.
fn mixes_memory_kinds(job: &Job<'_>, wanted: &Options) -> bool {
    let request = job.request;
    let kind = |options: &Options| job.memory_spelling(options);
    // Memory per GPU leaves no variable, so it takes nothing from the other components.
    let is_harmless = !request.is_later_component() && kind(wanted) == Some(Amount::MemPerGpu);
    request.fields.het_job_offset.is_some()
        && kind(wanted) != kind(&request.options)
        && !is_harmless
}

fn client_keeps_a_value(job: &Job<'_>, wanted: &Options) -> bool {
    let request = job.request;
    let typed = &request.options;
    let replaces = |subject| typed.states(subject) && !typed.agrees(wanted, subject);
    let is_kept = |item: &Gres| {
        let narrows = |new: &Gres| item.kind.is_none() || item.kind == new.kind;
        (wanted.gres.iter()).any(|new| {
            (new.per, &new.name, new.count) == (item.per, &item.name, item.count) && narrows(new)
        })
    };
    [Subject::Cpus, Subject::Nodes, Subject::Tasks, Subject::Field(Field::Nodelist)].into_iter().any(replaces)
        || (matches!(typed.memory, Some(MemoryRequest::PerGpu(_))) && replaces(Subject::Memory))
        || (request.is_interactive() && replaces(Subject::Field(Field::Chdir)))
        || !typed.gres.iter().all(is_kept)
        // The client would not learn of a pinned task count.
        || (typed.cpus_per_task.is_some() && !typed.agrees(wanted, Subject::Tasks))
}

/// The controller refuses other requests, or cannot hold their counts.
fn slurm_accepts(options: &Options, shape: &Shape) -> bool {
    let short_counts = [options.cpus_per_task, options.cpus_per_gpu, options.ntasks_per_node];
    let shares_gpus = options.shards().next().is_some();
    let has_cpus_for_tasks =
        |each: u64| each.saturating_mul(shape.gpus) >= shape.tasks && options.gpu_kinds().len() < 2;
    let most_nodes = [
        options.nodes.and_then(|range| range.max),
        Some(shape.tasks),
        options.has_gpus().then_some(shape.gpus),
    ];
    short_counts.into_iter().flatten().all(|count| count <= MAX_SHORT_COUNT)
        && shape.cpus.max(shape.tasks).max(shape.nodes) <= MAX_LONG_COUNT
        && !(shares_gpus && options.has_gpus())
        && options.cpus_per_gpu.is_none_or(has_cpus_for_tasks)
        && most_nodes.into_iter().flatten().all(|most| shape.nodes <= most)
        // Licences are listed with "and" or with "or", never both.
        && !options.text(Field::Licenses).is_some_and(|list| list.contains('|') && list.contains(','))
}

/// Threads and GPUs per task reach steps through bindings that the controller cannot rewrite.
fn steps_keep_a_value(typed: &Options, wanted: &Options) -> bool {
    let per_task = |options: &Options| {
        options.gpus_per(Per::Task).fold(0_u64, |sum, gpu| sum.saturating_add(gpu.count))
    };
    (typed.threads.is_some() && typed.threads != wanted.threads)
        || per_task(typed) != per_task(wanted)
}
