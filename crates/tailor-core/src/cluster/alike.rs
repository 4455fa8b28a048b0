//! A partition's nodes by their hardware alone, so that a job's cost does not grow with the racks.
//!
//! Two hundred partitions or rack features make two hundred kinds of node out of five models.

use std::collections::{BTreeMap, HashSet};

use super::{NodeKind, Pool, Site};
use crate::request::Options;
use crate::vocabulary::Field;

/// Kinds of node that differ only in their names, their other partitions and some features.
#[derive(Debug, Clone)]
pub(super) struct Alike {
    /// All of them as one, with the features that they share.
    whole: Pool,
    kinds: Vec<usize>,
    /// The features that only some of them have.
    uneven: HashSet<String>,
}

impl Alike {
    pub fn all(members: &[usize], kinds: &[Pool]) -> Vec<Self> {
        let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for &index in members {
            let Pool { name, nodes, .. } = &kinds[index];
            let hardware = nodes.as_ref().map(|it| {
                let sockets = (it.sockets, it.gpus_per_socket, it.cores_per_socket);
                (sockets, it.cores, it.threads, it.mem, it.tmp, &it.gres)
            });
            groups.entry((name, hardware)).or_default().push(index);
        }
        let mut all = Vec::from_iter(groups.into_values().map(|group| Self::of(group, kinds)));
        all.sort_by_key(|alike| alike.kinds[0]);
        all
    }

    fn of(members: Vec<usize>, kinds: &[Pool]) -> Self {
        let pools = members.iter().map(|&index| &kinds[index]);
        let mut holders: BTreeMap<&String, usize> = BTreeMap::new();
        for feature in pools.clone().flat_map(|pool| &pool.nodes).flat_map(|it| &it.features) {
            *holders.entry(feature).or_default() += 1;
        }
        let (shared, uneven): (Vec<_>, Vec<_>) = holders
            .keys()
            .map(|&name| name.clone())
            .partition(|name| holders[name] >= members.len());
        let first = kinds[members[0]].clone();
        let whole = Pool {
            node_count: pools.map(|pool| pool.node_count).sum(),
            nodes: first.nodes.map(|nodes| NodeKind { features: shared, ..nodes }),
            ..first
        };
        Self { whole, kinds: members, uneven: HashSet::from_iter(uneven) }
    }
}

impl Site {
    /// A partition's nodes, told apart no further than `options` do. A job that names nodes or a
    /// reservation gets every kind, with its index.
    pub(crate) fn nodes_for<'a>(
        &'a self,
        partition: &str,
        options: &Options,
    ) -> Vec<(Option<usize>, &'a Pool)> {
        let names_nodes = [Field::Nodelist, Field::Exclude, Field::Reservation]
            .into_iter()
            .any(|field| options.get(field).is_some());
        let features = options.constraint.iter().chain(&options.prefer);
        let features = Vec::from_iter(features.flat_map(|constraint| constraint.features()));
        let mut found = Vec::new();
        for alike in self.alike_by_partition.get(partition).into_iter().flatten() {
            if names_nodes || features.iter().any(|feature| alike.uneven.contains(*feature)) {
                found.extend(alike.kinds.iter().map(|&index| (Some(index), &self.kinds[index])));
            } else if let [only] = alike.kinds[..] {
                found.push((Some(only), &self.kinds[only]));
            } else {
                found.push((None, &alike.whole));
            }
        }
        found
    }
}
