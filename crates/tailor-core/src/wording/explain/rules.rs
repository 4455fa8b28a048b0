//! One rule in plain words.

use super::markdown::{code, filled, quotation};
use super::selectors::{Place, cases, figure, figure_degree, predicates};
use crate::base::language::Language;
use crate::checks::Check;
use crate::policy::{Assignment, Choice, Comparison, Limit, Quantity, Rule, Verb};
use crate::vocabulary::{Amount, Flag, Key, Mode, Name, OnUnknown, Word};
use crate::wording::topics::{
    conditions::Having, effects::Effect, joints::Joint, predicates::Predicate, quantities::Measure,
    values::Depending,
};

pub fn section(rule: &Rule, language: Language) -> String {
    let when = rule.when.as_ref().map(|when| predicates(when, Place::When, language));
    let unless = rule.unless.as_ref().map(|unless| predicates(unless, Place::Unless, language));
    let is_quiet = rule.quiet && rule.mode != Mode::Warn;
    let items = [
        Some(when.map_or(Effect::AppliesToAll, |predicates| Effect::AppliesTo { predicates })),
        unless.map(|predicates| Effect::ExceptWhen { predicates }),
        Some(Effect::Does { effect: effect(rule, language), is_quiet }),
        (rule.on_unknown == OnUnknown::Reject)
            .then_some(Effect::RefusesInDoubt { is_hint: rule.mode == Mode::Warn }),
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
            let options = lists.iter().map(|(name, all)| {
                let worded =
                    cases(all, |new| option(&Key::Name(*name), &filled(new, language)), language);
                if all.iter().all(|case| case.when.is_none()) {
                    worded
                } else {
                    language.say(Depending::Cases { cases: worded })
                }
            });
            Effect::Adds { options: Joint::And.before_last(options, language), is_hint }
        }
        Verb::Choose(choices) => {
            return Vec::from_iter(choices.iter().map(|one| choice(one, is_hint, language)))
                .join(" ");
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
        Verb::Advise(checks) => {
            let item = |check: &&Check| {
                let explanation = (check.explanation)(language);
                let gist = explanation.split_inclusive(". ").next().unwrap_or(explanation);
                format!("\n  - {}. {}", code(check.name), gist.trim_end())
            };
            Effect::Advises { checks: checks.iter().map(item).collect() }
        }
    })
}

fn choice(
    Choice { name, takes_all, entries }: &Choice,
    is_hint: bool,
    language: Language,
) -> String {
    let option = if *name == Name::GpuType {
        language.say(Effect::GpuType(None))
    } else {
        code(&format!("--{}", name.key()))
    };
    let values = cases(entries, |value| code(&filled(value, language)), language);
    language.say(Depending::Chooses { option, values, takes_all: *takes_all, is_hint })
}

/// "asks for fewer than 2 GPUs or more than 4 GPUs"
fn breach(limits: &[Limit], language: Language) -> String {
    let degrees = limits.iter().flat_map(|Limit { amount, min, max, multiple_of }| {
        let beyond =
            |how, end: &Option<_>| Some(figure_degree(*amount, how, end.as_ref()?, language));
        let off = multiple_of
            .as_ref()
            .map(|step| Depending::OffMultiple { step: figure(*amount, step, language) });
        [
            beyond(Comparison::Below, min),
            beyond(Comparison::Above, max),
            off.map(|off| language.say(off)),
        ]
    });
    let degrees = degrees.flatten();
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
        Assignment::Computed(amount, to) => figure(*amount, to, language),
        Assignment::First(_, all) => {
            let worded =
                |one: &_| value(one, language).unwrap_or_else(|| language.say(Depending::Nothing));
            language.say(Depending::Cases { cases: cases(all, worded, language) })
        }
        Assignment::Flag(Flag::MpsDaemon | Flag::Exclusive, false) => return None,
        &Assignment::Flag(mps @ Flag::MpsDaemon, on) => language.say(Having::Flagged(mps, on)),
        Assignment::Flag(_, on) => option(&key, &on.to_string()),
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
