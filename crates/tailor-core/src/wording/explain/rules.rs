//! One rule in plain words.

use super::markdown::{code, filled, quotation};
use super::selectors::{Place, degree, predicates};
use crate::base::language::Language;
use crate::policy::{Assignment, Bounds, Comparison, Quantity, Rule, Verb};
use crate::vocabulary::{Amount, Flag, Key, Mode, Name};
use crate::wording::topics::{
    conditions::Having, effects::Effect, joints::Joint, predicates::Predicate, quantities::Measure,
};

pub fn section(rule: &Rule, language: Language) -> String {
    let when = rule.when.as_ref().map(|when| predicates(when, Place::When, language));
    let unless = rule.unless.as_ref().map(|unless| predicates(unless, Place::Unless, language));
    let is_quiet = rule.quiet && rule.mode != Mode::Warn;
    let items = [
        Some(when.map_or(Effect::AppliesToAll, |predicates| Effect::AppliesTo { predicates })),
        unless.map(|predicates| Effect::ExceptWhen { predicates }),
        Some(Effect::Does { effect: effect(rule, language), is_quiet }),
        rule.message.as_ref().map(|why| Effect::Why { quotation: quotation(why, language) }),
        rule.url.as_deref().map(|url| Effect::More { url }),
    ];
    let items = Vec::from_iter(items.into_iter().flatten().map(|item| language.say(item)));
    format!("### {}\n\n- {}", code(&rule.id), items.join("\n- "))
}

fn effect(rule: &Rule, language: Language) -> String {
    let is_hint = rule.mode == Mode::Warn;
    language.say(match &rule.verb {
        Verb::Default(all) => Effect::ByDefault { change: change(all, is_hint, language) },
        Verb::Set(all) => return change(all, is_hint, language),
        Verb::Add(lists) => {
            let options =
                lists.iter().map(|(name, new)| option(&Key::Name(*name), &filled(new, language)));
            Effect::Adds { options: Joint::And.before_last(options, language), is_hint }
        }
        Verb::Limit { bounds, clamp } => match (breach(bounds, language), is_hint, clamp) {
            (breach, true, _) => Effect::HintsAtBreach { breach },
            (breach, false, true) => Effect::ClampsBreach { breach },
            (breach, false, false) => Effect::RefusesBreach { breach },
        },
        Verb::Require(needs) => {
            Effect::Requires { predicates: predicates(needs, Place::Require, language), is_hint }
        }
        Verb::Reject(why) => Effect::Tells { quotation: quotation(why, language), is_hint },
        Verb::Hint(hint) => Effect::Tells { quotation: quotation(hint, language), is_hint: true },
    })
}

/// "asks for fewer than 2 GPUs or more than 4 GPUs"
fn breach(bounds: &[Bounds], language: Language) -> String {
    let degrees = bounds.iter().flat_map(|&Bounds { amount, min, max }| {
        [(Comparison::Below, min), (Comparison::Above, max)]
            .into_iter()
            .filter_map(move |(how, end)| Some(degree(amount, how, end?, language)))
    });
    language.say(Predicate::AsksFor { degrees: Joint::Or.before_last(degrees, language) })
}

/// "the job gets `--exclusive`, and the cluster removes `--qos`."
fn change(assignments: &[Assignment], is_hint: bool, language: Language) -> String {
    let (mut given, mut removed) = (Vec::new(), Vec::new());
    for assignment in assignments {
        match value(assignment, language) {
            Some(value) => given.push(value),
            None => removed.push(removal(assignment, language)),
        }
    }
    let [given, removed] = &[given, removed].map(|all| Joint::And.before_last(all, language));
    language.say(Effect::Changes { given, removed, is_hint })
}

/// What an assignment gives, unless it removes something.
fn value(assignment: &Assignment, language: Language) -> Option<String> {
    let key = assignment.key();
    Some(match assignment {
        Assignment::Name(Name::GpuType, kind) => {
            language.say(Effect::GpuType(Some(code(&filled(kind.as_ref()?, language)))))
        }
        Assignment::Name(_, value) => option(&key, &filled(value.as_ref()?, language)),
        Assignment::Amount(amount, quantity) => match (*quantity)? {
            Quantity::Absolute(value) => option(&key, &amount.figure(value)),
            share => format!("{} (`--{key}`)", language.say(Measure::new(*amount, share))),
        },
        Assignment::Flag(Flag::MpsDaemon | Flag::Exclusive, false) => return None,
        &Assignment::Flag(mps @ Flag::MpsDaemon, on) => language.say(Having::Flagged(mps, on)),
        Assignment::Flag(_, on) => option(&key, &on.to_string()),
        Assignment::Number(_, number) => option(&key, &(*number)?.to_string()),
        Assignment::Env(name, value) => {
            let variable = code(&format!("{name}={}", filled(value.as_ref()?, language)));
            language.say(Effect::Variable(variable))
        }
    })
}

/// As a user would type it, if one can.
fn option(key: &Key, value: &str) -> String {
    code(&key.flag(value).unwrap_or_else(|| format!("{key}={value}")))
}

/// What an assignment that gives nothing takes away.
fn removal(assignment: &Assignment, language: Language) -> String {
    language.say(match assignment {
        Assignment::Name(Name::GpuType, _) => Effect::GpuType(None),
        Assignment::Amount(Amount::Mem, _) => Effect::AnyMemoryOption,
        Assignment::Flag(Flag::MpsDaemon, _) => Effect::TheMpsDaemon,
        Assignment::Env(name, _) => Effect::Variable(code(name)),
        _ => {
            let key = assignment.key();
            return code(&key.flag("").map_or_else(|| key.to_string(), |_| format!("--{key}")));
        }
    })
}
