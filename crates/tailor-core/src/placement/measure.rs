//! A job's amounts and shares, whichever way the request spells them.

use super::{Extreme, Job, Terms};
use crate::base::units::{Memory, Ratio};
use crate::cluster::Pool;
use crate::request::{MemoryRequest, Shape, Threads};
use crate::vocabulary::{Amount, Fact, Quantity, Resource, UNBOUNDED};

/// What a job needs of each of its nodes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    Gpus,
    Cpus,
    Memory,
}

impl Job<'_> {
    /// The job's `amount`, or `None` for memory or time whose default is not known.
    pub fn measure(&self, amount: Amount, extreme: Extreme) -> Option<Ratio> {
        let (shape, options) = (&self.shape, &self.options);
        let counted = || self.counted_shape(extreme);
        Some(match amount {
            _ if !self.request.tells(Fact::Amount(amount)) => return None,
            Amount::Gpus => counted().gpus.into(),
            Amount::GpusPerNode => counted().gpus_per_node.into(),
            Amount::Cpus => counted().cpus.into(),
            Amount::CpusPerTask => {
                Ratio::new(shape.cpus, shape.tasks).max(options.cpus_per_task.unwrap_or(1).into())
            }
            Amount::CpusPerGpu if self.has_only_shards() => shape.cpus_per_node.into(),
            Amount::CpusPerGpu => {
                let Shape { cpus, gpus, .. } = self.shape_per_gpu(extreme);
                (shape.gpus > 0).then(|| Ratio::new(cpus, gpus))?
            }
            Amount::Mem | Amount::MemPerCpu | Amount::MemPerGpu => {
                Ratio::new(self.node_memory(extreme)?, self.memory_owners(amount, extreme)?)
            }
            Amount::Nodes => shape.nodes.into(),
            Amount::Ntasks => shape.tasks.into(),
            Amount::NtasksPerNode => shape.tasks_per_node.into(),
            Amount::Time => {
                let given = options.time.map(|time| time.0.into());
                given
                    .or_else(|| self.across_defaults(extreme, |terms| Some(terms.default_time())))?
                    .into()
            }
            Amount::ArraySize => options.array_size.unwrap_or(1).into(),
            Amount::ArrayThrottle => {
                options.array_throttle.or(options.array_size).unwrap_or(1).into()
            }
            Amount::CpusPerNode => shape.cpus_per_node.into(),
            Amount::ThreadsPerCore => self.threads_per_core(extreme)?.into(),
            Amount::Shards => {
                let shards = options.shards().filter(|item| item.name == "shard");
                Ratio::from(shards.fold(0, |sum, item| item.count.saturating_add(sum)))
                    .times(shape.nodes)
            }
            Amount::LicenseCount(license) => {
                let (own, per_task) = options.license_counts(license.name());
                per_task.saturating_mul(shape.tasks).saturating_add(own).into()
            }
            Amount::Field(field) => {
                let zero = (!field.about().has_default).then_some(amount.unit().zero());
                options.number(field).or(zero)?.into()
            }
        })
    }

    /// Whether `amount` was given, in any spelling.
    pub fn gives(&self, amount: Amount) -> bool {
        let options = &self.options;
        if let Amount::LicenseCount(license) = amount {
            options.license_counts(license.name()) != (0, 0)
        } else if amount == Amount::Shards {
            options.shards().any(|item| item.name == "shard")
        } else if amount == Amount::ArrayThrottle {
            options.array_throttle.is_some()
        } else {
            options.states(amount.subject())
        }
    }

    fn threads_per_core(&self, extreme: Extreme) -> Option<u64> {
        match self.options.threads {
            Some(Threads::PerCore(threads)) => Some(threads.into()),
            Some(Threads::All) | None => self.across_pools(extreme, |pool| Some(pool.threads())),
        }
    }

    /// The MiB that the job gets on a node.
    fn node_memory(&self, extreme: Extreme) -> Option<u64> {
        let by_default = |terms: &Terms<'_>| {
            self.on_a_node(terms.default_memory(self.options.has_gpus()), extreme)
        };
        match self.options.memory {
            Some(asked) => self.on_a_node(asked, extreme),
            None => self.across_defaults(extreme, by_default),
        }
    }

    fn on_a_node(&self, memory: MemoryRequest, extreme: Extreme) -> Option<u64> {
        match memory {
            MemoryRequest::WholeNode => Some(
                self.whole_node(Resource::Memory, extreme)
                    .map_or(UNBOUNDED, |mib| mib.saturating_mul(self.reckoned().nodes)),
            ),
            asked => {
                Some(asked.size().0.saturating_mul(self.memory_owners(asked.amount(), extreme)?))
            }
        }
    }

    /// What Slurm multiplies a memory option by on one node. An exclusive job gets all it has.
    pub fn memory_owners(&self, amount: Amount, extreme: Extreme) -> Option<u64> {
        let reckoned = self.reckoned();
        let owners = |asked: u64, on_node: &dyn Fn(&Pool) -> Option<u64>| {
            let whole = self.gets_whole_nodes(extreme).then(|| self.across_pools(extreme, on_node));
            (asked > 0).then(|| whole.flatten().map_or(asked, |n| n.saturating_mul(reckoned.nodes)))
        };
        if amount == Amount::MemPerCpu {
            owners(reckoned.cpus, &|pool| self.node_total(pool, Resource::Cpus))
        } else if amount == Amount::MemPerGpu && !self.has_only_shards() {
            owners(reckoned.gpus, &|pool| self.node_gpus(pool))
        } else {
            Some(reckoned.nodes)
        }
    }

    /// The MiB or CPUs of one node that go with the job's GPUs there.
    pub fn node_share(&self, resource: Resource, extreme: Extreme) -> Option<u64> {
        self.memo.shares.get(resource, extreme, || self.share_across_pools(resource, extreme))
    }

    fn share_across_pools(&self, resource: Resource, extreme: Extreme) -> Option<u64> {
        if !self.request.tells(Fact::Hardware) {
            return None;
        }
        if self.gets_whole_nodes(extreme) {
            return self.whole_node(resource, extreme);
        }
        if self.has_only_shards() {
            return self.shard_share(resource, extreme);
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

    /// Whether it asks for parts of a GPU, which then count as one GPU on each node.
    pub fn has_only_shards(&self) -> bool {
        self.cluster.site.follows_slurm
            && !self.options.has_gpus()
            && self.options.shards().next().is_some()
    }

    fn shard_share(&self, resource: Resource, extreme: Extreme) -> Option<u64> {
        let shard = self.options.shards().next()?;
        let share = |pool: &Pool| {
            let nodes = pool.nodes.as_ref()?;
            let on_node = nodes.count(&shard.name, None);
            let whole = Ratio::new(shard.count.min(on_node), on_node)
                .times(pool.total(resource)?)
                .floor()
                .max(1);
            let rounded =
                if resource == Resource::Memory { Memory(whole).whole_g().0 } else { whole };
            Some(rounded.saturating_mul(self.scale(pool, resource)))
        };
        let has_them = |pool: &&&Pool| {
            pool.nodes
                .as_ref()
                .is_none_or(|nodes| nodes.count(&shard.name, shard.kind.as_deref()) > 0)
        };
        extreme.of(self.pools.iter().filter(has_them).map(|pool| share(pool)))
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
            Amount::Cpus if self.gets_whole_nodes(extreme) || self.has_only_shards() => {
                on_node.times(shape.nodes)
            }
            Amount::CpusPerGpu if self.has_only_shards() => on_node,
            Amount::Cpus => on_node.times(shape.gpus).over(shape.gpus_per_node),
            Amount::CpusPerGpu => {
                (shape.gpus > 0).then(|| on_node.over(self.shape_per_gpu(extreme).gpus_per_node))?
            }
            Amount::CpusPerTask if !shape.gpus_per_task_are_settled => return None,
            Amount::CpusPerTask => on_node.over(shape.tasks_per_node).floor().max(1).into(),
            Amount::Mem | Amount::MemPerCpu | Amount::MemPerGpu => {
                let reckoned = match self.gets_whole_nodes(extreme) || self.has_only_shards() {
                    true => on_node.times(self.reckoned().nodes),
                    false => on_node.times(self.reckoned().gpus).over(shape.gpus_per_node),
                };
                reckoned.over(self.memory_owners(amount, extreme)?)
            }
            Amount::Gpus | Amount::GpusPerNode | Amount::Nodes | Amount::Time => return None,
            Amount::Ntasks | Amount::NtasksPerNode | Amount::ArraySize => return None,
            Amount::ArrayThrottle | Amount::ThreadsPerCore | Amount::Shards => return None,
            Amount::LicenseCount(_) | Amount::Field(_) => return None,
            Amount::CpusPerNode => on_node,
        };
        Some(share.times(percent).over(100))
    }

    fn has_room_for_gpus(&self, pool: &Pool) -> bool {
        self.node_gpus(pool).is_none_or(|most| self.shape.gpus_per_node <= most)
    }

    /// Whether the largest candidate node meets `need`, or may.
    pub fn has_room(&self, need: Need) -> bool {
        let holds = |resource, needed: Option<u64>| {
            let most = self.whole_node(resource, Extreme::Largest);
            most.zip(needed).is_none_or(|(most, needed)| needed <= most)
        };
        match need {
            Need::Gpus => {
                self.pools.is_empty() || self.pools.iter().any(|pool| self.has_room_for_gpus(pool))
            }
            Need::Cpus => holds(Resource::Cpus, Some(self.shape.cpus_per_node)),
            Need::Memory => holds(
                Resource::Memory,
                self.options.memory.and_then(|asked| self.on_a_node(asked, Extreme::Smallest)),
            ),
        }
    }
}
