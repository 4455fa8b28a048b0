//! Whether the pools describe the cluster's nodes.

use std::collections::{BTreeMap, BTreeSet};

use tailor_core::policy::Pool;
use tailor_core::vocabulary::{Amount, Key, Resource};
use tailor_core::{Memory, Policy};

use super::findings::Findings;
use super::shares::{self, Escape};
use crate::live::{self, Cluster, Node};

/// A key of a pool, what it says, and what a node has.
type Mismatch = (&'static str, String, String);

/// Each node with the pool that describes it best, since several may fit a job equally.
pub struct Placement<'a> {
    placed: Vec<(&'a Pool, &'a Node)>,
    unplaced: Vec<&'a Node>,
}

impl<'a> Placement<'a> {
    pub fn new(policy: &'a Policy, cluster: &'a Cluster) -> Self {
        let mut placement = Self { placed: Vec::new(), unplaced: Vec::new() };
        for node in cluster.nodes.iter().filter(|node| !node.partitions.is_empty()) {
            let pools = policy.pools.iter().filter(|pool| covers(pool, node));
            let rank = |pool: &&Pool| {
                let lacks_cards = !node.gpus.is_empty() && pool.cards.is_none();
                let lacks_types = node.gpu_types().any(|kind| !pool.offers(kind));
                (
                    lacks_cards,
                    mismatches(pool, node).len(),
                    lacks_types,
                    shares::overbooking(pool, node).is_some(),
                )
            };
            match pools.min_by_key(rank) {
                Some(pool) => placement.placed.push((pool, node)),
                None => placement.unplaced.push(node),
            }
        }
        placement
    }

    pub fn check_sizes(&self, policy: &Policy, cluster: &Cluster, findings: &mut Findings) {
        for pool in
            policy.pools.iter().filter(|pool| !cluster.nodes.iter().any(|node| covers(pool, node)))
        {
            findings.problem(
                format!("no node has the partitions, features and GPUs of pool {}", pool.name),
                "correct or remove it; `tailor init` prints a pool for each kind of node",
            );
        }
        for ((pool, (key, stated, real)), nodes) in self.grouped(mismatches) {
            findings.problem(
                format!(
                    "pool {pool} has {key} = {stated}, but Slurm has {real} for {}",
                    live::named(&nodes)
                ),
                format!("write {key} = {real}, or give these nodes a pool of their own"),
            );
        }
        let unlisted = |pool: &Pool, node: &Node| {
            node.gpu_types().filter(|kind| !pool.offers(kind)).map(str::to_owned).collect()
        };
        for ((pool, kind), nodes) in self.grouped(unlisted) {
            findings.problem(
                format!("pool {pool} does not list the GPU type {kind} of {}", live::named(&nodes)),
                format!("add \"{kind}\" to its gpu-types"),
            );
        }
        let gpu_nodes: Vec<_> =
            self.unplaced.iter().copied().filter(|node| !node.gpus.is_empty()).collect();
        if !gpu_nodes.is_empty() && !policy.pools.is_empty() {
            let nodes = live::named(&gpu_nodes);
            findings
                .note(format!("no pool describes the GPUs of {nodes}; `tailor init` prints one"));
        }
    }

    pub fn check_shares(&self, findings: &mut Findings) {
        let excess = |pool: &Pool, node: &Node| match shares::overbooking(pool, node) {
            Some((Resource::Memory, sum)) => {
                vec![(Memory(sum).to_string(), Memory(node.mem_mib).to_string())]
            }
            Some((Resource::Cpus, sum)) => vec![(format!("{sum} cores"), node.cores.to_string())],
            None => Vec::new(),
        };
        for ((pool, (sum, total)), nodes) in self.grouped(excess) {
            findings.problem(
                format!(
                    "in pool {pool}, the shares of the GPUs of {} add up to {sum}, but a node has {total}: \
                     some GPUs will wait",
                    live::named(&nodes)
                ),
                "check cards and vram; then write mig-share = \"memory\" or \"compute\", or lower the pool's own shares",
            );
        }
    }

    /// The nodes of each pool on which `faults` finds the same fault.
    fn grouped<F: Ord>(
        &self,
        faults: impl Fn(&Pool, &Node) -> Vec<F>,
    ) -> BTreeMap<(&str, F), Vec<&Node>> {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (pool, node) in &self.placed {
            for fault in BTreeSet::from_iter(faults(pool, node)) {
                groups.entry((pool.name.as_str(), fault)).or_default().push(*node);
            }
        }
        groups
    }
}

pub fn check_caps(policy: &Policy, cluster: &Cluster, findings: &mut Findings) {
    for Escape { rule, partition, cap, request, change } in shares::escapes(policy, cluster) {
        let effect = match change.option == Key::Amount(Amount::Mem) {
            true => "so the job would wait forever",
            false => "which Slurm does not apply to --mem-per-gpu",
        };
        findings.problem(
            format!("rule {rule} gives `{request}` {}, beyond {cap}, {effect}", change.flag().unwrap_or_default()),
            format!("lower the rule's value, raise the cap, or add unless = {{ partition = \"{partition}\" }}"),
        );
    }
}

fn covers(pool: &Pool, node: &Node) -> bool {
    let is_for_gpus = pool.cards.is_some() || !pool.gpu_types.is_empty();
    node.partitions.iter().any(|partition| pool.is_in(partition))
        && (pool.features.is_empty()
            || node.features.iter().any(|feature| pool.has_feature(feature)))
        && (pool.gpu_types.is_empty() || node.gpu_types().any(|kind| pool.offers(kind)))
        && !(is_for_gpus && node.gpus.is_empty())
}

fn mismatches(pool: &Pool, node: &Node) -> Vec<Mismatch> {
    let count = |key, stated: Option<u64>, real: u64| {
        stated
            .filter(|stated| *stated != real)
            .map(|stated| (key, stated.to_string(), real.to_string()))
    };
    let mem = (pool.mem.filter(|mem| !shares::is_about(mem.0, node.mem_mib)))
        .map(|mem| ("mem", format!("\"{mem}\""), format!("\"{}\"", Memory(node.mem_mib))));
    let least_cards = node.least_cards(pool.mig_slices());
    // A card need not be cut up entirely, so slices give only a lower bound.
    let cards = pool.cards.filter(|cards| node.slices().next().is_none() || *cards < least_cards);
    [
        count("cores", pool.cores, node.cores),
        count("threads", pool.cores.and(Some(pool.threads())), node.threads),
        mem,
        count("cards", cards, least_cards),
    ]
    .into_iter()
    .flatten()
    .collect()
}
