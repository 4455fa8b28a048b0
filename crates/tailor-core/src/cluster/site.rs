//! A policy's pools and a cluster file, put together once so that no job has to.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::alike::Alike;
use super::maintenance::Maintenance;
use super::mig::Card;
use super::naming::Naming;
use super::{Inventory, NodeKind, Pool};
use crate::base::glob::Glob;
use crate::base::hosts;
use crate::base::units::Memory;
use crate::request::{Gres, MigProfile};

/// All that is known of the cluster between two changes of the policy or of the cluster file.
#[derive(Debug, Clone, Default)]
pub struct Site {
    /// The cluster file, if there is one.
    pub inventory: Option<Arc<Inventory>>,
    /// Whether rules see Slurm's hardware and defaults, as they do from version 2 of the policy.
    pub(crate) follows_slurm: bool,
    /// The pools as the policy states them.
    pub(crate) stated: Vec<Pool>,
    /// A pool for each kind of node of the inventory, at the same index.
    pub kinds: Vec<Pool>,
    kinds_by_partition: HashMap<String, Vec<usize>>,
    pub(super) alike_by_partition: HashMap<String, Vec<Alike>>,
    kind_by_host: HashMap<String, usize>,
    users_by_uid: HashMap<u32, String>,
    /// Every feature of a node.
    pub(crate) features: HashSet<String>,
    pub(crate) maintenance: Vec<Maintenance>,
    real_gpu_types: HashMap<String, String>,
    gpu_types_by_checksum: HashMap<u32, Vec<String>>,
}

impl Site {
    pub(crate) fn new(
        stated: &[Pool],
        follows_slurm: bool,
        inventory: Option<Arc<Inventory>>,
    ) -> Self {
        let mut site = Self { follows_slurm, stated: stated.to_vec(), ..Self::default() };
        let nodes = inventory.as_ref().map_or(&[][..], |inventory| &inventory.nodes);
        let naming = Naming::new(stated, nodes);
        for (index, kind) in nodes.iter().enumerate() {
            let names = hosts::expand(&kind.names).unwrap_or_default();
            site.kinds.push(pool_of(kind, names.len() as u64, naming.pool_for(kind)));
            site.kind_by_host.extend(names.into_iter().map(|name| (name, index)));
            site.features.extend(kind.features.iter().cloned());
            for partition in &kind.partitions {
                site.kinds_by_partition.entry(partition.clone()).or_default().push(index);
            }
        }
        site.alike_by_partition = (site.kinds_by_partition.iter())
            .map(|(name, members)| (name.clone(), Alike::all(members, &site.kinds)))
            .collect();
        site.maintenance = inventory.as_deref().map(Maintenance::all).unwrap_or_default();
        let users = inventory.iter().flat_map(|inventory| &inventory.users);
        site.users_by_uid =
            users.filter_map(|(name, user)| Some((user.uid?, name.clone()))).collect();
        site.real_gpu_types = stated.iter().flat_map(|pool| &pool.aliases).rev().cloned().collect();
        let pools = stated.iter().chain(site.kinds.iter().filter(|_| follows_slurm));
        let types = pools.flat_map(|pool| &pool.gpu_types).map(Glob::as_str);
        for kind in types.filter(|kind| !kind.contains(['*', '?'])) {
            let twins = site.gpu_types_by_checksum.entry(Gres::type_id(kind)).or_default();
            if !twins.iter().any(|twin| twin == kind) {
                twins.push(kind.to_owned());
            }
        }
        Self { inventory, ..site }
    }

    /// The name under which accounting knows a user.
    pub fn user_with(&self, uid: u32) -> Option<&str> {
        self.users_by_uid.get(&uid).map(String::as_str)
    }

    /// The indices of the kinds of node in a partition.
    pub(crate) fn kinds_in(&self, partition: &str) -> &[usize] {
        self.kinds_by_partition.get(partition).map_or(&[], Vec::as_slice)
    }

    /// The index of a node's kind.
    pub(crate) fn kind_of(&self, host: &str) -> Option<usize> {
        self.kind_by_host.get(host).copied()
    }

    /// Whether a pool or a node has a GPU type that goes by this name.
    pub(crate) fn has_gpu_type(&self, kind: &str) -> bool {
        self.gpu_types_by_checksum.contains_key(&Gres::type_id(kind))
            || self.real_gpu_types.contains_key(kind)
    }

    /// The GPU type that `kind` is another name for: by an alias, or by Slurm's own confusion.
    pub(crate) fn real_gpu_type(&self, kind: &str) -> Option<&str> {
        let twins = self.gpu_types_by_checksum.get(&Gres::type_id(kind));
        let twin = || twins.filter(|twins| !twins.iter().any(|twin| twin == kind))?.first();
        self.real_gpu_types.get(kind).or_else(twin).map(String::as_str)
    }
}

/// Slurm's figures for `kind`, under those of the stated pool that describes it best.
fn pool_of(kind: &NodeKind, node_count: u64, stated: Option<&Pool>) -> Pool {
    let pool = stated.cloned().unwrap_or_default();
    let gpus = kind.types("gpu");
    let layout = Vec::from_iter(
        gpus.clone().filter_map(|(name, count)| Some((MigProfile::of(name)?, count))),
    );
    let card = Card::behind(&layout, pool.mig_slices, pool.vram);
    let whole = gpus.clone().filter(|(name, _)| MigProfile::of(name).is_none());
    let cards = whole.fold(card.count_for(&layout), |sum, (_, count)| sum.saturating_add(count));
    let exactly = |name: &str| Glob::new(&Glob::escape(name));
    Pool {
        partitions: Vec::new(),
        features: Vec::new(),
        gpu_types: gpus.map(|(name, _)| exactly(name)).collect(),
        cores: pool.cores.or(Some(kind.cores).filter(|&cores| cores > 0)),
        threads: pool.threads.or(kind.threads).filter(|&threads| threads > 0),
        mem: pool.mem.or((kind.mem > 0).then_some(Memory(kind.mem))),
        cards: (cards > 0).then(|| pool.cards.unwrap_or(cards)),
        vram: card.vram,
        mig_slices: Some(card.slices),
        nodes: Some(kind.clone()),
        node_count,
        ..pool
    }
}
