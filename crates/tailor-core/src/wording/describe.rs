//! A policy's conditions as noun phrases: what a request has.

use super::topics::{conditions::Having, joints::Joint, quantities::Measure, values::Depending};
use crate::base::language::Language;
use crate::engine::quantity;
use crate::placement::{Extreme, Job};
use crate::policy::{Condition, Pattern, Patterns};
use crate::vocabulary::{Amount, Name, Word};

/// "more than 4 GPUs per node"
pub(super) fn condition(job: &Job<'_>, condition: &Condition, language: Language) -> String {
    language.say(match *condition {
        Condition::Count(name, how, count) => {
            return language.say(Depending::Count { how, count, option: name.key() });
        }
        Condition::Computed(amount, how, ref figure) => {
            match quantity(job, amount, figure, Extreme::Smallest) {
                Ok(Some(to)) => {
                    return self::condition(job, &Condition::Compare(amount, how, to), language);
                }
                _ => amount_given(amount, true),
            }
        }
        Condition::NameGiven(name, given) => Having::Given(name, given),
        Condition::Matches(name, ref patterns) => matches(name, patterns, language),
        Condition::AmountGiven(amount, given) => amount_given(amount, given),
        Condition::Compare(amount, how, to) => {
            let mut measure = language.say(Measure::new(amount, to));
            if amount == Amount::Time {
                measure = language.say(Measure::RunTime { span: &measure });
            }
            Having::Compared { how, measure, is_share: to.is_share() }
        }
        Condition::Flag(flag, on) => Having::Flagged(flag, on),
    })
}

/// A pattern, where a name would stand. `shown` is its text.
pub(super) fn pattern(pattern: &Pattern, shown: String, language: Language) -> String {
    match pattern {
        Pattern::Fixed(_) | Pattern::Template(_) => shown,
        Pattern::Regex(_) => language.say(Depending::Regex { regex: shown }),
        Pattern::List(_) => language.say(Depending::ListFile { file: shown }),
    }
}

/// Whether they start with a description of names, which needs "a" where a name has "the".
pub(super) fn are_described(patterns: &Patterns) -> bool {
    matches!(patterns.include.first(), Some(Pattern::Regex(_) | Pattern::List(_)))
}

/// The exceptions to name. Those of a list go without saying where the list itself is named.
pub(super) fn exceptions(patterns: &Patterns) -> impl Iterator<Item = &Pattern> {
    let is_named = |list: &Pattern| {
        (patterns.include.iter())
            .any(|it| matches!(it, Pattern::List(_)) && it.to_string() == list.to_string())
    };
    patterns.except.iter().filter(move |it| !(matches!(it, Pattern::List(_)) && is_named(it)))
}

fn amount_given(amount: Amount, given: bool) -> Having<'static> {
    use Amount::*;
    match amount {
        Gpus | GpusPerNode => Having::AnyGpu(given),
        Mem | MemPerCpu | MemPerGpu => Having::AnyMemory(given),
        Cpus => Having::Typed(CpusPerTask.key(), given),
        CpusPerNode => Having::Typed(CpusPerTask.key(), given),
        Field(_) | ThreadsPerCore => Having::Typed(amount.key(), given),
        ArrayThrottle | Shards | LicenseCount(_) => Having::Stated(amount, given),
        ArraySize => Having::Typed("array", given),
        CpusPerTask | CpusPerGpu | Nodes | Ntasks | NtasksPerNode | Time => {
            Having::Typed(amount.key(), given)
        }
    }
}

fn matches(name: Name, patterns: &Patterns, language: Language) -> Having<'static> {
    let shown = |it: &Pattern| pattern(it, format!("`{it}`"), language);
    let names = Joint::Or.between(patterns.include.iter().map(shown), language);
    let wanted = |names| match are_described(patterns) {
        true => Having::Described(name, names),
        false => Having::Named(name, true, names),
    };
    match (names, Joint::Comma.between(exceptions(patterns).map(shown), language)) {
        (names, unwanted) if unwanted.is_empty() => wanted(names),
        (names, unwanted) if names.is_empty() => Having::Named(name, false, unwanted),
        (names, unwanted) => Having::Except { wanted: language.say(wanted(names)), unwanted },
    }
}
