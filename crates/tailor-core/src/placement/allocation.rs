//! The allocations that Slurm may grant a job, beyond the smallest.
//!
//! Slurm may take more nodes, load one of them more than the others, fill up cores, and add CPUs
//! for memory. Each such allocation is the same job with another shape, and is measured as any.

use std::cell::OnceCell;

use super::{Extreme, Job};
use crate::request::{Capacity, MemoryRequest, Options, Shape};
use crate::vocabulary::{Amount, Resource};

/// The amounts that differ from one node of an allocation to another.
const PER_NODE: [Amount; 3] = [Amount::Mem, Amount::GpusPerNode, Amount::NtasksPerNode];

/// Which allocations a [`Job`] stands for. By default, the smallest alone.
#[derive(Default)]
pub(super) struct Allocations<'a> {
    reckoned: Option<Reckoned>,
    larger: Option<Box<Larger<'a>>>,
    as_granted: OnceCell<Box<Job<'a>>>,
    largest: OnceCell<Box<Job<'a>>>,
}

struct Larger<'a> {
    fullest_node: Job<'a>,
    on_fewest_nodes: Job<'a>,
    on_most_nodes: Option<Job<'a>>,
    smallest: Job<'a>,
}

/// The part of an allocation over which memory is reckoned: one node, or all together.
#[derive(Clone, Copy)]
pub(super) struct Reckoned {
    pub nodes: u64,
    pub gpus: u64,
    /// Those for which the job gets its memory per CPU.
    pub cpus: u64,
}

impl<'a> Job<'a> {
    /// Those in which to measure `amount`, the larger ones first.
    pub fn allocations(&self, amount: Amount) -> impl Iterator<Item = &Self> {
        let larger = self.allocations.larger.iter().flat_map(move |larger| {
            (PER_NODE.contains(&amount).then_some(&larger.fullest_node).into_iter())
                .chain([&larger.on_fewest_nodes])
                .chain(&larger.on_most_nodes)
                .chain([&larger.smallest])
        });
        larger.chain((!self.stands_for_several()).then_some(self))
    }

    pub fn stands_for_several(&self) -> bool {
        self.allocations.larger.is_some()
    }

    /// Whether it is one allocation that Slurm may grant, and not just what the job asks for.
    pub fn is_granted(&self) -> bool {
        self.allocations.reckoned.is_some()
    }

    /// The job with the most that it may be granted on its fewest nodes, unless it already is what
    /// Slurm grants.
    pub fn as_granted(&self) -> &Self {
        if self.stands_for_several() || self.is_granted() {
            return self;
        }
        self.allocations.as_granted.get_or_init(|| Box::new(self.on_up_to(0)))
    }

    /// The job with all that it may be granted.
    pub fn largest(&self) -> &Self {
        self.allocations.largest.get_or_init(|| Box::new(self.on_up_to(self.most_nodes())))
    }

    /// The job with all that it may be granted on up to `nodes` nodes.
    pub fn on_up_to(&self, nodes: u64) -> Self {
        let fewest = self.fewest_nodes();
        let on = |nodes| self.shape.at_most(&self.options, self.capacity(), nodes);
        let [even, uneven] = on(fewest);
        let larger = Larger {
            smallest: self.laid_out(self.shape, Allocations::default()),
            fullest_node: self.on_one_node(self.overloaded(even).unwrap_or(uneven)),
            on_fewest_nodes: self.on_all_nodes([even, uneven]),
            on_most_nodes: (nodes > fewest).then(|| self.on_all_nodes(on(nodes))),
        };
        self.laid_out(self.shape, Allocations { larger: Some(larger.into()), ..Default::default() })
    }

    /// A job that states no upper end gets its partition's `MinNodes`.
    pub fn fewest_nodes(&self) -> u64 {
        let terms = self.terms().filter(|_| !self.states_most_nodes()).unwrap_or_default();
        terms.iter().filter_map(|terms| terms.partition.min_nodes).fold(self.shape.nodes, u64::max)
    }

    /// A job that states no upper end stays within its partition's `MaxNodes`.
    pub fn most_nodes(&self) -> u64 {
        let terms = self.terms().filter(|_| !self.states_most_nodes()).unwrap_or_default();
        let allowed = Extreme::Largest.of(terms.iter().map(|terms| terms.partition.max_nodes));
        self.shape.most_nodes.min(allowed.unwrap_or(u64::MAX))
    }

    pub fn states_most_nodes(&self) -> bool {
        self.options.nodes.is_some_and(|range| range.max.is_some())
    }

    pub(super) fn reckoned(&self) -> Reckoned {
        let Shape { gpus_per_node: gpus, cpus_per_node: cpus, .. } = self.shape;
        self.allocations.reckoned.unwrap_or(Reckoned { nodes: 1, gpus, cpus })
    }

