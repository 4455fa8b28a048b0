//! Warnings: rules that can never apply, and rules in an order that defeats one.

use super::{
    Assignment, Bounds, Condition, Pattern, Policy, Pool, Quantity, Rule, Selector, Subjects, Verb,
};
use crate::diagnostic::{Diagnostic, Problem};
use crate::request::MigProfile;
use crate::text::closest;
use crate::vocabulary::{Amount, Flag, Mode, Name, Resource, Subject};

pub(super) fn warnings(policy: &Policy) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    if policy.rules.is_empty() {
        let problem = Problem::new("the policy has no rule, so it will not replace one that has");
        warnings.push(
            problem.suggest("to suspend a policy, set `default-mode = \"off\"`").at(0..0, ""),
        );
    }
    for pool in &policy.pools {
        warnings.extend(
            pool_problems(pool).map(|problem| problem.at(pool.span.clone(), &policy.source)),
        );
    }
    let active: Vec<_> = policy.rules.iter().filter(|rule| rule.mode != Mode::Off).collect();
    for (index, rule) in active.iter().enumerate() {
        let earlier = active[..index]
            .iter()
            .filter(|earlier| earlier.mode == rule.mode || earlier.is_enforcing());
        let defeats = earlier
            .filter(|earlier| earlier.mode != Mode::Warn)
            .find_map(|earlier| bad_order(earlier, rule));
        let problems = never_applies(rule, &policy.pools).into_iter().chain(defeats);
        warnings.extend(problems.map(|problem| problem.at(rule.span.clone(), &policy.source)));
    }
    warnings
}

