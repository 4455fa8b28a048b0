//! Shares that the pools lack the figures to work out.

use super::covers;
use crate::base::diagnostic::Problem;
use crate::policy::{
    Assignment, Condition, Pattern, Placeholder, Pool, Quantity, Rule, Selector, Test, Verb,
};
use crate::vocabulary::{Amount, Field, Flag, Name, Resource};

const EXCLUSIVE: Condition = Condition::Flag(Flag::Exclusive, true);

impl Rule {
    /// The resources of which it needs a share.
    pub fn shares(&self) -> Vec<Resource> {
        let mut used = Vec::from_iter(self.selectors().flat_map(compared));
        used.extend(quantities(&self.verb).into_iter().filter_map(share_of));
        used.extend(self.placeholders().filter_map(share_in));
        used
    }
}

/// `earlier` are the rules above `rule`.
pub(super) fn in_rule(rule: &Rule, earlier: &[&Rule], pools: &[Pool]) -> Vec<Problem> {
    let is_selected = |pool: &&Pool| {
        let admits_pool = |table: &Vec<Test>| table.iter().all(|test| admits(test, pool));
        rule.when.as_ref().is_none_or(|when| when.tables.iter().any(admits_pool))
    };
    let pools = Vec::from_iter(pools.iter().filter(is_selected));
    unknown(
        &format!("rule `{}`", rule.id),
        &rule.shares(),
        &pools,
        is_for_whole_nodes(rule, earlier),
    )
}

pub(super) fn in_exempt(exempt: &Selector, pools: &[Pool]) -> Vec<Problem> {
    let is_for_whole_nodes = exempt.conditions().any(|condition| *condition == EXCLUSIVE);
    unknown("`exempt`", &compared(exempt), &Vec::from_iter(pools), is_for_whole_nodes)
}

fn unknown(place: &str, used: &[Resource], pools: &[&Pool], whole_nodes: bool) -> Vec<Problem> {
    let problem = |resource| {
        let has_total = |pool: &&Pool| pool.total(resource).is_some();
        let gives_share = |pool: &&Pool| {
            pool.share("", resource).is_some()
                || pool.shares.iter().any(|own| pool.share(&own.suffix, resource).is_some())
                || (whole_nodes && has_total(pool))
        };
        if !used.contains(&resource) || pools.iter().any(gives_share) {
            return None;
        }
        let (noun, key) = match resource {
            Resource::Memory => ("RAM", "mem"),
            Resource::Cpus => ("CPUs", "cores"),
        };
        let needed =
            if whole_nodes { format!("`{key}`") } else { format!("both `{key}` and `cards`") };
        let problem = Problem::new(format!(
            "{place} uses a share of {noun}, but no pool for its jobs has {needed}"
        ));
        Some(problem.suggest(match pools.iter().copied().find(has_total) {
            Some(pool) => format!(
                "only exclusive jobs have a share there: add `exclusive = true` to the selector, or `cards` to pool `{}` if it has GPUs",
                pool.name
            ),
            None => format!("give a [[pool]] {needed}, or a `share` with `{key}`"),
        }))
    };
    [Resource::Memory, Resource::Cpus].into_iter().filter_map(problem).collect()
}

/// Whether the rule has exclusive jobs in mind, whose share is the node and needs no `cards`.
fn is_for_whole_nodes(rule: &Rule, earlier: &[&Rule]) -> bool {
    let makes_exclusive = |rule: &Rule| {
        matches!(&rule.verb, Verb::Default(all) | Verb::Set(all)
            if all.contains(&Assignment::Flag(Flag::Exclusive, true)))
    };
    let spares_others = (rule.unless.iter().flat_map(Selector::conditions))
        .any(|condition| *condition == Condition::Flag(Flag::Exclusive, false));
    rule.when.iter().flat_map(Selector::conditions).any(|condition| *condition == EXCLUSIVE)
        || spares_others
        || makes_exclusive(rule)
        || earlier.iter().any(|e| makes_exclusive(e) && covers(e.when.as_ref(), rule.when.as_ref()))
}

/// Whether `test` leaves `pool` to its jobs, as far as the policy alone can tell.
fn admits(test: &Test, pool: &Pool) -> bool {
    let Condition::Matches(name, patterns) = &test.condition else { return true };
    let may_match = |pattern: &Pattern| match (name, pattern) {
        (Name::Pool, Pattern::Fixed(glob)) => glob.matches(&pool.name),
        (Name::Field(Field::Partition), Pattern::Fixed(glob))
            if !glob.as_str().contains(['*', '?', '\\']) =>
        {
            pool.is_in(glob.as_str())
        }
        _ => true,
    };
    let is_excepted = |pattern: &Pattern| {
        *name == Name::Pool && matches!(pattern, Pattern::Fixed(glob) if glob.matches(&pool.name))
    };
    (patterns.include.is_empty() || patterns.include.iter().any(may_match))
        && !patterns.except.iter().any(is_excepted)
}

fn share_of((amount, quantity): (Amount, Option<Quantity>)) -> Option<Resource> {
    amount.resource().filter(|_| quantity.is_some_and(Quantity::is_share))
}

fn quantities(verb: &Verb) -> Vec<(Amount, Option<Quantity>)> {
    match verb {
        Verb::Default(all) | Verb::Set(all) => all
            .iter()
            .filter_map(|a| if let Assignment::Amount(x, to) = a { Some((*x, *to)) } else { None })
            .collect(),
        Verb::Limit { bounds, .. } => bounds
            .iter()
            .map(|limit| limit.fixed())
            .flat_map(|b| [(b.amount, b.min), (b.amount, b.max)])
            .collect(),
        _ => Vec::new(),
    }
}

fn compared(selector: &Selector) -> Vec<Resource> {
    let shares = selector.conditions().filter_map(|condition| match *condition {
        Condition::Compare(amount, _, to) => share_of((amount, Some(to))),
        _ => None,
    });
    shares.chain(selector.placeholders().filter_map(share_in)).collect()
}

fn share_in(placeholder: &Placeholder) -> Option<Resource> {
    if let Placeholder::Share(resource) = placeholder { Some(*resource) } else { None }
}