    fn on_one_node(&self, shape: Shape) -> Self {
        let filled = self.filled_cores(shape.cpus_per_node, shape.tasks_per_node, 1);
        self.granted(shape, Reckoned { nodes: 1, gpus: shape.gpus_per_node, cpus: filled })
    }

    fn on_all_nodes(&self, [even, uneven]: [Shape; 2]) -> Self {
        let Shape { nodes, gpus, .. } = even;
        let cpus = if even.cpus_per_node == uneven.cpus_per_node {
            self.filled_cores(even.cpus_per_node, even.tasks_per_node, 1).saturating_mul(nodes)
        } else {
            self.filled_cores(even.cpus, even.tasks, nodes)
        };
        let shape = Shape { cpus: self.cpus_for_memory([even, uneven]), ..even };
        self.granted(shape, Reckoned { nodes, gpus, cpus })
    }

    fn granted(&self, shape: Shape, reckoned: Reckoned) -> Self {
        let allocations = Allocations { reckoned: Some(reckoned), ..Default::default() };
        self.laid_out(shape, allocations)
    }

    /// The most CPUs that `cpus` become on `nodes` nodes, each of which gives whole cores.
    fn filled_cores(&self, cpus: u64, tasks: u64, nodes: u64) -> u64 {
        let threads = self.pools.iter().map(|pool| self.scale(pool, Resource::Cpus));
        let threads = threads.max().unwrap_or(1).max(1);
        let is_whole = |each: Option<u64>| each.is_some_and(|each| each % threads == 0);
        let has_whole_cores = cpus % threads == 0
            && (is_whole(self.options.cpus_per_task) || is_whole(self.options.cpus_per_gpu));
        // Each task has cores of its own, or else each node.
        let parts = if self.runs_one_task_per_core() { tasks } else { nodes };
        let spare = if has_whole_cores { 0 } else { parts.saturating_mul(threads - 1) };
        cpus.saturating_add(spare) / threads * threads
    }

    fn runs_one_task_per_core(&self) -> bool {
        let by_default = || {
            let settings = self.cluster.inventory().map(|file| &file.settings);
            let mut words = settings.into_iter().flat_map(|it| &it.select_type_parameters);
            words.any(|word| word == "CR_ONE_TASK_PER_CORE")
        };
        self.request.fields.ntasks_per_core.map_or_else(by_default, |tasks| tasks == 1)
    }

    /// The lowest `MaxMemPerCPU` of its partitions.
    pub fn max_mem_per_cpu(&self) -> Option<u64> {
        let terms = self.terms()?.iter();
        terms.filter_map(|terms| terms.partition.max_mem_per_cpu).filter(|&mib| mib > 0).min()
    }

    /// The fullest node of a job whose `--ntasks-per-node` Slurm does not keep.
    ///
    /// When Slurm 22.05 multiplies each task's CPUs for `MaxMemPerCPU`, it still reserves only the
    /// CPUs asked for on the other nodes, and the first takes the tasks that do not fit there.
    fn overloaded(&self, even: Shape) -> Option<Shape> {
        // Years and months have two digits, so versions sort as text.
        let version = self.cluster.inventory()?.settings.slurm_version.as_deref()?;
        let per_node = self.options.ntasks_per_node.filter(|_| version < "24.11")?;
        let Some(MemoryRequest::PerCpu(each)) = self.options.memory else { return None };
        let factor = Some(each.0.div_ceil(self.max_mem_per_cpu()?)).filter(|&times| times > 1)?;
        let elsewhere = (per_node / factor).saturating_mul(even.nodes - 1);
        let options = Options {
            ntasks: Some(even.tasks),
            ntasks_per_node: Some(even.tasks.saturating_sub(elsewhere)),
            ..Options::clone(&self.options)
        };
        let capacity = self.capacity();
        let capacity = Capacity { cpus: capacity.cpus.map(|cpus| cpus / factor), ..capacity };
        let [_, uneven] = self.shape.at_most(&options, capacity, even.nodes);
        Some(uneven)
    }

    /// The job's CPUs, with those that Slurm adds to keep it within `MaxMemPerCPU`.
    fn cpus_for_memory(&self, [even, uneven]: [Shape; 2]) -> u64 {
        match (self.options.memory, self.max_mem_per_cpu()) {
            (Some(MemoryRequest::PerGpu(_)) | None, _) | (_, None) => even.cpus,
            (Some(MemoryRequest::PerCpu(each)), Some(most)) => {
                even.cpus.saturating_mul(each.0.div_ceil(most))
            }
            (Some(MemoryRequest::PerNode(_) | MemoryRequest::WholeNode), Some(most)) => {
                let mib = self.measure(Amount::Mem, Extreme::Largest).map_or(0, |mib| mib.ceil());
                let on_each = mib.div_ceil(most);
                let on_others = on_each.saturating_mul(even.nodes - 1);
                on_others.saturating_add(on_each.max(uneven.cpus_per_node)).max(even.cpus)
            }
        }
    }
}
