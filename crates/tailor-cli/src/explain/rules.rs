//! One rule in plain words.

use tailor_core::policy::{Assignment, Bounds, Comparison, Condition, Quantity, Rule, Verb};
use tailor_core::vocabulary::{Amount, Flag, Key, Name};
use tailor_core::{Language, Mode, describe, say};

use super::markdown::code;
use super::phrases::{all_of, filled, one_of, quotation};
use super::selectors::{Place, comparison, predicates};

pub fn section(rule: &Rule, language: Language) -> String {
    let mut items = vec![match &rule.when {
        Some(when) => {
            say!(language, "**Applies to** any job that", "**Concerne** tout travail qui")
                + &predicates(when, Place::When, language)
        }
        None => say!(language, "**Applies to** every job.", "**Concerne** tous les travaux."),
    }];
    items.extend(rule.unless.iter().map(|unless| {
        say!(language, "**Except** when it", "**Sauf** s'il")
            + &predicates(unless, Place::Unless, language)
    }));
    let effect = effect(rule, language);
    items.push(say!(language, "**Effect:** {effect}", "**Effet :** {effect}"));
    items.extend(
        rule.message
            .as_ref()
            .map(|why| quotation(why, language))
            .map(|why| say!(language, "**Why:** {why}", "**Raison :** {why}")),
    );
    items.extend(
        rule.url
            .iter()
            .map(|url| say!(language, "**More:** <{url}>", "**Pour en savoir plus :** <{url}>")),
    );
    format!("### {}\n\n- {}", code(&rule.id), items.join("\n- "))
}

fn effect(rule: &Rule, language: Language) -> String {
    let only_warns = rule.mode == Mode::Warn;
    let effect = match &rule.verb {
        Verb::Default(all) => {
            let change = change(all, only_warns, language);
            say!(
                language,
                "unless you have chosen otherwise, {change}.",
                "sauf choix contraire de votre part, {change}."
            )
        }
        Verb::Set(all) => change(all, only_warns, language) + ".",
        Verb::Add(lists) => {
            let options = lists
                .iter()
                .map(|(name, value)| option(&Key::Name(*name), &filled(value, language)));
            let options = all_of(options, language);
            match only_warns {
                true => say!(
                    language,
                    "a hint suggests adding {options}.",
                    "un conseil suggère d'ajouter {options}."
                ),
                false => say!(
                    language,
                    "the job gets {options}, on top of what it asks for.",
                    "le travail reçoit {options}, en plus de ce qu'il demande.",
                ),
            }
        }
        Verb::Limit { bounds, clamp } => limit(bounds, only_warns, *clamp, language),
        Verb::Require(needs) => {
            let outcome = match only_warns {
                true => language.pick(
                    "you get a hint (not a refusal) unless the job",
                    "un simple conseil s'affiche, sauf si le travail",
                ),
                false => language
                    .pick("the job is refused unless it", "le travail est refusé, sauf s'il"),
            };
            outcome.to_owned() + &predicates(needs, Place::Require, language)
        }
        Verb::Reject(why) if !only_warns => {
            let why = quotation(why, language);
            say!(
                language,
                "the job is refused with this message: {why}",
                "le travail est refusé avec ce message : {why}"
            )
        }
        Verb::Reject(hint) | Verb::Hint(hint) => {
            let hint = quotation(hint, language);
            say!(language, "you get this hint: {hint}", "ce conseil s'affiche : {hint}")
        }
    };
    let silently = language.pick(" No notice is shown.", " Aucun message ne le signale.");
    effect + if rule.quiet && !only_warns { silently } else { "" }
}

