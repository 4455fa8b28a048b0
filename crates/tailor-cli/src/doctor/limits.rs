//! Which corrections Slurm's limits cut.
//!
//! The engine knows the limits. So it judges plain requests twice, on the cluster as it is and on
//! the same cluster without limits, and each difference is reported in its words.

use std::collections::BTreeMap;
use std::sync::Arc;

use tailor_core::cluster::Partition;
use tailor_core::policy::Verb;
use tailor_core::{Decision, Inventory, Level, Mode, Policy, Request, evaluate, printable, trace};

use super::findings::Findings;
use super::probes::{self, Probe};
use crate::output::counted;

/// More would hide the other findings.
const SHOWN: usize = 20;

/// A correction that a limit gets in the way of.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Cut {
    rule: String,
    /// What the rule would write.
    wanted: String,
    /// What it does instead, and why, unless it refuses the job.
    instead: Option<String>,
}

/// `is_known` says whether the plugin has a cluster file, and so sees the limits.
pub fn check(policy: &Policy, inventory: &Arc<Inventory>, is_known: bool, findings: &mut Findings) {
    let policy = corrections_of(policy);
    let real = policy.site(Some(Arc::clone(inventory)));
    let free = policy.site(Some(Arc::new(without_limits(inventory))));
    let (real, free) = (policy.cluster_at(&real, None), policy.cluster_at(&free, None));

    let mut cuts: BTreeMap<Cut, String> = BTreeMap::new();
    let batch = (Some(&b"#!/bin/sh\ntrue\n"[..]), &BTreeMap::new());
    for probe in probes::all(&policy, inventory) {
        let Probe { fields, owner } = &probe;
        let request = Request::new(fields).with_batch(&batch);
        let unlimited = evaluate(&policy, &free, owner, &request);
        if !unlimited.changes.is_empty() {
            if let Some(cut) = first_cut(&unlimited, &evaluate(&policy, &real, owner, &request)) {
                cuts.entry(cut).or_insert_with(|| probe.to_string());
            }
        }
    }
    let mut cuts = Vec::from_iter(cuts);
    cuts.sort_by_key(|(cut, _)| cut.instead.is_some());
    for (Cut { rule, wanted, instead }, job) in cuts.iter().take(SHOWN) {
        let effect = match instead {
            _ if !is_known => "the plugin cannot see it, and the job may never start",
            None => "the job is refused",
            Some(instead) => instead,
        };
        findings.problem_if(
            !is_known || instead.is_none(),
            format!(
                "rule {rule} would give {wanted} to {job}, beyond a limit of Slurm's: {effect}"
            ),
            "lower the rule's value, spare such jobs with `unless`, or raise the limit",
        );
    }
    if let Some(more @ 1..) = cuts.len().checked_sub(SHOWN) {
        findings.note(format!("Slurm's limits make {}", counted(more, "more cut")));
    }
}

/// The rules that write options, as if enforced on everyone.
fn corrections_of(policy: &Policy) -> Policy {
    let mut policy = policy.clone();
    policy.exempt = None;
    policy.rules.retain(|rule| {
        matches!(rule.mode, Mode::Enforce | Mode::Audit)
            && matches!(rule.verb, Verb::Default(_) | Verb::Set(_) | Verb::Add(_))
    });
    policy.rules.iter_mut().for_each(|rule| rule.mode = Mode::Enforce);
    policy
}

fn without_limits(inventory: &Inventory) -> Inventory {
    let mut free = inventory.clone();
    free.settings.accounting_storage_enforce.retain(|word| word != "limits");
    for partition in free.partitions.values_mut() {
        *partition = Partition {
            min_nodes: None,
            max_nodes: None,
            max_cpus_per_node: None,
            max_cpus_per_socket: None,
            max_time: None,
            max_mem_per_cpu: None,
            max_mem_per_node: None,
            ..partition.clone()
        };
    }
    free
}

fn first_cut(unlimited: &Decision, limited: &Decision) -> Option<Cut> {
    let flags = |decision: &Decision, rule: &str| {
        let changes = decision.changes.iter().filter(|change| change.rule == rule);
        Vec::from_iter(changes.filter_map(|change| change.flag())).join(" ")
    };
    let refusal = limited.findings.iter().find(|found| found.level == Level::Error);
    let mut rules = unlimited.changes.iter().map(|change| &change.rule);
    let differing = || rules.find(|rule| flags(unlimited, rule) != flags(limited, rule));
    let rule = refusal.map(|found| &found.rule).or_else(differing)?;
    let why = trace(limited).into_iter().find(|trace| trace.rule == *rule)?.why;
    Some(Cut {
        rule: rule.clone(),
        wanted: printable(&flags(unlimited, rule)),
        instead: refusal
            .is_none()
            .then(|| why.trim_start_matches("applied (enforce): ").to_owned()),
    })
}
