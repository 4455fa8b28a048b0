//! What a job asks for.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::{Constraint, Gres, Per, license_count};
use crate::base::hosts::host_count;
use crate::base::units::{Memory, Minutes};
use crate::vocabulary::{Amount, Field, Sharing, Subject, Value};

/// Slurm takes one kind of memory option at a time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum MemoryRequest {
    WholeNode,
    PerNode(Memory),
    PerCpu(Memory),
    PerGpu(Memory),
}

impl MemoryRequest {
    /// Zero means the whole node in every spelling.
    pub fn new(kind: fn(Memory) -> Self, mib: u64) -> Self {
        if mib == 0 { Self::WholeNode } else { kind(Memory(mib)) }
    }

    /// The option's value.
    pub fn size(self) -> Memory {
        match self {
            Self::WholeNode => Memory(0),
            Self::PerNode(size) | Self::PerCpu(size) | Self::PerGpu(size) => size,
        }
    }

    /// The option that spells it.
    pub fn amount(self) -> Amount {
        match self {
            Self::WholeNode | Self::PerNode(_) => Amount::Mem,
            Self::PerCpu(_) => Amount::MemPerCpu,
            Self::PerGpu(_) => Amount::MemPerGpu,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct NodeRange {
    pub min: u64,
    pub max: Option<u64>,
}

impl fmt::Display for NodeRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.min)?;
        self.max.filter(|&max| max != self.min).map_or(Ok(()), |max| write!(f, "-{max}"))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Threads {
    PerCore(u16),
    All,
}

/// The options that were given, by the user or by a rule. `None` is "not given".
///
/// Each correction is tried on a copy, so the parts that hold text are shared.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Options {
    /// Each plain option, at its own index. Never an empty text.
    pub plain: Arc<[Option<Value>; Field::COUNT]>,
    /// How many nodes `--nodelist` names, kept by [`Options::set`] since the list may be long.
    pub named_nodes: Option<u64>,
    pub constraint: Option<Arc<Constraint>>,
    pub prefer: Option<Arc<Constraint>>,
    /// No item is repeated or has a count of zero.
    pub gres: Vec<Gres>,
    /// The licences in `--tres-per-task`.
    pub task_licenses: Vec<String>,
    pub memory: Option<MemoryRequest>,
    pub cpus_per_task: Option<u64>,
    pub cpus_per_gpu: Option<u64>,
    /// `--mincpus`, where it asks for more than the other options imply.
    pub cpus_per_node: Option<u64>,
    /// A total above what the other options imply, which only scontrol and the API can state.
    pub cpus: Option<u64>,
    pub overcommit: bool,
    pub nodes: Option<NodeRange>,
    /// The most nodes for a job that states no upper end. It still gets as few as will do.
    pub node_cap: Option<u64>,
    pub spread_job: bool,
    pub sockets_per_node: Option<u64>,
    pub ntasks: Option<u64>,
    pub ntasks_per_node: Option<u64>,
    pub ntasks_per_gpu: Option<u64>,
    pub time: Option<Minutes>,
    /// Slurm refuses a job whose `time` is below this.
    pub time_min: Option<Minutes>,
    pub array_size: Option<u64>,
    pub array_throttle: Option<u64>,
    pub sharing: Option<Sharing>,
    /// `--core-spec` or `--thread-spec`, as Slurm holds it. Either takes whole nodes.
    pub core_spec: Option<u16>,
    pub threads: Option<Threads>,
    /// Variables that rules set or, with `None`, deleted.
    pub env: BTreeMap<String, Option<String>>,
    pub mps_daemon: bool,
}

impl Options {
    /// How many threads the job uses of a core that has `threads`.
    pub(crate) fn used_threads(&self, threads: u64) -> u64 {
        match self.threads {
            Some(Threads::PerCore(most)) => threads.min(most.into()).max(1),
            Some(Threads::All) | None => threads.max(1),
        }
    }

    pub fn get(&self, field: Field) -> Option<&Value> {
        self.plain[field as usize].as_ref()
    }

    pub fn text(&self, field: Field) -> Option<&str> {
        if let Value::Text(text) = self.get(field)? { Some(text) } else { None }
    }

    /// A plain number, as an amount.
    pub fn number(&self, field: Field) -> Option<u64> {
        let &Value::Number(number) = self.get(field)? else { return None };
        field.unit()?.zero().checked_add_signed(number)
    }

    /// Takes away `--nodelist`, and the lone minimum of nodes that clients derive from it.
    pub fn forget_nodelist(&mut self) {
        if self.named_nodes.is_some() {
            self.nodes = self.nodes.filter(|range| range.max.is_some());
        }
        self.set(Field::Nodelist, None::<Value>);
    }

    /// How many of a licence `--licenses` asks for, and how many more each task does.
    pub fn license_counts(&self, name: &str) -> (u64, u64) {
        let per_task = self.task_licenses.iter().map(|item| license_count(item, name));
        (
            license_count(self.text(Field::Licenses).unwrap_or_default(), name),
            per_task.fold(0, u64::saturating_add),
        )
    }

    pub fn set(&mut self, field: Field, value: Option<impl Into<Value>>) {
        let value = value.map(Into::into).filter(|value| *value != Value::Text(String::new()));
        if self.get(field) != value.as_ref() {
            Arc::make_mut(&mut self.plain)[field as usize] = value;
        }
        if field == Field::Nodelist {
            self.named_nodes = self.text(field).and_then(|list| host_count(list).ok());
        }
    }

