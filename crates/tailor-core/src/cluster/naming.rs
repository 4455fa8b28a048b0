//! Which of a policy's pools names a kind of node.

use super::{NodeKind, Pool};
use crate::base::glob::Glob;

/// The stated pools, each with whether it is meant for nodes without GPUs.
pub(super) struct Naming<'a>(Vec<(&'a Pool, bool)>);

impl<'a> Naming<'a> {
    pub fn new(stated: &'a [Pool], kinds: &[NodeKind]) -> Self {
        // A pool that gives the size of some CPU nodes must not lend it to GPU nodes beside them.
        let is_for_cpus = |pool: &Pool| {
            (pool.cores.is_some() || pool.mem.is_some())
                && kinds.iter().any(|kind| !has_gpus(kind) && mentions(pool, kind).is_some())
        };
        Self(stated.iter().map(|pool| (pool, is_for_cpus(pool))).collect())
    }

    /// The pool that lists most of what such nodes have; then the nearest in size; then the first.
    pub fn pool_for(&self, kind: &NodeKind) -> Option<&'a Pool> {
        let ranked = self.0.iter().rev().filter_map(|&(pool, is_for_cpus)| {
            let differences = pool.differences(kind).count();
            let listed = mentions(pool, kind).filter(|_| !(is_for_cpus && has_gpus(kind)))?;
            Some(((listed + usize::from(pool.is_for_gpus()), std::cmp::Reverse(differences)), pool))
        });
        ranked.max_by_key(|&(rank, _)| rank).map(|(_, pool)| pool)
    }
}

impl Pool {
    /// Each size that it states and that such nodes do not have: its key, its figure, and Slurm's.
    pub fn differences(
        &self,
        kind: &NodeKind,
    ) -> impl Iterator<Item = (&'static str, u64, u64)> + use<> {
        // Like nodes differ a little in RAM, so a pool may state up to a twentieth less.
        let is_about = |mib: &u64| (kind.mem - kind.mem / 20..=kind.mem).contains(mib);
        let mem = self.mem.map(|mem| mem.0).filter(|mib| !is_about(mib));
        [
            ("cores", self.cores, kind.cores),
            ("threads", self.threads, kind.threads()),
            ("mem", mem, kind.mem),
        ]
        .into_iter()
        .filter_map(|(key, stated, real)| Some((key, stated.filter(|&it| it != real)?, real)))
    }

    fn is_for_gpus(&self) -> bool {
        self.cards.or(self.mig_slices).is_some()
            || self.vram.is_some()
            || !self.gpu_types.is_empty()
    }
}

/// How many of the nodes' partitions, features and GPU types `pool` lists, unless it rules them out.
fn mentions(pool: &Pool, kind: &NodeKind) -> Option<usize> {
    fn found<'a>(globs: &[Glob], names: impl Iterator<Item = &'a str>) -> Option<usize> {
        let count = names.filter(|name| globs.iter().any(|glob| glob.matches(name))).count();
        (count > 0 || globs.is_empty()).then_some(count)
    }
    let count = found(&pool.partitions, kind.partitions.iter().map(String::as_str))?
        + found(&pool.features, kind.features.iter().map(String::as_str))?
        + found(&pool.gpu_types, kind.types("gpu").map(|(name, _)| name))?;
    (has_gpus(kind) || !pool.is_for_gpus()).then_some(count)
}

fn has_gpus(kind: &NodeKind) -> bool {
    kind.count("gpu", None) > 0
}
