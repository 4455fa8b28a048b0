//! Whether every GPU has the share that the rules need, and whether those fit in its node.

use std::collections::BTreeSet;

use tailor_core::cluster::Pool;
use tailor_core::policy::{Rule, Verb};
use tailor_core::vocabulary::Resource;
use tailor_core::{Inventory, Memory, Mode, Policy};

use super::findings::Findings;
use super::nodes::{Nodes, grouped};

const UPGRADE: &str = "write version = 2, in which Slurm's own figures need no pool";

/// What keeps some GPUs from having a share in version 1.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Gap<'a> {
    Partition { pool: &'a str, partition: &'a str },
    Type { pool: &'a str, name: &'a str },
    Figures { pool: &'a str },
    Pool { partitions: String },
}

/// The rules that go by a share.
pub fn users(policy: &Policy) -> Vec<&Rule> {
    policy.active_rules().filter(|rule| !rule.shares().is_empty()).collect()
}

pub fn check_coverage(
    policy: &Policy,
    inventory: &Inventory,
    all: &[Nodes],
    findings: &mut Findings,
) {
    let rules = users(policy);
    let refuses = |rule: &&Rule| {
        rule.mode != Mode::Warn
            && matches!(rule.verb, Verb::Limit { .. } | Verb::Require(_) | Verb::Reject(_))
    };
    let is_escape = rules.iter().any(refuses);
    let ids = Vec::from_iter(rules.iter().map(|rule| rule.id.as_str())).join(", ");
    let effect = format!("so these rules have no share to go by there: {ids}");

    for (name, _) in inventory.partitions.iter().filter(|(_, it)| it.has_unknown_nodes) {
        if !policy.pools.iter().any(|pool| pool.is_in(name) && pool.cards.is_some()) {
            findings.problem_if(
                false,
                format!("Slurm does not describe all the nodes of partition {name}, {effect}"),
                "if they have GPUs, give them a [[pool]] with partitions, cores, mem and cards",
            );
        }
    }
    if policy.version >= 2 {
        return;
    }
    let needed = Vec::from_iter(rules.iter().flat_map(|rule| rule.shares()));
    for (gap, hosts) in grouped(all, |nodes| gaps(policy, nodes, &needed)) {
        let (is_problem, what, fix) = match gap {
            Gap::Partition { pool, partition } => (
                true,
                format!("pool {pool} does not list the partition {partition} of {hosts}"),
                format!("add \"{partition}\" to its partitions"),
            ),
            Gap::Type { pool, name } => (
                true,
                format!("pool {pool} does not list the GPU type {name} of {hosts}"),
                format!("add \"{name}\" to its gpu-types"),
            ),
            Gap::Figures { pool } => (
                is_escape,
                format!("pool {pool} lacks figures for the GPUs of {hosts}"),
                "give it cores, mem and cards".to_owned(),
            ),
            Gap::Pool { partitions } => (
                is_escape,
                format!("no pool describes the GPUs of {hosts}, in {partitions}"),
                "give them a [[pool]] of their own".to_owned(),
            ),
        };
        findings.problem_if(
            is_problem,
            format!("{what}, {effect}"),
            format!("{fix}, or {UPGRADE}"),
        );
    }
}

fn gaps<'a>(policy: &Policy, nodes: &Nodes<'a>, needed: &[Resource]) -> Vec<Gap<'a>> {
    let has_shares = |pool: &Pool, name| needed.iter().all(|&it| pool.share(name, it).is_some());
    let mut gaps = BTreeSet::new();
    for (name, _) in nodes.gpus() {
        let Some(own) = nodes.stated else {
            return vec![Gap::Pool { partitions: nodes.kind.partitions.join(", ") }];
        };
        let pool = own.name.as_str();
        for partition in &nodes.kind.partitions {
            let covers = |it: &Pool| it.is_in(partition) && it.offers(name) && has_shares(it, name);
            gaps.extend(match () {
                () if policy.pools.iter().any(covers) => None,
                () if !own.is_in(partition) => Some(Gap::Partition { pool, partition }),
                () if !own.offers(name) => Some(Gap::Type { pool, name }),
                () => Some(Gap::Figures { pool }),
            });
        }
    }
    gaps.into_iter().collect()
}

pub fn check_fit(policy: &Policy, all: &[Nodes], findings: &mut Findings) {
    let needed = Vec::from_iter(users(policy).iter().flat_map(|rule| rule.shares()));
    let excess = |nodes: &Nodes| {
        let pool = if policy.version >= 2 { Some(nodes.merged) } else { nodes.stated };
        let excess = needed.iter().find_map(|&resource| {
            let (sum, total) = nodes.overbooking(pool?, resource)?;
            Some(match resource {
                Resource::Memory => format!("{}, but a node has {}", Memory(sum), Memory(total)),
                Resource::Cpus => format!("{sum} cores, but a node has {total}"),
            })
        });
        Vec::from_iter(excess)
    };
    for (excess, hosts) in grouped(all, excess) {
        findings.problem(
            format!("the shares of the GPUs of {hosts} add up to {excess}: some GPUs will wait"),
            "in a [[pool]] for these nodes, check cards and vram; then write mig-share = \"memory\" or \"compute\", or lower its own shares",
        );
    }
}
