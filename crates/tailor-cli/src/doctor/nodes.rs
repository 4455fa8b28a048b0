//! The cluster's kinds of node, each with what the policy makes of it.

use std::collections::BTreeMap;

use tailor_core::cluster::{NodeKind, Pool};
use tailor_core::vocabulary::Resource;
use tailor_core::{MigProfile, Policy, Site, hosts};

/// One kind of node.
#[derive(Clone, Copy)]
pub struct Nodes<'a> {
    pub kind: &'a NodeKind,
    /// The `[[pool]]` that names them.
    pub stated: Option<&'a Pool>,
    /// Slurm's figures, under those of `stated`.
    pub merged: &'a Pool,
}

impl<'a> Nodes<'a> {
    /// Those that are in some partition.
    pub fn all(policy: &'a Policy, site: &'a Site) -> Vec<Self> {
        let nodes = |merged: &'a Pool| {
            let kind = merged.nodes.as_ref().filter(|kind| !kind.partitions.is_empty())?;
            let stated = policy.pools.iter().find(|pool| pool.name == merged.name);
            Some(Self { kind, stated, merged })
        };
        site.kinds.iter().filter_map(nodes).collect()
    }

    /// Each GPU type with its count. The empty type is none.
    pub fn gpus(&self) -> impl Iterator<Item = (&'a str, u64)> + Clone + use<'a> {
        self.kind.types("gpu")
    }

    pub fn has_slices(&self) -> bool {
        self.gpus().any(|(name, _)| MigProfile::of(name).is_some())
    }

    /// What the shares of all a node's GPUs come to under `pool`, and what it has, if that is less.
    pub fn overbooking(&self, pool: &Pool, resource: Resource) -> Option<(u64, u64)> {
        let share = |(name, count)| pool.share(name, resource).unwrap_or(0).saturating_mul(count);
        let sum = self.gpus().map(share).fold(0, u64::saturating_add);
        let total = match resource {
            Resource::Memory => self.kind.mem,
            Resource::Cpus => self.kind.cores,
        };
        (sum > total).then_some((sum, total))
    }
}

/// Each fault that `faults` finds, with the host list of the nodes that have it.
pub fn grouped<'a, F: Ord>(
    all: &[Nodes<'a>],
    faults: impl Fn(&Nodes<'a>) -> Vec<F>,
) -> Vec<(F, String)> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for nodes in all {
        for fault in faults(nodes) {
            groups
                .entry(fault)
                .or_default()
                .extend(hosts::expand(&nodes.kind.names).unwrap_or_default());
        }
    }
    let list = |(fault, mut names)| {
        hosts::sort_unique(&mut names);
        (fault, hosts::compress(&names))
    };
    groups.into_iter().map(list).collect()
}
