//! Jobs that get whole nodes, whatever part of them they ask for.

use super::{Extreme, Job};
use crate::cluster::Pool;
use crate::request::Shape;
use crate::vocabulary::Resource;

impl Job<'_> {
    /// Whether the job is exclusive, or made so by a partition: any for the largest allocation,
    /// and each for the smallest.
    pub fn gets_whole_nodes(&self, extreme: Extreme) -> bool {
        let by_cluster = || {
            let whole = self.terms()?.iter().map(|terms| {
                let is_linear = terms.inventory.settings.select_type.as_deref() == Some("linear");
                Some(u64::from(terms.partition.exclusive || is_linear))
            });
            extreme.of(whole)
        };
        self.options.is_exclusive() || by_cluster() == Some(1)
    }

    /// The shape by which GPUs and CPUs are counted: from version 2, all those of whole nodes.
    pub(super) fn counted_shape(&self, extreme: Extreme) -> Shape {
        let mut shape = self.shape;
        if self.cluster.site.follows_slurm && self.gets_whole_nodes(extreme) {
            let cpus = self.whole_node(Resource::Cpus, extreme);
            let gpus = self.across_pools(extreme, |pool| Some(self.all_gpus(pool)));
            shape.cpus_per_node = shape.cpus_per_node.max(cpus.unwrap_or(0));
            shape.gpus_per_node = shape.gpus_per_node.max(gpus.unwrap_or(0));
            shape.cpus = shape.cpus.max(shape.nodes.saturating_mul(cpus.unwrap_or(0)));
            shape.gpus = shape.gpus.max(shape.nodes.saturating_mul(gpus.unwrap_or(0)));
        }
        shape
    }

    /// CPUs per GPU are those asked for, except where a maximum weighs what is granted.
    pub(super) fn shape_per_gpu(&self, extreme: Extreme) -> Shape {
        if self.is_granted() { self.counted_shape(extreme) } else { self.shape }
    }

    /// The GPUs that come with a whole node, of any type and whether or not the job asks for one.
    fn all_gpus(&self, pool: &Pool) -> u64 {
        let as_stated = || self.node_gpus(pool).or(pool.cards).unwrap_or(0);
        pool.nodes.as_ref().map_or_else(as_stated, |nodes| nodes.count("gpu", None))
    }
}
