//! A job as Slurm's scheduler takes it in one partition, with the defaults filled in.

use std::borrow::Cow;

use super::{Job, Terms};
use crate::base::units::Memory;
use crate::cluster::{NodeKind, Site};
use crate::request::{Gres, MemoryRequest, NodeRange, Options, Per, Shape};

/// What nodes have and limits bound.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Counted<'a> {
    /// Minutes.
    Time,
    Nodes,
    Cpus,
    /// MiB.
    Memory,
    /// MiB of `--tmp`.
    Disk,
    /// A generic resource, as `name` or `name:type`.
    Gres(Cow<'a, str>),
    Licence(Cow<'a, str>),
    /// The other resources together, by the partition's weights.
    Billing,
    /// Each task of an array is one.
    Jobs,
}

/// What a job claims of one partition.
pub(crate) struct Claim<'a> {
    pub site: &'a Site,
    pub terms: Terms<'a>,
    /// With Slurm's defaults, and the CPUs that `MaxMemPerCPU` adds.
    pub options: Options,
    /// The memory option before any of it was traded for CPUs.
    pub memory_as_asked: Option<MemoryRequest>,
    /// The job on the fewest nodes that its options allow.
    pub shape: Shape,
    /// The most nodes that it may be spread over.
    pub most_nodes: u64,
    pub is_exclusive: bool,
    /// Whether it gets whole cores, and is counted for all their threads.
    pub takes_cores: bool,
    pub has_a_core_per_task: bool,
    /// Whether the scheduler hands out memory, rather than only comparing `--mem` with a node's.
    pub counts_memory: bool,
    /// Whether some releases refuse it, though it fits.
    pub depends_on_release: bool,
}

impl<'a> Claim<'a> {
    pub fn new(job: &Job<'a>, terms: &Terms<'a>) -> Self {
        let (settings, partition) = (&terms.inventory.settings, terms.partition);
        let parameters = &settings.select_type_parameters;
        let has = |word: &str| parameters.iter().any(|held| held.contains(word));
        let is_linear = settings.select_type.as_deref() == Some("linear");
        let counts_memory = has("MEMORY") || (parameters.is_empty() && !is_linear);

        let mut options = Options::clone(&job.options);
        if options.memory.is_none() {
            options.memory = Some(terms.default_memory(options.has_gpus()))
                .filter(|&memory| counts_memory || memory != MemoryRequest::WholeNode);
        }
        if options.has_gpus() && options.cpus_per_task.is_none() {
            options.cpus_per_gpu = options.cpus_per_gpu.or(partition.def_cpu_per_gpu);
        }
        let mut depends_on_release = false;
        let floor = partition.min_nodes.filter(|_| !terms.has_qos_flag("PartitionMinNodes"));
        if let Some(min) = floor.filter(|&min| min > Shape::stated(&options).nodes) {
            let max = options.nodes.and_then(|range| range.max);
            let is_strict = settings.enforce_part_limits.is_some();
            if max.is_none_or(|max| max >= min) && !(is_strict && options.nodes.is_some()) {
                depends_on_release = is_strict;
                options.nodes = Some(NodeRange { min, max });
            }
        }
        let memory_as_asked = options.memory;
        if let Some(cap) = partition.max_mem_per_cpu.filter(|&cap| cap > 0) {
            let smallest_node = || job.nodes_in(terms.partition_name).map(|kind| kind.mem).min();
            trade_memory_for_cpus(&mut options, cap, smallest_node);
        }
        // Newer releases give no more than the CPUs per GPU, however many tasks there are.
        let shape = Shape::stated(&options);
        depends_on_release |=
            options.cpus_per_gpu.is_some_and(|each| each.saturating_mul(shape.gpus) < shape.cpus);
        // Beside GPUs per task, 22.05 sets the partition's CPUs per GPU aside, and finds too few.
        depends_on_release |= options.gpus_per(Per::Task).next().is_some()
            && partition.def_cpu_per_gpu.is_some_and(|each| Some(each) < options.cpus_per_gpu);
        Self {
            depends_on_release,
            site: job.cluster.site,
            terms: *terms,
            memory_as_asked,
            shape,
            most_nodes: Shape::most_nodes(&options),
            is_exclusive: options.is_exclusive() || partition.exclusive || is_linear,
            takes_cores: !has("CR_CPU"),
            has_a_core_per_task: has("ONE_TASK_PER_CORE")
                && job.request.fields.ntasks_per_core.is_none(),
            counts_memory,
            options,
        }
    }

    /// How many threads of each core the job uses on such a node.
    pub fn threads_on(&self, kind: &NodeKind) -> u64 {
        self.options.used_threads(kind.threads())
    }

    /// How many of `item` a job of that shape gets in all.
    pub fn total(&self, item: &Gres, shape: &Shape) -> u64 {
        item.count.saturating_mul(match item.per {
            Per::Job => 1,
            Per::Node => shape.nodes,
            Per::Socket => shape.nodes.saturating_mul(self.options.sockets_per_node.unwrap_or(1)),
            Per::Task => shape.tasks,
        })
    }
}

/// Slurm does not refuse more memory per CPU than `cap`: it adds CPUs.
fn trade_memory_for_cpus(options: &mut Options, cap: u64, smallest_node: impl Fn() -> Option<u64>) {
    match options.memory {
        Some(MemoryRequest::PerCpu(Memory(each))) if each > cap => {
            let factor = each.div_ceil(cap);
            options.cpus_per_task = Some(options.cpus_per_task.unwrap_or(1).saturating_mul(factor));
            options.memory = Some(MemoryRequest::PerCpu(Memory(each.div_ceil(factor))));
        }
        Some(MemoryRequest::PerNode(Memory(on_node))) if on_node > cap => {
            options.cpus_per_node = options.cpus_per_node.max(Some(on_node.div_ceil(cap)));
        }
        Some(MemoryRequest::WholeNode) => {
            options.cpus_per_node =
                options.cpus_per_node.max(smallest_node().map(|mem| mem.div_ceil(cap)));
        }
        _ => {}
    }
}
