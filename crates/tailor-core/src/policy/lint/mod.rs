//! Warnings: a policy that loads, but cannot do what it seems to.

mod comparisons;
mod order;
mod shares;

use super::{Assignment, Condition, Pattern, Policy, Pool, Quantity, Rule, Selector, Verb};
use crate::base::diagnostic::{Diagnostic, Problem};
use crate::base::text::closest;
use crate::request::MigProfile;
use crate::vocabulary::{Amount, Field, Flag, Mode, Name};

pub(super) fn warnings(policy: &Policy) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    if policy.rules.is_empty() {
        let problem = Problem::new("the policy has no rule, so it will not replace one that has");
        warnings.push(
            problem.suggest("to suspend a policy, set `default-mode = \"off\"`").at(0..0, ""),
        );
    }
    // From version 2, the cluster has the figures that the pools lack.
    let needs_figures = policy.version < 2;
    for pool in &policy.pools {
        warnings.extend(
            pool_problems(pool, needs_figures)
                .map(|problem| problem.at(pool.span.clone(), &policy.source)),
        );
    }
    if let Some(exempt) = &policy.exempt {
        let mut problems = comparisons::in_selector("`exempt`", exempt);
        if needs_figures {
            problems.extend(shares::in_exempt(exempt, &policy.pools));
        }
        let place = |problem: Problem| problem.at(policy.exempt_span.clone(), &policy.source);
        warnings.extend(problems.into_iter().map(place));
    }
    let active: Vec<_> = policy.active_rules().collect();
    for (index, rule) in active.iter().enumerate() {
        let earlier = active[..index]
            .iter()
            .filter(|earlier| earlier.mode == rule.mode || earlier.is_enforcing());
        let defeats = earlier
            .filter(|earlier| earlier.mode != Mode::Warn)
            .find_map(|earlier| order::bad_order(earlier, rule));
        // A misspelt pool would also be reported as one without figures.
        let faults = match never_applies(rule, &policy.pools) {
            None if needs_figures => shares::in_rule(rule, &active[..index], &policy.pools),
            fault => Vec::from_iter(fault),
        };
        let problems = faults.into_iter().chain(comparisons::in_rule(rule)).chain(defeats);
        warnings.extend(problems.map(|problem| problem.at(rule.span.clone(), &policy.source)));
    }
    warnings
}

fn pool_problems(pool: &Pool, needs_figures: bool) -> impl Iterator<Item = Problem> {
    let name = &pool.name;
    let lists_mig = pool.gpu_types.iter().any(|kind| MigProfile::of(kind.as_str()).is_some());
    let no_vram = (needs_figures && lists_mig && pool.vram.is_none() && pool.shares.is_empty())
        .then(|| {
            Problem::new(format!(
                "pool `{name}` has no `vram`, so its MIG shares follow compute slices alone"
            ))
            .suggest("give a card's memory, such as `vram = \"40G\"`")
        });
    let strays =
        pool.aliases.iter().filter(|(_, real)| !pool.offers(real)).map(move |(alias, real)| {
            Problem::new(format!(
                "alias `{alias}` stands for `{real}`, which pool `{name}` does not offer"
            ))
            .suggest("add it to `gpu-types`")
        });
    no_vram.into_iter().chain(strays)
}

fn never_applies(rule: &Rule, pools: &[Pool]) -> Option<Problem> {
    let id = &rule.id;
    let never = |why: &str| Problem::new(format!("rule `{id}` can never apply: {why}"));
    if rule.unless.as_ref().is_some_and(|unless| {
        covers(Some(unless), rule.when.as_ref()) && !unless.conditions().any(has_alternatives)
    }) {
        return Some(never("`unless` holds whenever `when` does").suggest("narrow `unless`"));
    }
    if rule
        .when
        .as_ref()
        .is_some_and(|when| when.tables.iter().all(|table| contradicts_itself(table)))
    {
        return Some(
            never("`when` asks for a MIG slice or a GPU type, and for no GPU")
                .suggest("remove one"),
        );
    }
    if let Verb::Default(all) = &rule.verb {
        if all.iter().all(|assignment| always_given(assignment, rule.when.as_ref())) {
            return Some(
                never("a default fills only what was not given")
                    .suggest("use `set` to force a value"),
            );
        }
    }
    if matches!(&rule.verb, Verb::Default(all) if all.iter().all(|a| multiplies_tasks(a, rule))) {
        return Some(
            never("a default never changes how many tasks run").suggest("use `require` or `hint`"),
        );
    }
    rule.selectors().flat_map(Selector::conditions).find_map(|condition| match condition {
        Condition::Flag(Flag::ArchModule, _)
            if pools.iter().all(|pool| pool.modules.is_empty()) =>
        {
            Some(
                never("no pool has a `module`")
                    .suggest("add one, such as `module = \"arch/a100\"`"),
            )
        }
        Condition::Matches(Name::Pool, patterns) => patterns
            .include
            .iter()
            .chain(&patterns.except)
            .find_map(|pattern| unknown_pool(id, pattern, pools)),
        _ => None,
    })
}

