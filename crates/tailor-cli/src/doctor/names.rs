//! Whether the partitions, features and GPU types that a policy names are the cluster's.

use std::collections::BTreeSet;

use tailor_core::policy::{Assignment, Condition, Pattern, Rule, Selector, Verb};
use tailor_core::vocabulary::{Field, Name};
use tailor_core::{Glob, Policy, Template, closest};

use super::findings::Findings;
use crate::live::Cluster;

/// The names of one kind that the cluster has.
struct Known<'a> {
    name: Name,
    noun: &'static str,
    values: BTreeSet<&'a str>,
}

pub fn check(policy: &Policy, cluster: &Cluster, findings: &mut Findings) {
    let nodes = || cluster.nodes.iter();
    let known = |name, noun, values| Known { name, noun, values };
    let partitions = known(
        Name::Field(Field::Partition),
        "partition",
        cluster.partitions.iter().map(|p| p.name.as_str()).collect(),
    );
    let features = known(
        Name::Constraint,
        "feature",
        nodes().flat_map(|n| &n.features).map(String::as_str).collect(),
    );
    let types =
        known(Name::GpuType, "GPU type", nodes().flat_map(|node| node.gpu_types()).collect());

    if let Some(stated) =
        policy.default_partition.as_deref().filter(|p| Some(*p) != cluster.default_partition())
    {
        let (real, fix) = match cluster.default_partition() {
            Some(real) => {
                (format!("'s is {real}"), format!("write default-partition = \"{real}\""))
            }
            None => (" has none".to_owned(), "remove default-partition".to_owned()),
        };
        findings.problem(format!("default-partition is {stated}, but the cluster{real}"), fix);
    }
    for pool in &policy.pools {
        let owner = format!("pool {}", pool.name);
        for (known, globs) in [
            (&partitions, &pool.partitions),
            (&features, &pool.features),
            (&types, &pool.gpu_types),
        ] {
            globs.iter().for_each(|glob| known.require(glob, &owner, findings));
        }
        pool.aliases.iter().for_each(|(_, real)| types.require(&Glob::new(real), &owner, findings));
    }
    for known in [&partitions, &features, &types] {
        let globs = policy.exempt.iter().flat_map(|selector| tested(selector, known.name));
        globs.for_each(|glob| known.require(glob, "exempt", findings));
    }
    for rule in policy.active_rules() {
        for known in [&partitions, &features, &types] {
            named_by(rule, known.name)
                .iter()
                .for_each(|glob| known.require(glob, &format!("rule {}", rule.id), findings));
        }
    }
}

impl Known<'_> {
    fn require(&self, glob: &Glob, owner: &str, findings: &mut Findings) {
        if self.values.iter().any(|value| glob.matches(value)) {
            return;
        }
        const LISTED: usize = 12;
        let noun = self.noun;
        let fix = match closest(glob.as_str(), self.values.iter().copied()) {
            Some(near) => format!("write {near} if that is meant, or remove it"),
            None if self.values.is_empty() || self.values.len() > LISTED => {
                "correct or remove it".to_owned()
            }
            None => format!(
                "remove it, or write one of {}",
                Vec::from_iter(self.values.clone()).join(", ")
            ),
        };
        findings.problem(
            format!("{owner} names the {noun} {glob}, which the cluster does not have"),
            fix,
        );
    }
}

fn tested(selector: &Selector, name: Name) -> impl Iterator<Item = &Glob> {
    let patterns = selector.conditions().filter_map(move |condition| {
        let Condition::Matches(tested, patterns) = condition else { return None };
        (*tested == name).then_some(patterns)
    });
    patterns.flat_map(|patterns| patterns.include.iter().chain(&patterns.except)).filter_map(
        |pattern| {
            if let Pattern::Fixed(glob) = pattern { Some(glob) } else { None }
        },
    )
}

/// The values of `name` that must exist for the rule to do its job.
fn named_by(rule: &Rule, name: Name) -> Vec<Glob> {
    let written: Vec<Option<&Template>> = match &rule.verb {
        Verb::Default(all) | Verb::Set(all) => (all.iter())
            .filter_map(|assignment| {
                let Assignment::Name(written, value) = assignment else { return None };
                (*written == name).then_some(value.as_ref())
            })
            .collect(),
        Verb::Add(lists) => {
            lists.iter().filter(|(n, _)| *n == name).map(|(_, value)| Some(value)).collect()
        }
        Verb::Limit { .. } | Verb::Require(_) | Verb::Reject(_) | Verb::Hint(_) => Vec::new(),
    };
    // Catching a retired or misspelt name is the very job of a rule that replaces or refuses it.
    let catches = matches!(rule.verb, Verb::Reject(_) | Verb::Hint(_))
        || (matches!(rule.verb, Verb::Set(_)) && !written.is_empty());
    let selectors = rule.selectors().skip(usize::from(catches && rule.when.is_some()));

    let words = written.into_iter().flatten().filter_map(Template::as_literal);
    let words = words.flat_map(|list| list.split([',', '&', '|', '(', ')', '[', ']']));
    let words = words.filter_map(|word| word.split('*').next()).filter(|word| !word.is_empty());
    let mut globs: Vec<_> =
        selectors.flat_map(|s| tested(s, name)).cloned().chain(words.map(Glob::new)).collect();
    globs.sort_by(|a, b| a.as_str().cmp(b.as_str()));
    globs.dedup();
    globs
}
