//! One rule in plain words.

use tailor_core::policy::{
    Assignment, Bounds, Comparison, Condition, Quantity, Rule, Selector, Verb,
};
use tailor_core::vocabulary::{Flag, Name, Resource, Word};
use tailor_core::{Change, Language, Mode, Placeholder, Template, Text, describe, figure, say};

use super::markdown::{self, code};

pub fn section(rule: &Rule, language: Language) -> String {
    let mut items = vec![match &rule.when {
        Some(when) => {
            say!(language, "**For** requests with", "**Concerne** les demandes avec :")
                + &jobs(when, language)
        }
        None => say!(language, "**For** every request.", "**Concerne** toutes les demandes."),
    }];
    items.extend(rule.unless.iter().map(|unless| {
        say!(language, "**Except** those with", "**Sauf** celles avec :") + &jobs(unless, language)
    }));
    let effect = effect(rule, language);
    items.push(say!(language, "**Effect:** {effect}", "**Effet :** {effect}"));
    items.extend(
        rule.message
            .as_ref()
            .map(|why| sentence(why, language))
            .map(|why| say!(language, "**Why:** {why}", "**Raison :** {why}")),
    );
    items.extend(
        rule.url
            .iter()
            .map(|url| say!(language, "**More:** <{url}>", "**Pour en savoir plus :** <{url}>")),
    );
    format!("### {}\n\n- {}", code(&rule.id), items.join("\n- "))
}

/// The rest of a sentence, or a list where "and" and "or" would be hard to tell apart in one.
fn jobs(selector: &Selector, language: Language) -> String {
    let words = |selector: &Selector| markdown::text(&describe::selector(selector, language));
    if selector.tables.len() == 1 || selector.tables.iter().all(|tests| tests.len() == 1) {
        return format!(" {}.", words(selector));
    }
    let items =
        selector.tables.iter().map(|tests| words(&Selector { tables: vec![tests.clone()] }));
    format!("\n  - {}.", Vec::from_iter(items).join(language.pick(";\n  - or ", " ;\n  - ou ")))
}

fn effect(rule: &Rule, language: Language) -> String {
    let only_warns = rule.mode == Mode::Warn;
    let effect = match &rule.verb {
        Verb::Default(all) => {
            let change = change(all, only_warns, language);
            say!(
                language,
                "unless you have chosen otherwise, {change}.",
                "sauf choix de votre part, {change}."
            )
        }
        Verb::Set(all) => change(all, only_warns, language) + ".",
        Verb::Add(lists) => {
            let options =
                lists.iter().map(|(name, value)| option(name.key(), &filled(value, language)));
            let options = listed(options, language);
            match only_warns {
                true => say!(
                    language,
                    "a hint suggests adding {options}.",
                    "un conseil suggère d'ajouter {options}."
                ),
                false => say!(
                    language,
                    "the request gets {options}, on top of what it lists.",
                    "la demande reçoit {options}, en plus de ce qu'elle indique.",
                ),
            }
        }
        Verb::Limit { bounds, clamp } => {
            let needs = Vec::from_iter(
                bounds.iter().flat_map(ends).map(|end| describe::condition(&end, language)),
            );
            requirement(&listed(needs, language), only_warns, *clamp, language)
        }
        Verb::Require(needs) => {
            requirement(&describe::selector(needs, language), only_warns, false, language)
        }
        Verb::Reject(why) if !only_warns => {
            let why = sentence(why, language);
            say!(language, "the request is refused: {why}", "la demande est refusée : {why}")
        }
        Verb::Reject(hint) | Verb::Hint(hint) => {
            let hint = sentence(hint, language);
            say!(language, "you get this hint: {hint}", "ce conseil s'affiche : {hint}")
        }
    };
    let silently = language.pick(" No notice is shown.", " Aucun avis ne s'affiche.");
    effect + if rule.quiet && !only_warns { silently } else { "" }
}

fn ends(&Bounds { amount, min, max }: &Bounds) -> impl Iterator<Item = Condition> {
    let ends = [(Comparison::AtLeast, min), (Comparison::AtMost, max)];
    ends.into_iter().filter_map(move |(how, end)| Some(Condition::Compare(amount, how, end?)))
}

