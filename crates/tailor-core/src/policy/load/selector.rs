//! Reads `when`, `unless`, `require` and `exempt`.

use super::figure::{comparison, figure, spelt};
use super::node::Node;
use super::pattern::{item, keyed, patterns};
use super::quantity::count;
use crate::base::diagnostic::Problem;
use crate::policy::{Comparison, Condition, Figure, Selector, Test};
use crate::vocabulary::{Amount, Field, Flag, Name, Stance, Word};

pub(super) fn selector(node: &Node<'_>) -> Option<Selector> {
    let table = |node: &Node<'_>| Some(node.entries(tests)?.concat());
    Some(Selector { tables: node.list(table)? })
}

/// The selector of a `require`, the one place for `runnable`.
pub(super) fn requirement(node: &Node<'_>) -> Option<Selector> {
    let tests = |entry: &Node<'_>| match Flag::from_key(entry.key) {
        Some(Flag::Runnable) if entry.boolean()? => {
            Some(vec![Test { condition: Condition::RUNNABLE, stance: None }])
        }
        _ => tests(entry),
    };
    Some(Selector { tables: node.list(|node| Some(node.entries(tests)?.concat()))? })
}

fn tests(entry: &Node<'_>) -> Option<Vec<Test>> {
    let stance = Stance::from_key(entry.key);
    let conditions =
        if stance.is_some() { entry.entries(conditions)?.concat() } else { conditions(entry)? };
    Some(conditions.into_iter().map(|condition| Test { condition, stance }).collect())
}

/// A name may take a table, each of whose keys is a condition.
fn conditions(node: &Node<'_>) -> Option<Vec<Condition>> {
    match Name::from_key(node.key).filter(|name| name.is_fact() && node.value().is_table()) {
        Some(name) => node.entries(|entry| match entry.key {
            "count" => {
                let (how, figure) = comparison(entry)?;
                Some(Condition::Count(name, how, entry.check(count(&figure))?))
            }
            _ => Some(Condition::Matches(
                name,
                patterns(keyed(entry, name, &["regex", "file", "count"])?),
            )),
        }),
        None => Some(vec![condition(node)?]),
    }
}

fn condition(node: &Node<'_>) -> Option<Condition> {
    let given = node.value().as_bool();
    if let Some(name) = Name::from_key(node.key).filter(|name| name.is_fact()) {
        return match given {
            Some(false) if is_always_sent(name) && node.version() >= 2 => {
                let key = name.key();
                let problem = Problem::new(format!("every job has a `{key}`, so this never holds"));
                node.fail(problem.suggest(format!(
                    "to refuse updates of it, write a `reject` with `when = {{ changes = \"{key}\" }}`"
                )))
            }
            Some(given) => Some(Condition::NameGiven(name, given)),
            None => {
                Some(Condition::Matches(name, patterns(node.list(|one| item(one, name))?.concat())))
            }
        };
    }
    if let Some(amount) = Amount::named(node.key) {
        if let Some(given) = given {
            return Some(Condition::AmountGiven(amount, given));
        }
        if node.value().is_table() {
            return Some(Condition::Computed(amount, Comparison::Equals, figure(node, amount)?));
        }
        let (how, text) = comparison(node)?;
        return Some(match spelt(node, &text, amount)? {
            Figure::Fixed(quantity) => Condition::Compare(amount, how, quantity),
            figure => Condition::Computed(amount, how, figure),
        });
    }
    match Flag::from_key(node.key).filter(|flag| flag.is_fact()) {
        Some(flag) => Some(Condition::Flag(flag, node.boolean()?)),
        None if node.key == Flag::Runnable.key() => node.fail_at_key(
            Problem::new("`runnable` can only be required, and only to be true")
                .suggest("write `require = { runnable = true }`"),
        ),
        None => node.unknown("fact", Selector::keys().chain([Flag::Runnable.key()])),
    }
}

fn is_always_sent(name: Name) -> bool {
    matches!(name.field(), Some(Field::Chdir | Field::JobName))
}
