//! The reasons of `choose` and `multiple-of`, and of a placeholder that makes no value.

use super::hindrances;
use super::topics::{joints::Joint, quantities::Measure, values::Depending};
use crate::base::language::Language;
use crate::base::text::printable;
use crate::engine::{Chosen, choose, last_resort, placeholder};
use crate::placement::Job;
use crate::policy::{Choice, Placeholder, Rule};
use crate::vocabulary::{Amount, Name, Word};

/// More would bury the one to type.
const MAX_NAMED: usize = 8;

pub(super) fn unsuited(job: &Job<'_>, choice: &Choice, language: Language) -> String {
    let option = choice.name.key();
    let (given, suitable) = match choose(job, choice) {
        Chosen::Unsuited(found, _) => (found.given, found.suitable),
        Chosen::AsItIs | Chosen::Filled(_) | Chosen::Unknown => (None, Vec::new()),
    };
    let given = given
        .map(|value| Depending::DoesNotSuit { given: format!("{option} `{}`", printable(&value)) });
    let values =
        Joint::Comma.between(suitable.iter().take(MAX_NAMED).map(|it| printable(it)), language);
    let others = match suitable.len() {
        0 => Some(match last_resort(job, choice).and_then(|it| hindrances::cause(&it, language)) {
            Some(cause) => Depending::NoneRuns { option, cause },
            None => Depending::NoneSuits { option },
        }),
        // The remedy names it.
        1 if given.is_some() => None,
        _ => Some(Depending::Suitable { values }),
    };
    Joint::Semicolon.between(given.into_iter().chain(others).map(|it| language.say(it)), language)
}

pub(super) fn no_multiple(amount: Amount, value: u64, step: u64, language: Language) -> String {
    let [asked, step] = [value, step].map(|figure| language.say(Measure::Of(amount, figure)));
    language.say(Depending::NoMultiple { asked, step })
}

/// Names the user's text that `rule` could not make a value of `option` from.
pub(super) fn bad_value(job: &Job<'_>, rule: &Rule, option: &str, language: Language) -> String {
    let is_bad = |text: &String| match Name::from_key(option) {
        Some(name) => !name.is_one_value(text),
        None => Amount::from_key(option).is_some_and(|amount| amount.read(text).is_err()),
    };
    let is_text = |it: &&Placeholder| it.amount().is_none();
    let text =
        rule.placeholders().filter(is_text).filter_map(|it| placeholder(job, it)).find(is_bad);
    language.say(Depending::BadValue { option, text: printable(&text.unwrap_or_default()) })
}
