//! Whether the pools describe the nodes that they name.

use tailor_core::cluster::Pool;
use tailor_core::{Inventory, Memory, MigProfile, Policy};

use super::findings::Findings;
use super::nodes::{Nodes, grouped};

pub fn check(policy: &Policy, inventory: &Inventory, all: &[Nodes], findings: &mut Findings) {
    for pool in policy.pools.iter().filter(|pool| all.iter().all(|it| it.merged.name != pool.name))
    {
        let mut undescribed = inventory.partitions.iter().filter(|(_, it)| it.has_unknown_nodes);
        let name = &pool.name;
        if let Some((partition, _)) = undescribed.find(|(partition, _)| pool.is_in(partition)) {
            findings.note(format!(
                "pool {name} cannot be checked: Slurm does not describe all the nodes of {partition}"
            ));
        } else {
            findings.problem(
                format!("no node has the partitions, features and GPUs of pool {name}, and no closer pool"),
                "correct or remove it",
            );
        }
    }
    let faults = |nodes: &Nodes| {
        let of_pool = |pool: &Pool| {
            let faults = differences(policy, pool, nodes).into_iter();
            Vec::from_iter(faults.map(|difference| (pool.name.clone(), difference)))
        };
        nodes.stated.map(of_pool).unwrap_or_default()
    };
    for ((pool, (key, stated, real)), hosts) in grouped(all, faults) {
        let shown = |figure| {
            if key == "mem" { format!("\"{}\"", Memory(figure)) } else { format!("{figure}") }
        };
        let remedy = match policy.version {
            1 => format!("write {key} = {}", shown(real)),
            _ => format!("remove {key} to go by Slurm's figure"),
        };
        // From version 2, the only reason to state a size may be to hand out less.
        let may_be_meant = policy.version >= 2 && stated < real && key != "cards";
        findings.problem_if(
            !may_be_meant,
            format!(
                "pool {pool} has {key} = {}, but Slurm has {} for {hosts}",
                shown(stated),
                shown(real)
            ),
            format!("{remedy}, or give these nodes a pool of their own"),
        );
    }
}

/// Each key of `pool` that is wrong for `nodes`, with its figure and theirs.
fn differences(policy: &Policy, pool: &Pool, nodes: &Nodes) -> Vec<(&'static str, u64, u64)> {
    // In version 1, cores that are given no threads have one.
    let implied = pool.cores.filter(|_| policy.version < 2).and(Some(1));
    let pool = Pool { threads: pool.threads.or(implied), ..pool.clone() };
    let per_card = nodes.merged.mig_slices();
    let slices = |(name, count)| MigProfile::of(name).map_or(per_card, |it| it.compute) * count;
    let least = nodes.gpus().map(slices).sum::<u64>().div_ceil(per_card);
    // A card need not be cut up entirely, so slices give only a lower bound.
    let cards = pool.cards.filter(|&cards| cards < least || (cards > least && !nodes.has_slices()));
    pool.differences(nodes.kind).chain(cards.map(|cards| ("cards", cards, least))).collect()
}
