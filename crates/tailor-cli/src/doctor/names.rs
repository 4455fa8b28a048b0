//! Whether the names in a policy are the cluster's.

use std::collections::BTreeSet;

use tailor_core::policy::{Condition, Pattern, Rule, Selector, Verb};
use tailor_core::vocabulary::{Field, Key, Name};
use tailor_core::{Glob, Inventory, Policy, Template, closest, hosts};

use super::findings::Findings;

/// The names of one kind that the cluster has.
struct Known {
    name: Name,
    noun: &'static str,
    values: BTreeSet<String>,
    /// Why there may be others.
    doubt: Option<&'static str>,
}

/// How a policy uses a name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Needs,
    /// It may be retired: a rule may be there to refuse or replace it, and a file may keep it.
    Tolerates,
}

/// `is_partial` says that Slurm may keep some of the cluster from whoever asks.
pub fn check(policy: &Policy, inventory: &Inventory, is_partial: bool, findings: &mut Findings) {
    let real = inventory.default_partition();
    if let Some(stated) = policy.default_partition.as_deref().filter(|&it| Some(it) != real) {
        let real = real.map_or(" has none".to_owned(), |real| format!("'s is {real}"));
        let what = format!("default-partition is {stated}, but the cluster{real}");
        findings.problem(what, "correct or remove default-partition");
    }
    for mut known in Known::all(inventory) {
        known.doubt =
            known.doubt.or(is_partial.then_some("PrivateData may hide it from all but root"));
        for pool in &policy.pools {
            let aliased = pool.aliases.iter().map(|(_, real)| Glob::new(real));
            let listed = [
                (Name::Field(Field::Partition), pool.partitions.clone()),
                (Name::Constraint, pool.features.clone()),
                (Name::GpuType, pool.gpu_types.iter().cloned().chain(aliased).collect()),
            ];
            let globs = listed.into_iter().filter(|(name, _)| *name == known.name);
            let globs = globs.flat_map(|(_, globs)| globs).map(|glob| (glob, Use::Needs));
            known.require(globs, &format!("pool {}", pool.name), findings);
        }
        let exempted = policy.exempt.iter().flat_map(|it| tested(it, known.name, Use::Needs));
        known.require(exempted, "exempt", findings);
        for rule in policy.active_rules() {
            known.require(named_by(rule, known.name), &format!("rule {}", rule.id), findings);
        }
    }
}

impl Known {
    fn all(inventory: &Inventory) -> Vec<Self> {
        let Inventory { nodes, partitions, qos, accounts, users, reservations, licenses, .. } =
            inventory;
        let unseen_nodes = (partitions.values().any(|partition| partition.has_unknown_nodes))
            .then_some("Slurm does not describe all its nodes");
        let no_accounting =
            accounts.is_empty().then_some("accounting gave no answer, or is not in use");
        let labels = || nodes.iter().flat_map(|kind| kind.gres.keys());
        let bare = labels().filter_map(|label| Some(label.split_once(':')?.0.to_owned()));
        let gpu_types = labels().filter_map(|label| Some(label.strip_prefix("gpu:")?.to_owned()));
        let features = nodes.iter().flat_map(|kind| kind.features.clone());
        let hosts =
            || nodes.iter().filter_map(|kind| hosts::expand(&kind.names)).flatten().collect();
        let field = Name::Field;
        let all = [
            (field(Field::Partition), "partition", partitions.keys().cloned().collect(), None),
            (Name::Constraint, "feature", features.collect(), unseen_nodes),
            (Name::GpuType, "GPU type", gpu_types.collect(), unseen_nodes),
            (Name::Gres, "resource", labels().cloned().chain(bare).collect(), unseen_nodes),
            (field(Field::Nodelist), "node", hosts(), unseen_nodes),
            (field(Field::Exclude), "node", hosts(), unseen_nodes),
            (field(Field::Qos), "QoS", qos.keys().cloned().collect(), no_accounting),
            (field(Field::Account), "account", accounts.keys().cloned().collect(), no_accounting),
            (
                field(Field::Reservation),
                "reservation",
                reservations.keys().cloned().collect(),
                None,
            ),
            (field(Field::Licenses), "licence", licenses.keys().cloned().collect(), None),
            (Name::User, "user", users.keys().cloned().collect(), None),
            (Name::Group, "group", BTreeSet::new(), None),
        ];
        all.map(|(name, noun, values, doubt)| Self { name, noun, values, doubt }).into()
    }

