//! What a job asks for.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Constraint, Gres, Per, host_count};
use crate::units::{Memory, Minutes};
use crate::vocabulary::{Amount, Name, Subject, Word};
use crate::wire::Sharing;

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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Threads {
    PerCore(u16),
    All,
}

/// The value of each [`Name`], at the name's own index.
type Names = [Option<String>; Name::ALL.len()];

/// The options that were given, by the user or by a rule. `None` is "not given".
///
/// Each correction is tried on a copy, so the parts that hold text are shared.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Options {
    /// The options that stay text, such as the account. Never empty strings.
    pub names: Arc<Names>,
    /// How many nodes `--nodelist` names, kept by [`Options::set_name`] since the list may be long.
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
    pub sockets_per_node: Option<u64>,
    pub ntasks: Option<u64>,
    pub ntasks_per_node: Option<u64>,
    pub ntasks_per_gpu: Option<u64>,
    pub time: Option<Minutes>,
    /// Slurm refuses a job whose `time` is below this.
    pub time_min: Option<Minutes>,
    pub array_size: Option<u64>,
    pub sharing: Option<Sharing>,
    pub threads: Option<Threads>,
    pub requeue: Option<bool>,
    pub nice: Option<i32>,
    /// Variables that rules set or, with `None`, deleted.
    pub env: BTreeMap<String, Option<String>>,
    pub mps_daemon: bool,
}

impl Options {
    pub fn name(&self, name: Name) -> Option<&str> {
        self.names[name as usize].as_deref()
    }

    pub fn set_name(&mut self, name: Name, value: Option<String>) {
        let value = value.filter(|value| !value.is_empty());
        if name == Name::Nodelist {
            self.named_nodes = value.as_deref().and_then(|list| host_count(list).ok());
        }
        if self.name(name) != value.as_deref() {
            Arc::make_mut(&mut self.names)[name as usize] = value;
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
        self.sharing == Some(Sharing::Exclusive)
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
            Subject::Name(name) => self.name(name).is_some(),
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
            Subject::Exclusive => self.sharing.is_some(),
            Subject::Multithread => self.threads.is_some(),
            Subject::Requeue => self.requeue.is_some(),
            Subject::Nice => self.nice.is_some(),
        }
    }

    /// Whether both say the same about `subject`.
    #[inline]
    pub fn agrees(&self, other: &Self, subject: Subject) -> bool {
        macro_rules! same {
            ($($field:ident),+) => { $(self.$field == other.$field)&&+ };
        }
        match subject {
            Subject::Name(name) => self.name(name) == other.name(name),
            Subject::Constraint => same!(constraint, prefer),
            Subject::Gres => same!(gres),
            Subject::Cpus => same!(cpus_per_task, cpus_per_gpu, cpus_per_node, cpus),
            Subject::Memory => same!(memory),
            Subject::Nodes => same!(nodes),
            Subject::Tasks => same!(ntasks, ntasks_per_node, ntasks_per_gpu),
            Subject::Time => same!(time, time_min),
            Subject::Array => same!(array_size),
            Subject::Exclusive => same!(sharing),
            Subject::Multithread => same!(threads),
            Subject::Requeue => same!(requeue),
            Subject::Nice => same!(nice),
        }
    }

    /// Replaces every way of asking for CPUs.
    pub fn set_cpus(&mut self, per_task: Option<u64>, per_gpu: Option<u64>) {
        (self.cpus_per_task, self.cpus_per_gpu) = (per_task, per_gpu);
        (self.cpus_per_node, self.cpus) = (None, None);
    }
}
