//! Other sizes to try for a stuck job: each option behind the figure at fault, scaled to fit.

use super::Stuck;
use crate::base::units::{Memory, Minutes, Ratio};
use crate::placement::{Counted, Hindrance, Lack, Limit, Misfit, Scope, Terms};
use crate::request::{Gres, MemoryRequest, NodeRange, Options, Per, license_counts};
use crate::vocabulary::{Field, Subject, Value};

/// A figure of the job's, and what it has to become.
struct Gap<'h, 'a> {
    counted: &'h Counted<'a>,
    asked: u64,
    bound: u64,
    /// Whether the figure is the product of an amount and the job's minutes.
    is_over_time: bool,
    is_per_node: bool,
}

impl<'h, 'a> Gap<'h, 'a> {
    fn of(hindrance: &'h Hindrance<'a>) -> Option<Self> {
        let (counted, asked, bound, scope) = match hindrance {
            Hindrance::Limit(Limit { counted, asked, figure, scope, .. }) => {
                (counted, asked, figure, *scope)
            }
            Hindrance::Misfit(_, Misfit { lack: Lack::OnNode { counted, asked, has }, .. }) => {
                (counted, asked, has, Scope::Node)
            }
            Hindrance::Misfit(_, Misfit { lack: Lack::InAll { counted, asked, has, .. }, .. }) => {
                (counted, asked, has, Scope::Job)
            }
            _ => return None,
        };
        let (is_over_time, is_per_node) = (scope == Scope::Minutes, scope == Scope::Node);
        Some(Self { counted, asked: *asked, bound: *bound, is_over_time, is_per_node })
            .filter(|gap| gap.asked > 0 && gap.bound > 0)
    }

    /// `value` in proportion, and at least 1.
    fn scale(&self, value: u64) -> u64 {
        let exact = Ratio::new(self.bound, self.asked).times(value);
        if self.bound < self.asked { exact.floor().max(1) } else { exact.ceil() }
    }
}

/// The same tasks on more nodes.
pub(super) fn spread(stuck: &Stuck<'_>) -> Vec<Options> {
    let typed = &stuck.typed;
    let wider = || {
        let Hindrance::Misfit(..) = stuck.hindrance else { return None };
        let gap = Gap::of(&stuck.hindrance).filter(|gap| *gap.counted == Counted::Cpus)?;
        let nodes = Ratio::new(gap.asked, gap.bound).times(typed.nodes?.max?).ceil();
        let has_tasks = typed.ntasks >= Some(nodes) && typed.ntasks_per_node.is_none();
        has_tasks.then(|| resized(stuck, |options| options.nodes = Some(exactly(nodes))))
    };
    Vec::from_iter(wider())
}

/// The job with less, or for a floor with more, of what is at fault.
pub(super) fn mends(stuck: &Stuck<'_>) -> Vec<Options> {
    if let Hindrance::Licences { name, has, .. } = stuck.hindrance {
        return Vec::from_iter(with_licences(stuck, name, has));
    }
    let Some(gap) = &Gap::of(&stuck.hindrance) else { return Vec::new() };
    let left = &*stuck.job.options;
    let count = |of: fn(&mut Options) -> &mut Option<u64>| {
        let mut left = left.clone();
        let scaled = gap.scale((*of(&mut left))?);
        Some(resized(stuck, |options| *of(options) = Some(scaled)))
    };
    let cpus = || {
        [
            count(|it| &mut it.cpus_per_task),
            count(|it| &mut it.cpus_per_gpu),
            count(|it| &mut it.cpus_per_node),
        ]
    };
    let tasks = || [count(|it| &mut it.ntasks_per_node), count(|it| &mut it.ntasks)];
    let nodes = || with_nodes(stuck, gap).filter(|_| !gap.is_per_node);
    let shared = || left.is_exclusive().then(|| stuck.with(|options| options.sharing = None));
    let gres = |label: &str| with_gres(stuck, gap, label);

    let mut candidates = Vec::from_iter(gap.is_over_time.then(|| with_time(stuck, gap)));
    match gap.counted {
        Counted::Time => candidates.push(with_time(stuck, gap)),
        Counted::Nodes => {
            candidates.push(nodes());
            candidates.extend(tasks().into_iter().rev().chain([gres("gpu")]));
        }
        Counted::Cpus => {
            candidates.extend(cpus().into_iter().chain(tasks()).chain([nodes(), shared()]));
            // Slurm adds CPUs for memory, and may have a default for each GPU.
            let partition = first_terms(stuck).map(|terms| terms.partition);
            if partition.is_some_and(|it| it.max_mem_per_cpu.is_some()) {
                candidates.push(with_memory(stuck, gap));
            }
            let default = partition.and_then(|it| it.def_cpu_per_gpu);
            let default = default.filter(|_| left.has_gpus() && left.cpus_per_task.is_none());
            candidates
                .push(default.map(|each| stuck.with(|it| it.cpus_per_gpu = Some(gap.scale(each)))));
            if gap.bound > gap.asked && !left.states(Subject::Cpus) {
                candidates.push(Some(stuck.with(|it| it.cpus_per_task = Some(gap.scale(1)))));
            }
        }
        Counted::Memory => candidates.extend([with_memory(stuck, gap), shared(), nodes()]),
        Counted::Gres(label) => {
            candidates.extend([gres(label), nodes(), shared()].into_iter().chain(tasks()));
        }
        Counted::Licence(name) => candidates.push(with_licences(stuck, name, gap.bound)),
        Counted::Disk => {
            let most = i64::try_from(gap.bound).ok().map(Value::Number);
            candidates.push(Some(stuck.with(|options| options.set(Field::Tmp, most))));
        }
        Counted::Billing | Counted::Jobs => {}
    }
    candidates.into_iter().flatten().collect()
}

