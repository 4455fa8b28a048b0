//! The reservations that stop whole kinds of node.

use std::collections::{BTreeSet, HashSet};

use super::{Inventory, NodeKind, Reservation};
use crate::base::hosts::expand;

/// A reservation with the `MAINT` or the `TIME_FLOAT` flag. Times are Unix seconds.
#[derive(Debug, Clone)]
pub(crate) struct Maintenance {
    pub start: u64,
    pub end: u64,
    /// Its start keeps ahead of the clock, so it bars longer jobs for ever.
    pub floats: bool,
    /// The indices of the kinds of node of which it takes every one.
    pub kinds: BTreeSet<usize>,
}

impl Maintenance {
    pub(super) fn all(inventory: &Inventory) -> Vec<Self> {
        let has =
            |held: &Reservation, flag| held.flags.iter().any(|f| f.eq_ignore_ascii_case(flag));
        let planned = (inventory.reservations.values())
            .filter(|held| has(held, "MAINT") || has(held, "TIME_FLOAT"));
        let of = |held: &Reservation| {
            let hosts: HashSet<_> = expand(&held.nodes).into_iter().flatten().collect();
            let takes = |kind: &NodeKind| {
                has(held, "ALL_NODES")
                    || expand(&kind.names)
                        .is_some_and(|all| all.iter().all(|it| hosts.contains(it)))
            };
            let kinds = inventory.nodes.iter().enumerate().filter(|(_, kind)| takes(kind));
            Self {
                start: held.start,
                end: held.end,
                floats: has(held, "TIME_FLOAT"),
                kinds: kinds.map(|(index, _)| index).collect(),
            }
        };
        planned.map(of).collect()
    }
}
