//! Rules in an order that defeats one.

use super::{always_given, covers};
use crate::base::diagnostic::Problem;
use crate::policy::{Assignment, Bounds, Quantity, Rule, Verb};
use crate::vocabulary::{Amount, Flag, Mode, Name, Subject};

/// What an assignment writes, without what its value reads.
fn written(assignment: &Assignment) -> Option<Subject> {
    let adds_to_others = matches!(assignment, Assignment::Name(Name::GpuType | Name::Gres, _));
    assignment.subject().filter(|_| !adds_to_others)
}

fn breaks(assignment: &Assignment, bounds: &Bounds) -> bool {
    let Assignment::Amount(amount, Some(Quantity::Absolute(value))) = assignment else {
        return false;
    };
    *amount == bounds.amount
        && (matches!(bounds.min, Some(Quantity::Absolute(min)) if *value < min)
            || matches!(bounds.max, Some(Quantity::Absolute(max)) if *value > max))
}

pub(super) fn bad_order(earlier: &Rule, later: &Rule) -> Option<Problem> {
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
            Assignment::Amount(_, None | Some(Quantity::Share { .. }))
                | Assignment::Name(_, None)
                | Assignment::Computed(..)
                | Assignment::First(..)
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
                && a.iter().any(|a| bounds.iter().any(|b| breaks(a, &b.fixed()))) =>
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
