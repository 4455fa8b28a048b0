//! The pools on which a job may land.

use std::collections::{BTreeMap, BTreeSet};
use std::ptr;

use crate::base::hosts::{any_host, distinct_items, host_count, items};
use crate::cluster::{Cluster, Pool, Site};
use crate::request::{Options, Shape};
use crate::vocabulary::Field;

/// Those that the job's partitions, nodes, features and GPU types allow.
pub(super) fn pools<'a>(
    cluster: &Cluster<'a>,
    options: &Options,
    partitions: Option<&str>,
    follows_slurm: bool,
) -> Vec<&'a Pool> {
    let site = cluster.site;
    let known = follows_slurm.then(|| kinds(cluster, options, partitions)).flatten();
    let mut pools = known.unwrap_or_else(|| {
        let holds =
            |pool: &&Pool| partitions.is_none_or(|list| items(list).any(|name| pool.is_in(name)));
        site.stated.iter().filter(holds).collect()
    });

    // A feature that no node is known to have tells nothing about where the job will run.
    let named = options.constraint.iter().chain(&options.prefer).flat_map(|c| c.features());
    let is_listed = |feature: &&str| match pools.first().is_some_and(|pool| pool.nodes.is_some()) {
        true => site.features.contains(*feature),
        false => site.stated.iter().any(|pool| pool.has_feature(feature)),
    };
    let listed = BTreeSet::from_iter(named.filter(is_listed));
    pools.retain(|pool| {
        options.admits_features(|feature| !listed.contains(feature) || pool.has_feature(feature))
            && options.gpus().filter_map(|gpu| gpu.kind.as_deref()).all(|kind| pool.offers(kind))
    });
    if options.has_gpus() && pools.iter().any(|pool| pool.cards.is_some()) {
        pools.retain(|pool| pool.cards.is_some());
    }
    pools
}

/// Slurm's own kinds of node, unless the cluster file lacks those of one of the partitions.
fn kinds<'a>(
    cluster: &Cluster<'a>,
    options: &Options,
    partitions: Option<&str>,
) -> Option<Vec<&'a Pool>> {
    let (site, inventory) = (cluster.site, cluster.inventory()?);
    let mut kinds = Vec::new();
    for name in distinct_items(partitions?) {
        kinds.extend(Some(site.nodes_for(name, options)).filter(|kinds| !kinds.is_empty())?);
    }
    kinds.sort_by_key(|&(index, _)| index);
    kinds.dedup_by(|(_, one), (_, other)| ptr::eq(*one, *other));

    if let Some(excluded) = options.text(Field::Exclude).map(|list| census(site, list)) {
        kinds.retain(|(index, pool)| {
            index
                .and_then(|index| excluded.get(&index))
                .is_none_or(|&count| count < pool.node_count)
        });
    }
    // Slurm adds other nodes to a list that is too short for the job.
    let fewest = Shape::stated(options).nodes;
    let named = options.text(Field::Nodelist).filter(|_| options.named_nodes >= Some(fewest));
    let reservation =
        options.text(Field::Reservation).and_then(|name| inventory.reservations.get(name));
    let reserved = reservation.and_then(|it| it.confines_to());
    for allowed in named.into_iter().chain(reserved).map(|list| census(site, list)) {
        kinds.retain(|(index, _)| {
            allowed.is_empty() || index.is_some_and(|index| allowed.contains_key(&index))
        });
    }
    Some(kinds.into_iter().map(|(_, pool)| pool).collect())
}

/// How many nodes of each kind a host list names.
pub(crate) fn census(site: &Site, list: &str) -> BTreeMap<usize, u64> {
    let mut counts = BTreeMap::new();
    if host_count(list).is_ok() {
        any_host(list, |host| {
            site.kind_of(host).inspect(|&kind| *counts.entry(kind).or_default() += 1);
            false
        });
    }
    counts
}