fn limit(bounds: &[Bounds], only_warns: bool, clamp: bool, language: Language) -> String {
    let breaches = bounds.iter().flat_map(|&Bounds { amount, min, max }| {
        [(Comparison::Below, min), (Comparison::Above, max)]
            .into_iter()
            .filter_map(move |(how, end)| Some(comparison(amount, how, end?, language)))
    });
    let verb = language.pick("asks for ", "demande ");
    let breaches = breaches.map(|breach| breach.trim_start_matches(verb).to_owned());
    let breaches = verb.to_owned() + &one_of(breaches, language);
    match (only_warns, clamp) {
        (true, _) => say!(
            language,
            "if the job {breaches}, it is accepted, but you get a hint.",
            "si le travail {breaches}, il est accepté, mais un conseil s'affiche.",
        ),
        (false, true) => say!(
            language,
            "if the job {breaches}, the value is brought to the limit. Where that is not possible, the job is refused.",
            "si le travail {breaches}, la valeur est ramenée à la limite. Quand c'est impossible, le travail est refusé.",
        ),
        (false, false) => say!(
            language,
            "the job is refused if it {breaches}.",
            "le travail est refusé s'il {breaches}.",
        ),
    }
}

/// "the job gets `--exclusive`, and the cluster removes `--qos`"
fn change(assignments: &[Assignment], only_warns: bool, language: Language) -> String {
    let (mut given, mut removed) = (Vec::new(), Vec::new());
    for assignment in assignments {
        match value(assignment, language) {
            Some(value) => given.push(value),
            None => removed.push(removal(assignment, language)),
        }
    }
    let (subject, verbs) = match only_warns {
        true => language.pick(
            ("a hint suggests ", ["using", "removing"]),
            ("un conseil suggère ", ["d'utiliser", "de retirer"]),
        ),
        false => language.pick(
            ("", ["the job gets", "the cluster removes"]),
            ("", ["le travail reçoit", "le cluster retire"]),
        ),
    };
    let parts = verbs.into_iter().zip([given, removed]).filter(|(_, options)| !options.is_empty());
    let parts = parts.map(|(verb, options)| format!("{verb} {}", all_of(options, language)));
    format!("{subject}{}", Vec::from_iter(parts).join(language.pick(", and ", ", et ")))
}

/// What an assignment gives, unless it removes something.
fn value(assignment: &Assignment, language: Language) -> Option<String> {
    let key = assignment.key();
    Some(match assignment {
        Assignment::Name(Name::GpuType, kind) => {
            let kind = code(&filled(kind.as_ref()?, language));
            say!(language, "the GPU type {kind}", "le type de GPU {kind}")
        }
        Assignment::Name(_, value) => option(&key, &filled(value.as_ref()?, language)),
        Assignment::Amount(amount, quantity) => match (*quantity)? {
            Quantity::Absolute(value) => option(&key, &amount.figure(value)),
            share => format!("{} (`--{key}`)", describe::quantity(*amount, share, language)),
        },
        Assignment::Flag(Flag::MpsDaemon, on) => {
            on.then(|| describe::condition(&Condition::Flag(Flag::MpsDaemon, true), language))?
        }
        Assignment::Flag(Flag::Exclusive, false) => return None,
        Assignment::Flag(_, on) => option(&key, &on.to_string()),
        Assignment::Number(_, nice) => option(&key, &(*nice)?.to_string()),
        Assignment::Env(name, value) => {
            let variable = code(&format!("{name}={}", filled(value.as_ref()?, language)));
            say!(language, "the variable {variable}", "la variable {variable}")
        }
    })
}

/// As a user would type it, if one can.
fn option(key: &Key, value: &str) -> String {
    code(&key.flag(value).unwrap_or_else(|| format!("{key}={value}")))
}

/// What an assignment that gives nothing takes away.
fn removal(assignment: &Assignment, language: Language) -> String {
    match assignment {
        Assignment::Name(Name::GpuType, _) => say!(language, "the GPU type", "le type de GPU"),
        Assignment::Amount(Amount::Mem, _) => {
            say!(language, "any memory option", "toute option de mémoire")
        }
        Assignment::Flag(Flag::MpsDaemon, _) => say!(language, "the MPS daemon", "le démon MPS"),
        Assignment::Env(name, _) => say!(language, "the variable `{name}`", "la variable `{name}`"),
        _ => {
            let key = assignment.key();
            code(&if option(&key, "").starts_with("`--") {
                format!("--{key}")
            } else {
                key.to_string()
            })
        }
    }
}