/// Whether "may" and "must" can differ, so that the same test in `when` and `unless` has a use.
fn has_alternatives(condition: &Condition) -> bool {
    matches!(
        condition,
        Condition::Matches(
            Name::Field(Field::Partition)
                | Name::Pool
                | Name::Field(Field::Qos)
                | Name::Constraint
                | Name::GpuType,
            _
        )
    )
}

fn unknown_pool(id: &str, pattern: &Pattern, pools: &[Pool]) -> Option<Problem> {
    let Pattern::Fixed(glob) = pattern else { return None };
    let names = || pools.iter().map(|pool| pool.name.as_str());
    let problem =
        Problem::new(format!("rule `{id}` names the pool `{glob}`, which does not exist"));
    (!names().any(|name| glob.matches(name))).then(|| match closest(glob.as_str(), names()) {
        Some(name) => problem.suggest(format!("did you mean `{name}`?")),
        None => problem,
    })
}

fn contradicts_itself(table: &[super::Test]) -> bool {
    let has = |wanted: fn(&Condition) -> bool| table.iter().any(|test| wanted(&test.condition));
    has(|c| matches!(c, Condition::AmountGiven(Amount::Gpus | Amount::GpusPerNode, false)))
        && has(|c| {
            matches!(
                c,
                Condition::Flag(Flag::Mig, true)
                    | Condition::NameGiven(Name::GpuType, true)
                    | Condition::Matches(Name::GpuType, _)
            )
        })
}

fn always_given(assignment: &Assignment, when: Option<&Selector>) -> bool {
    let proves = |condition: &Condition| match (assignment, condition) {
        (Assignment::Name(name, _), Condition::NameGiven(given, true)) => {
            name == given && *name != Name::Gres
        }
        (Assignment::Amount(amount, _), Condition::AmountGiven(given, true)) => {
            let is_a_part = |it: &Amount| {
                matches!(it, Amount::ArrayThrottle | Amount::LicenseCount(_) | Amount::Shards)
            };
            amount == given
                || (amount.subject() == given.subject() && !is_a_part(amount) && !is_a_part(given))
        }
        _ => false,
    };
    // Every client sends a job name and a working directory.
    matches!(
        assignment,
        Assignment::Name(Name::Field(Field::JobName) | Name::Field(Field::Chdir), _)
    ) || when.is_some_and(|when| {
        when.tables.iter().all(|table| table.iter().any(|t| proves(&t.condition)))
    })
}

/// A job that states no task count has one task on each node.
fn multiplies_tasks(assignment: &Assignment, rule: &Rule) -> bool {
    match assignment {
        Assignment::Amount(Amount::NtasksPerNode, Some(Quantity::Absolute(2..))) => true,
        Assignment::Amount(Amount::Ntasks, Some(Quantity::Absolute(2..))) => rule.when.is_none(),
        _ => false,
    }
}

/// Whether `wide` visibly holds for every job for which `narrow` does.
fn covers(wide: Option<&Selector>, narrow: Option<&Selector>) -> bool {
    let Some(wide) = wide else { return true };
    let is_covered =
        |table: &Vec<_>| wide.tables.iter().any(|w| w.iter().all(|test| table.contains(test)));
    narrow.is_some_and(|narrow| narrow.tables.iter().all(is_covered))
}
