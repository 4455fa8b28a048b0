//! What is known of the cluster, as plain data.

mod pool;

pub use pool::{Pool, SiteShare};

use crate::base::glob::Glob;
use crate::request::Gres;

/// The cluster that a request is sent to.
#[derive(Debug, Clone, Copy)]
pub struct Cluster<'a> {
    /// Where a job that names no partition will run, if that is known.
    pub default_partition: Option<&'a str>,
    /// The kinds of node.
    pub pools: &'a [Pool],
}

impl Cluster<'_> {
    /// The GPU type that `kind` is another name for: by an alias, or by Slurm's own confusion.
    pub(crate) fn real_gpu_type(&self, kind: &str) -> Option<&str> {
        let mut aliases = self.pools.iter().flat_map(|pool| &pool.aliases);
        let listed = self.pools.iter().flat_map(|pool| &pool.gpu_types).map(Glob::as_str);
        let twin = || {
            let is_twin = |listed: &&str| {
                Gres::type_id(listed) == Gres::type_id(kind) && !listed.contains(['*', '?'])
            };
            listed.clone().find(is_twin).filter(|_| !listed.clone().any(|listed| listed == kind))
        };
        aliases.find(|(alias, _)| alias == kind).map(|(_, real)| real.as_str()).or_else(twin)
    }
}