    fn has(&self, glob: &Glob) -> bool {
        // A directory of people can be asked for a name, but need not list them all.
        let (name, is_pattern) = (glob.as_str(), glob.as_str().contains(['*', '?']));
        self.values.contains(name)
            || self.values.iter().any(|value| glob.matches(value))
            || (self.name == Name::User && (is_pattern || tailor_users::uid_of(name).is_some()))
            || (self.name == Name::Group && (is_pattern || tailor_users::may_be_group(name)))
    }

    fn require(
        &self,
        globs: impl Iterator<Item = (Glob, Use)>,
        owner: &str,
        findings: &mut Findings,
    ) {
        let mut seen = BTreeSet::new();
        for (glob, usage) in
            globs.filter(|(glob, _)| seen.insert(glob.to_string()) && !self.has(glob))
        {
            let what = format!("{owner} names the {} {glob}", self.noun);
            match self.doubt {
                Some(why) => findings.note(format!("{what}, which cannot be checked: {why}")),
                None => findings.problem_if(
                    usage == Use::Needs,
                    format!("{what}, which the cluster does not have"),
                    self.fix(&glob),
                ),
            }
        }
    }

    fn fix(&self, glob: &Glob) -> String {
        const LISTED: usize = 12;
        let values = Vec::from_iter(self.values.iter().map(String::as_str));
        match closest(glob.as_str(), values.iter().copied()) {
            Some(near) => format!("write {near} if that is meant, or remove it"),
            None if values.is_empty() || values.len() > LISTED => "correct or remove it".to_owned(),
            None => format!("remove it, or write one of {}", values.join(", ")),
        }
    }
}

/// The values of `name` that `selector` tests, where it uses those that it spells out as `usage`.
fn tested(selector: &Selector, name: Name, usage: Use) -> Vec<(Glob, Use)> {
    let patterns = selector.conditions().filter_map(|condition| {
        let Condition::Matches(tested, patterns) = condition else { return None };
        (*tested == name).then_some(patterns.include.iter().chain(&patterns.except))
    });
    let globs = |pattern: &Pattern| match pattern {
        Pattern::Fixed(glob) => vec![(glob.clone(), usage)],
        Pattern::List(list) => list.lines().map(|line| (Glob::new(line), Use::Tolerates)).collect(),
        Pattern::Template(_) | Pattern::Regex(_) => Vec::new(),
    };
    patterns.flatten().flat_map(globs).collect()
}

/// The values of `name` in a rule.
fn named_by(rule: &Rule, name: Name) -> impl Iterator<Item = (Glob, Use)> {
    let replaces =
        matches!(&rule.verb, Verb::Set(all) if all.iter().any(|it| it.key() == Key::Name(name)));
    let catches =
        rule.when.is_some() && (replaces || matches!(rule.verb, Verb::Reject(_) | Verb::Hint(_)));
    let tested = rule.selectors().enumerate().flat_map(move |(index, selector)| {
        tested(selector, name, if catches && index == 0 { Use::Tolerates } else { Use::Needs })
    });
    let counted = rule.counted_licenses().filter(move |_| name == Name::Field(Field::Licenses));
    let values = rule.values(name).filter_map(Template::as_literal);
    values
        .chain(counted)
        .flat_map(move |value| names_in(value, name))
        .map(|it| (Glob::new(&it), Use::Needs))
        .chain(tested)
}

/// The single names in the value of an option, without their counts.
fn names_in(value: &str, name: Name) -> Vec<String> {
    if matches!(name.field(), Some(Field::Nodelist | Field::Exclude)) {
        return hosts::expand(value).unwrap_or_default();
    }
    let ignores_case = matches!(name.field(), Some(Field::Account | Field::Qos));
    let value = if ignores_case { value.to_lowercase() } else { value.to_owned() };
    let words = value.split([',', '&', '|', '(', ')', '[', ']']).filter(|word| !word.is_empty());
    let uncounted = |word: &str| match word.rsplit_once([':', '*']) {
        Some((name, count))
            if count.trim_end_matches(['k', 'K', 'M', 'G', 'T']).parse::<u64>().is_ok() =>
        {
            name.to_owned()
        }
        _ => word.to_owned(),
    };
    words.map(uncounted).collect()
}