fn pool_problems(pool: &Pool) -> impl Iterator<Item = Problem> {
    let name = &pool.name;
    let lists_mig = pool.gpu_types.iter().any(|kind| MigProfile::of(kind.as_str()).is_some());
    let no_vram = (lists_mig && pool.vram.is_none() && pool.shares.is_empty()).then(|| {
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
            never("a correction never changes how many tasks run")
                .suggest("use `require` or `hint`"),
        );
    }
    for resource in shares_used(rule) {
        if !pools.iter().any(|pool| pool.total(resource).is_some() || !pool.shares.is_empty()) {
            let key = if resource == Resource::Memory { "mem" } else { "cores" };
            let why = "no pool has the figures for a share";
            return Some(never(why).suggest(format!("add a [[pool]] with `{key}` and `cards`")));
        }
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
            Name::Partition | Name::Pool | Name::Qos | Name::Constraint | Name::GpuType,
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
            amount.subject() == given.subject()
        }
        _ => false,
    };
    // Every client sends a job name and a working directory.
    matches!(assignment, Assignment::Name(Name::JobName | Name::Chdir, _))
        || when.is_some_and(|when| {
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

fn shares_used(rule: &Rule) -> Vec<Resource> {
    let mut uses: Vec<(Amount, Option<Quantity>)> = match &rule.verb {
        Verb::Default(all) | Verb::Set(all) => all
            .iter()
            .filter_map(|a| if let Assignment::Amount(x, to) = a { Some((*x, *to)) } else { None })
            .collect(),
        Verb::Limit { bounds, .. } => {
            bounds.iter().flat_map(|b| [(b.amount, b.min), (b.amount, b.max)]).collect()
        }
        _ => Vec::new(),
    };
    uses.extend(rule.selectors().flat_map(Selector::conditions).filter_map(|condition| {
        match condition {
            Condition::Compare(amount, _, quantity) => Some((*amount, Some(*quantity))),
            _ => None,
        }
    }));
    uses.iter()
        .filter(|(_, to)| to.is_some_and(Quantity::is_share))
        .filter_map(|(a, _)| a.resource())
        .collect()
}

/// Whether `wide` visibly holds for every job for which `narrow` does.
fn covers(wide: Option<&Selector>, narrow: Option<&Selector>) -> bool {
    let Some(wide) = wide else { return true };
    let is_covered =
        |table: &Vec<_>| wide.tables.iter().any(|w| w.iter().all(|test| table.contains(test)));
    narrow.is_some_and(|narrow| narrow.tables.iter().all(is_covered))
}

/// What an assignment writes, without what its value reads.
fn written(assignment: &Assignment) -> Option<Subject> {
    match assignment {
        Assignment::Name(Name::GpuType | Name::Gres, _) | Assignment::Env(..) => None,
        Assignment::Name(name, _) => name.subjects().first().copied(),
        Assignment::Amount(amount, _) => Some(amount.subject()),
        Assignment::Flag(..) | Assignment::Nice(_) => assignment.subjects().first().copied(),
    }
}

fn breaks(assignment: &Assignment, bounds: &Bounds) -> bool {
    let Assignment::Amount(amount, Some(Quantity::Absolute(value))) = assignment else {
        return false;
    };
    *amount == bounds.amount
        && (matches!(bounds.min, Some(Quantity::Absolute(min)) if *value < min)
            || matches!(bounds.max, Some(Quantity::Absolute(max)) if *value > max))
}

fn bad_order(earlier: &Rule, later: &Rule) -> Option<Problem> {
    let (first, second) = (&earlier.id, &later.id);
    let swap = |problem: String| {
        Some(Problem::new(problem).suggest(format!("move `{second}` above `{first}`")))
    };
    let always_first =
        earlier.unless.is_none() && covers(earlier.when.as_ref(), later.when.as_ref());
    let always_second =
        later.unless.is_none() && covers(later.when.as_ref(), earlier.when.as_ref());
    let writes = |all: &[Assignment], subject| all.iter().any(|a| written(a) == Some(subject));
    let all_written =
        |these: &[Assignment], by| these.iter().all(|a| written(a).is_some_and(|s| writes(by, s)));
    let is_memory_per_gpu =
        |a: &Assignment| matches!(a, Assignment::Amount(Amount::MemPerGpu, Some(_)));
    // A share may be unknown, and then a later default is a sound fallback.
    let is_certain = |a: &Assignment| {
        !matches!(
            a,
            Assignment::Amount(_, None | Some(Quantity::Share { .. })) | Assignment::Name(_, None)
        )
    };
    match (&earlier.verb, &later.verb) {
        (Verb::Default(a) | Verb::Set(a), Verb::Default(b))
            if always_first && a.iter().all(is_certain) && all_written(b, a) =>
        {
            swap(format!("rule `{second}` has nothing left to fill after `{first}`"))
        }
        (Verb::Default(a) | Verb::Set(a), Verb::Set(b)) if always_second && all_written(a, b) => {
            swap(format!("rule `{second}` overwrites all that `{first}` writes"))
        }
        (Verb::Default(a) | Verb::Set(a), Verb::Set(b) | Verb::Default(b))
            if a.iter().any(is_memory_per_gpu)
                && b.contains(&Assignment::Flag(Flag::Exclusive, true))
                && (always_first || always_second) =>
        {
            swap(format!(
                "rule `{second}` gives the job every GPU, which multiplies the memory from `{first}`"
            ))
        }
        (Verb::Limit { bounds, .. }, Verb::Default(b))
            if (always_first || always_second)
                && bounds.iter().any(|limit| writes(b, limit.amount.subject())) =>
        {
            swap(format!("what rule `{second}` fills in escapes the limit of `{first}`"))
        }
        (Verb::Default(a) | Verb::Set(a), Verb::Limit { bounds, clamp: false })
            if always_second
                && later.mode != Mode::Warn
                && a.iter().any(|a| bounds.iter().any(|b| breaks(a, b))) =>
        {
            Some(
                Problem::new(format!("rule `{second}` refuses what `{first}` writes"))
                    .suggest("make the two figures agree"),
            )
        }
        (Verb::Require(required), Verb::Default(b)) if always_first => {
            let key = b.iter().find(|assignment| always_given(assignment, Some(required)))?.key();
            swap(format!(
                "rule `{first}` refuses a job without `{key}` before `{second}` can fill it in"
            ))
        }
        _ => None,
    }
}