fn requirement(needs: &str, only_warns: bool, clamp: bool, language: Language) -> String {
    let needs = markdown::text(needs);
    match (only_warns, clamp) {
        (true, _) => say!(
            language,
            "the request should have {needs}. If not, you get a hint, and it goes through unchanged.",
            "la règle recommande {needs}. Sinon, un conseil s'affiche et la demande passe telle quelle.",
        ),
        (false, true) => say!(
            language,
            "the request must have {needs}. If not, its value is moved to the limit.",
            "la règle exige {needs}. Sinon, la valeur est ramenée à la limite.",
        ),
        (false, false) => say!(
            language,
            "the request must have {needs}. If not, it is refused.",
            "la règle exige {needs}. Sinon, la demande est refusée.",
        ),
    }
}

/// "the request gets `--exclusive` and loses `--qos`"
fn change(assignments: &[Assignment], only_warns: bool, language: Language) -> String {
    let (mut given, mut removed) = (Vec::new(), Vec::new());
    for assignment in assignments {
        match value(assignment, language) {
            Some(value) => given.push(value),
            None => removed.push(option_name(&assignment.key())),
        }
    }
    let (subject, verbs) = match only_warns {
        true => language.pick(
            ("a hint suggests", ["using", "removing"]),
            ("un conseil suggère", ["d'utiliser", "de retirer"]),
        ),
        false => {
            language.pick(("the request", ["gets", "loses"]), ("la demande", ["reçoit", "perd"]))
        }
    };
    let parts = verbs.into_iter().zip([given, removed]).filter(|(_, options)| !options.is_empty());
    let parts = parts.map(|(verb, options)| format!("{verb} {}", listed(options, language)));
    format!("{subject} {}", Vec::from_iter(parts).join(language.pick(", and ", ", et ")))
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
            Quantity::Absolute(value) => option(&key, &figure(*amount, value)),
            share => format!("{} (`--{key}`)", describe::quantity(*amount, share, language)),
        },
        Assignment::Flag(Flag::MpsDaemon, on) => {
            on.then(|| describe::condition(&Condition::Flag(Flag::MpsDaemon, true), language))?
        }
        Assignment::Flag(_, on) => option(&key, &on.to_string()),
        Assignment::Nice(nice) => option(&key, &(*nice)?.to_string()),
        Assignment::Env(name, value) => {
            let variable = code(&format!("{name}={}", filled(value.as_ref()?, language)));
            say!(language, "the variable {variable}", "la variable {variable}")
        }
    })
}

/// As a user would type it, if one can.
fn option(name: &str, value: &str) -> String {
    let change = Change {
        rule: String::new(),
        option: name.to_owned(),
        from: None,
        to: Some(value.to_owned()),
    };
    code(&change.flag().unwrap_or_else(|| format!("{name}={value}")))
}

/// "a, b and c"
fn listed(items: impl IntoIterator<Item = String>, language: Language) -> String {
    let mut items = Vec::from_iter(items);
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { items.join(", ") + language.pick(" and ", " et ") + &last }
}

fn option_name(name: &str) -> String {
    let is_typed = name != Name::GpuType.key() && option(name, "").starts_with("`--");
    code(&if is_typed { format!("--{name}") } else { name.to_owned() })
}

fn sentence(text: &Text, language: Language) -> String {
    let text = markdown::text(&filled(text.get(language), language));
    if text.ends_with(['.', '!', '?']) { text } else { text + "." }
}

/// With the name of each placeholder where a job's own value would be.
fn filled(template: &Template, language: Language) -> String {
    let name = |placeholder| match placeholder {
        Placeholder::Share(Resource::Memory) => language.pick("share of RAM", "part de RAM"),
        Placeholder::Share(Resource::Cpus) => language.pick("share of CPUs", "part de CPU"),
        other => other.key(),
    };
    template.fill(|placeholder| Some(format!("‹{}›", name(placeholder)))).unwrap_or_default()
}