    /// Adds an item. As in Slurm, the last of repeated items wins.
    pub fn put_gres(&mut self, item: Gres) {
        if item.count > 0 {
            self.gres.retain(|earlier| !earlier.is_for_the_same(&item));
            self.gres.push(item);
        }
    }

    /// Drops items and, with the last GPU, the options that Slurm refuses without one.
    pub fn retain_gres(&mut self, keep: impl Fn(&Gres) -> bool) {
        self.gres.retain(keep);
        if !self.has_gpus() {
            self.cpus_per_gpu = None;
            self.memory = self.memory.filter(|asked| asked.amount() != Amount::MemPerGpu);
        }
    }

    /// Renames GPU types. Items that end up with the same type add up.
    pub fn retype_gpus(&mut self, new_kind: impl Fn(Option<String>) -> Option<String>) {
        for mut item in std::mem::take(&mut self.gres) {
            if item.is_gpu() {
                item.kind = new_kind(item.kind);
            }
            match self.gres.iter_mut().find(|earlier| earlier.is_for_the_same(&item)) {
                Some(earlier) => earlier.count = earlier.count.saturating_add(item.count),
                None => self.gres.push(item),
            }
        }
    }

    pub fn gpus(&self) -> impl Iterator<Item = &Gres> + Clone {
        self.gres.iter().filter(|item| item.is_gpu())
    }

    /// The parts of a GPU that it asks for: Slurm's `shard` and `mps` resources.
    pub fn shards(&self) -> impl Iterator<Item = &Gres> {
        self.gres.iter().filter(|item| item.name == "shard" || item.name == "mps")
    }

    pub fn gpus_per(&self, per: Per) -> impl Iterator<Item = &Gres> {
        self.gpus().filter(move |item| item.per == per)
    }

    /// `--ntasks-per-gpu` asks for GPUs without naming any.
    pub fn has_gpus(&self) -> bool {
        self.gpus().next().is_some() || self.ntasks_per_gpu.is_some()
    }

    /// The distinct GPU types asked for together, where `None` is any type.
    pub fn gpu_kinds(&self) -> Vec<Option<&str>> {
        let mut kinds: Vec<_> = self.gpus().map(|item| item.kind.as_deref()).collect();
        kinds.sort_unstable();
        kinds.dedup();
        if kinds.is_empty() && self.has_gpus() { vec![None] } else { kinds }
    }

    pub fn is_exclusive(&self) -> bool {
        self.sharing == Some(Sharing::Exclusive) || self.core_spec.is_some()
    }

    /// Whether a node with the features for which `has` holds could serve the job.
    pub fn admits_features(&self, has: impl Fn(&str) -> bool) -> bool {
        // Slurm tries `--prefer` in place of `--constraint`, not on top of it.
        self.constraint.as_ref().is_none_or(|constraint| constraint.admits(&has))
            || self.prefer.as_ref().is_some_and(|prefer| prefer.admits(&has))
    }

    /// Whether `subject` was given in any spelling.
    pub fn states(&self, subject: Subject) -> bool {
        match subject {
            Subject::Field(field) => self.get(field).is_some(),
            Subject::Constraint => self.constraint.is_some() || self.prefer.is_some(),
            Subject::Gres => self.has_gpus(),
            Subject::Cpus => self
                .cpus_per_task
                .or(self.cpus_per_gpu)
                .or(self.cpus_per_node)
                .or(self.cpus)
                .is_some(),
            Subject::Memory => self.memory.is_some(),
            Subject::Nodes => {
                self.nodes.is_some() || self.ntasks.and(self.ntasks_per_node).is_some()
            }
            Subject::Tasks => {
                self.ntasks.or(self.ntasks_per_node).or(self.ntasks_per_gpu).is_some()
            }
            Subject::Time => self.time.is_some(),
            Subject::Array => self.array_size.is_some(),
            Subject::Exclusive => self.sharing.is_some() || self.core_spec.is_some(),
            Subject::Multithread => self.threads.is_some(),
        }
    }

    /// Whether both say the same about `subject`.
    #[inline]
    pub fn agrees(&self, other: &Self, subject: Subject) -> bool {
        macro_rules! same {
            ($($field:ident),+) => { $(self.$field == other.$field)&&+ };
        }
        match subject {
            Subject::Field(field) => self.get(field) == other.get(field),
            Subject::Constraint => same!(constraint, prefer),
            Subject::Gres => same!(gres),
            Subject::Cpus => same!(cpus_per_task, cpus_per_gpu, cpus_per_node, cpus),
            Subject::Memory => same!(memory),
            Subject::Nodes => same!(nodes),
            Subject::Tasks => same!(ntasks, ntasks_per_node, ntasks_per_gpu),
            Subject::Time => same!(time, time_min),
            Subject::Array => same!(array_size, array_throttle),
            Subject::Exclusive => same!(sharing, core_spec),
            Subject::Multithread => same!(threads),
        }
    }

    /// Replaces every way of asking for CPUs.
    pub fn set_cpus(&mut self, per_task: Option<u64>, per_gpu: Option<u64>) {
        (self.cpus_per_task, self.cpus_per_gpu) = (per_task, per_gpu);
        (self.cpus_per_node, self.cpus) = (None, None);
    }
}
