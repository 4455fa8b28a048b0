//! Whether an update takes a job further from a rule than it already was.
//!
//! A job may break a rule already: the policy is newer, or an operator changed the job.

use super::act::{Act, Cause};
use super::limit::{Breach, Side};
use super::matching::passes;
use super::placeholders::placeholder;
use crate::base::truth::Truth;
use crate::placement::{Extreme, Job};
use crate::policy::{Comparison, Condition, Placeholder, Rule, Selector, Test};
use crate::request::Edit;
use crate::vocabulary::{Amount, Stance};

/// Whether `act`, which `rule` has against the job `after`, goes beyond its `old` acts `before`.
pub(super) fn is_worse(
    rule: &Rule,
    (before, old): (&Job<'_>, &[Act<'_>]),
    (after, act): (&Job<'_>, &Act<'_>),
) -> bool {
    let change = Change { before, after };
    let Some(cause) = act.cause() else { return false };
    match (cause, &rule.when) {
        _ if old.is_empty() => true,
        (Cause::Breach(breach), _) => change.widens(breach, old),
        (Cause::Unmet(required), _) => change.deepens(required, Stance::Must, Truth::No),
        (Cause::Text(_), Some(when)) => change.deepens(when, Stance::May, Truth::Yes),
        _ => {
            let was_wanted = |edit| old.iter().flat_map(Act::edits).any(|old| is_alike(old, edit));
            !act.edits().iter().all(was_wanted)
        }
    }
}

/// Whether both correct the same values, to whatever.
fn is_alike(one: &Edit, other: &Edit) -> bool {
    let options = |edit: &Edit| Vec::from_iter(edit.new.iter().map(|new| new.option.clone()));
    one.old == other.old && options(one) == options(other)
}

struct Change<'j, 'a, 'b> {
    before: &'j Job<'a>,
    after: &'j Job<'b>,
}

impl Change<'_, '_, '_> {
    /// Whether the amount has moved towards `side`, in the smallest allocation or the largest.
    fn moves(&self, amount: Amount, side: Side) -> bool {
        [Extreme::Smallest, Extreme::Largest].into_iter().any(|extreme| {
            let least = |job: &Job<'_>| job.measure(amount, extreme);
            let most = |job: &Job<'_>| job.largest().allocations(amount).map(least).max();
            let (before, after) = (self.before, self.after);
            match side {
                Side::Max => least(after) > least(before) || most(after) > most(before),
                Side::Min => least(after) < least(before),
            }
        })
    }

    fn widens(&self, Breach { amount, side, bound, .. }: Breach, old: &[Act<'_>]) -> bool {
        let earlier = old.iter().find_map(|act| match act.cause()? {
            Cause::Breach(old) if (old.amount, old.side) == (amount, side) => Some(old.bound),
            _ => None,
        });
        let Some(earlier) = earlier else { return true };
        let old = self.before.resolve(amount, earlier, side.lenient());
        let new = self.after.resolve(amount, bound, side.lenient());
        self.moves(amount, side) || if side == Side::Max { new < old } else { new > old }
    }

    /// Whether a test of `selector` has newly the `bad` truth, or has it with a worse value.
    fn deepens(&self, selector: &Selector, stance: Stance, bad: Truth) -> bool {
        let is_bad = |job: &Job<'_>, test: &Test| {
            [job, job.largest()].into_iter().any(|job| passes(job, test, stance) == bad)
        };
        // A table of `when` that does not hold is no part of the objection.
        let tables = (selector.tables.iter())
            .filter(|table| bad == Truth::No || table.iter().all(|test| is_bad(self.after, test)));
        tables.flatten().filter(|test| is_bad(self.after, test)).any(|test| {
            !is_bad(self.before, test) || self.aggravates(&test.condition, bad == Truth::Yes)
        })
    }

    /// `is_forbidden` if the trouble is that `condition` holds, and not that it fails.
    fn aggravates(&self, condition: &Condition, is_forbidden: bool) -> bool {
        use Comparison::{Above, AtLeast, AtMost, Below};
        if let Condition::Compare(amount, how, _) | Condition::Computed(amount, how, _) = condition
        {
            let is_too_low = if is_forbidden {
                matches!(how, Below | AtMost)
            } else {
                matches!(how, Above | AtLeast)
            };
            return self.moves(*amount, if is_too_low { Side::Min } else { Side::Max });
        }
        if let Condition::AmountGiven(amount, true) = condition {
            return is_forbidden && self.moves(*amount, Side::Max);
        }
        // One wrong name is not the way to another.
        condition
            .name()
            .map(Placeholder::Name)
            .is_some_and(|name| placeholder(self.before, &name) != placeholder(self.after, &name))
    }
}