fn first_terms<'s, 'a>(stuck: &'s Stuck<'a>) -> Option<&'s Terms<'a>> {
    stuck.job.terms()?.first()
}

fn exactly(count: u64) -> NodeRange {
    NodeRange { min: count, max: Some(count) }
}

/// Makes the change, and then those without which the counts would contradict each other.
fn resized(stuck: &Stuck<'_>, change: impl FnOnce(&mut Options)) -> Options {
    stuck.with(|options| {
        change(options);
        let gpus = options.gpus_per(Per::Job).map(|gpu| gpu.count).reduce(u64::saturating_add);
        let room = options.ntasks.into_iter().chain(gpus).min();
        if let Some(room) = room.filter(|&room| options.nodes.is_some_and(|it| it.min > room)) {
            options.nodes = Some(exactly(room));
        }
        let Some(per_node) = options.ntasks_per_node else { return };
        let is_changed = (options.nodes, options.ntasks_per_node)
            != (stuck.typed.nodes, stuck.typed.ntasks_per_node);
        let nodes = options.nodes.map(|range| range.max.unwrap_or(range.min));
        match (options.ntasks, nodes) {
            (Some(tasks), Some(nodes)) => {
                options.ntasks = Some(tasks.min(nodes.saturating_mul(per_node)))
            }
            // A task count that was the product of the others may have been typed all the same.
            (None, nodes) if is_changed && stuck.job.request.fields.num_tasks.is_some() => {
                options.ntasks = Some(nodes.unwrap_or(1).saturating_mul(per_node));
            }
            _ => {}
        }
    })
}

fn with_nodes(stuck: &Stuck<'_>, gap: &Gap<'_, '_>) -> Option<Options> {
    let range = stuck.job.options.nodes.filter(|_| stuck.typed.named_nodes.is_none())?;
    let wanted = if *gap.counted == Counted::Nodes { gap.bound } else { gap.scale(range.min) };
    let min = if range.max > Some(wanted) { range.min.min(wanted) } else { wanted };
    Some(resized(stuck, |options| options.nodes = Some(NodeRange { min, max: Some(wanted) })))
}

fn with_time(stuck: &Stuck<'_>, gap: &Gap<'_, '_>) -> Option<Options> {
    let time = match stuck.job.options.time {
        _ if !gap.is_over_time => gap.bound,
        Some(time) => gap.scale(time.0.into()),
        None => gap.scale(first_terms(stuck)?.default_time()),
    };
    Some(stuck.with(|options| {
        options.time = Some(Minutes::saturating(time));
        options.time_min = options.time_min.min(options.time);
    }))
}

fn with_memory(stuck: &Stuck<'_>, gap: &Gap<'_, '_>) -> Option<Options> {
    let job = &stuck.job;
    let default = || Some(first_terms(stuck)?.default_memory(job.options.has_gpus()));
    let round = |mib: u64| {
        let is_coarse = gap.bound < gap.asked && mib >= 8 * Memory::G;
        if is_coarse { Memory(mib).whole_g() } else { Memory(mib) }
    };
    let memory = match job.options.memory.or_else(default)? {
        MemoryRequest::PerNode(size) => MemoryRequest::PerNode(round(gap.scale(size.0))),
        MemoryRequest::PerCpu(each) => MemoryRequest::PerCpu(round(gap.scale(each.0))),
        MemoryRequest::PerGpu(each) => MemoryRequest::PerGpu(round(gap.scale(each.0))),
        MemoryRequest::WholeNode if *gap.counted == Counted::Cpus => {
            let cap = first_terms(stuck)?.partition.max_mem_per_cpu?;
            MemoryRequest::PerNode(round(cap.saturating_mul(gap.bound)))
        }
        MemoryRequest::WholeNode => {
            let nodes = if gap.is_per_node { 1 } else { job.shape.nodes };
            MemoryRequest::PerNode(round(gap.bound.checked_div(nodes)?.max(1)))
        }
    };
    Some(stuck.with(|options| options.memory = Some(memory)))
}

/// Scales each item that counts as `label`.
fn with_gres(stuck: &Stuck<'_>, gap: &Gap<'_, '_>, label: &str) -> Option<Options> {
    let name = label.split(':').next()?;
    Some(resized(stuck, |options| {
        let is_alone = options.gres.iter().filter(|item| item.name == name).count() == 1;
        let is_meant = |item: &&mut Gres| {
            item.name == name && (is_alone || label == name || item.label() == label)
        };
        options
            .gres
            .iter_mut()
            .filter(is_meant)
            .for_each(|item| item.count = gap.scale(item.count));
    }))
}

fn with_licences(stuck: &Stuck<'_>, name: &str, most: u64) -> Option<Options> {
    let items = license_counts(stuck.typed.text(Field::Licenses).filter(|_| most > 0)?)?;
    let items =
        items.map(|(own, count)| format!("{own}:{}", if own == name { most } else { count }));
    let list = Vec::from_iter(items).join(",");
    Some(stuck.with(|options| options.set(Field::Licenses, Some(list))))
}
