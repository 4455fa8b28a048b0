//! What is worked out over all of a job's pools once, so that rules times pools is never the cost.

use std::cell::OnceCell;

use super::{Extreme, Job};
use crate::vocabulary::Resource;

/// A figure for each resource and each extreme.
#[derive(Default)]
pub(super) struct Figures([[OnceCell<Option<u64>>; 2]; 2]);

impl Figures {
    pub fn get(
        &self,
        resource: Resource,
        extreme: Extreme,
        work_out: impl FnOnce() -> Option<u64>,
    ) -> Option<u64> {
        *self.0[resource as usize][extreme as usize].get_or_init(work_out)
    }
}

#[derive(Default)]
pub(super) struct Memo {
    pub shares: Figures,
    whole_nodes: Figures,
    pool_names: OnceCell<Vec<usize>>,
}

impl Job<'_> {
    /// The MiB or the CPUs of the smallest or largest node on which the job may land.
    pub fn whole_node(&self, resource: Resource, extreme: Extreme) -> Option<u64> {
        let work_out = || self.across_pools(extreme, |pool| self.node_total(pool, resource));
        self.memo.whole_nodes.get(resource, extreme, work_out)
    }

    /// Whether the job may land on the pool of this name.
    pub fn may_land_on(&self, name: &str) -> bool {
        let name_at = |&index: &usize| self.pools[index].name.as_str();
        let sorted = self.memo.pool_names.get_or_init(|| {
            let mut indices = Vec::from_iter(0..self.pools.len());
            indices.sort_by_key(name_at);
            indices
        });
        !name.is_empty() && sorted.binary_search_by_key(&name, name_at).is_ok()
    }
}
