//! A job's amounts and shares, whichever way the request spells them.

use super::job::Job;
use crate::policy::{Extreme, Pool, Quantity};
use crate::request::MemoryRequest;
use crate::units::Ratio;
use crate::vocabulary::{Amount, Resource};

/// The RAM of a node that no pool describes, which exceeds any bound.
pub(crate) const UNBOUNDED: u64 = u64::MAX;

impl Job<'_> {
    /// The job's `amount`, or `None` for memory or time that was not given.
    pub fn measure(&self, amount: Amount, extreme: Extreme) -> Option<Ratio> {
        let (shape, options) = (&self.shape, &self.options);
        Some(match amount {
            Amount::Gpus => shape.gpus.into(),
            Amount::GpusPerNode => shape.gpus_per_node.into(),
            Amount::Cpus => shape.cpus.into(),
            Amount::CpusPerTask => {
                Ratio::new(shape.cpus, shape.tasks).max(options.cpus_per_task.unwrap_or(1).into())
            }
            Amount::CpusPerGpu => (shape.gpus > 0).then(|| Ratio::new(shape.cpus, shape.gpus))?,
            Amount::Mem | Amount::MemPerCpu | Amount::MemPerGpu => {
                Ratio::new(self.node_memory(extreme)?, self.memory_owners(amount, extreme)?)
            }
            Amount::Nodes => shape.nodes.into(),
            Amount::Ntasks => shape.tasks.into(),
            Amount::NtasksPerNode => shape.tasks_per_node.into(),
            Amount::Time => u64::from(options.time?.0).into(),
            Amount::ArraySize => options.array_size.unwrap_or(1).into(),
        })
    }

    /// The MiB that the job gets on a node.
    fn node_memory(&self, extreme: Extreme) -> Option<u64> {
        match self.options.memory? {
            MemoryRequest::WholeNode => Some(
                self.across_pools(extreme, |pool| pool.total(Resource::Memory))
                    .unwrap_or(UNBOUNDED),
            ),
            asked @ (MemoryRequest::PerNode(size)
            | MemoryRequest::PerCpu(size)
            | MemoryRequest::PerGpu(size)) => {
                Some(size.0.saturating_mul(self.memory_owners(asked.amount(), extreme)?))
            }
        }
    }

    /// What Slurm multiplies a memory option by on one node. An exclusive job gets all it has.
    pub fn memory_owners(&self, amount: Amount, extreme: Extreme) -> Option<u64> {
        let owners = |asked: u64, on_node: &dyn Fn(&Pool) -> Option<u64>| {
            let whole = self.options.is_exclusive().then(|| self.across_pools(extreme, on_node));
            (asked > 0).then(|| whole.flatten().unwrap_or(asked))
        };
        match amount {
            Amount::MemPerCpu => {
                owners(self.shape.cpus_per_node, &|pool| self.node_total(pool, Resource::Cpus))
            }
            Amount::MemPerGpu => owners(self.shape.gpus_per_node, &|pool| self.node_gpus(pool)),
            _ => Some(1),
        }
    }

    /// The MiB or CPUs of one node that go with the job's GPUs there.
    pub fn node_share(&self, resource: Resource, extreme: Extreme) -> Option<u64> {
        if self.options.is_exclusive() {
            return self.across_pools(extreme, |pool| self.node_total(pool, resource));
        }
        let gpus = self.shape.gpus_by_kind(&self.options);
        let share = |pool: &Pool| {
            let sum = gpus.iter().try_fold(0_u64, |sum, &(kind, count)| {
                let each =
                    extreme.of(pool.types_for(kind).map(|kind| pool.share(kind, resource)))?;
                Some(sum.saturating_add(each.saturating_mul(count)))
            })?;
            Some(
                sum.min(pool.total(resource).unwrap_or(sum))
                    .saturating_mul(self.scale(pool, resource)),
            )
        };
        let able = self.pools.iter().filter(|pool| self.has_room_for_gpus(pool));
        extreme.of(able.map(|pool| share(pool))).filter(|&share| share > 0)
    }

    /// What `quantity` comes to for this job, in the unit of `amount`.
    pub fn resolve(&self, amount: Amount, quantity: Quantity, extreme: Extreme) -> Option<Ratio> {
        let percent = match quantity {
            Quantity::Absolute(value) => return Some(value.into()),
            Quantity::Share { percent } => percent,
        };
        let shape = &self.shape;
        let on_node = Ratio::from(self.node_share(amount.resource()?, extreme)?);
        let share = match amount {
            Amount::Cpus if self.options.is_exclusive() => on_node.times(shape.nodes),
            Amount::Cpus => on_node.times(shape.gpus).over(shape.gpus_per_node),
            Amount::CpusPerGpu => (shape.gpus > 0).then(|| on_node.over(shape.gpus_per_node))?,
            Amount::CpusPerTask if !shape.gpus_per_task_are_settled => return None,
            Amount::CpusPerTask => on_node.over(shape.tasks_per_node).floor().max(1).into(),
            _ => on_node.over(self.memory_owners(amount, extreme)?),
        };
        Some(share.times(percent).over(100))
    }

    fn has_room_for_gpus(&self, pool: &Pool) -> bool {
        self.node_gpus(pool).is_none_or(|most| self.shape.gpus_per_node <= most)
    }

    /// Whether the largest candidate node has the GPUs, the CPUs and the RAM that the job needs.
    pub fn fits(&self) -> [bool; 3] {
        let has_room = |resource, needed: Option<u64>| {
            let most = self.across_pools(Extreme::Largest, |pool| self.node_total(pool, resource));
            most.zip(needed).is_none_or(|(most, needed)| needed <= most)
        };
        [
            self.pools.is_empty() || self.pools.iter().any(|pool| self.has_room_for_gpus(pool)),
            has_room(Resource::Cpus, Some(self.shape.cpus_per_node)),
            has_room(Resource::Memory, self.node_memory(Extreme::Smallest)),
        ]
    }
}
