//! Reads the value of each verb.

use super::cases::{cases, choice};
use super::figure::figure;
use super::node::Node;
use super::selector::requirement;
use crate::base::diagnostic::Problem;
use crate::base::language::Language;
use crate::policy::{Assignment, Case, Figure, Limit, Quantity, Selector, Template, Text, Verb};
use crate::request::{Constraint, Gres};
use crate::vocabulary::{Amount, Flag, Name, Subject, Unit, VerbName, Word};

pub(super) fn verb(name: VerbName, node: &Node<'_>, clamp: bool) -> Option<Verb> {
    Some(match name {
        VerbName::Default => Verb::Default(assignments(node, name)?),
        VerbName::Set => Verb::Set(assignments(node, name)?),
        VerbName::Add => Verb::Add(node.entries(extension)?),
        VerbName::Choose => Verb::Choose(node.entries(choice)?),
        VerbName::Limit => Verb::Limit { bounds: node.entries(bounds)?, clamp },
        VerbName::Require => Verb::Require(requirement(node)?),
        VerbName::Reject => Verb::Reject(text(node)?),
        VerbName::Hint => Verb::Hint(text(node)?),
        VerbName::Advise => Verb::Advise(super::advise::checks(node)?),
    })
}

/// A string, or a table by language, where the first of [`Language::ALL`] that it has stands in
/// for those that it lacks.
pub(super) fn text(node: &Node<'_>) -> Option<Text> {
    let line = |node: &Node<'_>| match node.string()?.split_whitespace().collect::<Vec<_>>() {
        words if words.is_empty() => node.fail(Problem::new("the text is empty")),
        words => node.parse_template(&words.join(" ")),
    };
    let wordings = match node.value().is_table() {
        true => node.entries(|entry| match Language::from_code(entry.key) {
            Some(language) => Some((language, line(entry)?)),
            None => entry.unknown("language", Language::ALL.map(Language::code)),
        })?,
        false => vec![(Language::English, line(node)?)],
    };
    let first = wordings.iter().min_by_key(|(language, _)| *language)?;
    let wording =
        |wanted| wordings.iter().find(|(language, _)| *language == wanted).unwrap_or(first);
    Some(Text(Language::ALL.map(|language| wording(language).1.clone())))
}

fn assignments(node: &Node<'_>, verb: VerbName) -> Option<Vec<Assignment>> {
    let all = node.entries(|entry| match entry.key {
        "env" => entry
            .entries(|variable| by_cases(variable, |node| environment(node, variable.key, verb))),
        key => Some(vec![match key.strip_prefix("env.") {
            Some(name) => by_cases(entry, |node| environment(node, name, verb))?,
            None => by_cases(entry, |node| assignment(node, verb))?,
        }]),
    })?;
    let all = all.concat();
    for subject in [Subject::Memory, Subject::Cpus] {
        let writes = |a: &&Assignment| {
            !matches!(a, Assignment::Amount(_, None))
                && a.key().amount().is_some_and(|x| x.subject() == subject)
        };
        if let [first, second, ..] = all.iter().filter(writes).collect::<Vec<_>>()[..] {
            let problem = format!("Slurm takes `{}` or `{}`, not both", first.key(), second.key());
            return node.fail_at_key(Problem::new(problem).suggest("keep one"));
        }
    }
    Some(all)
}

fn by_cases(node: &Node<'_>, read: impl Fn(&Node<'_>) -> Option<Assignment>) -> Option<Assignment> {
    let is_cases = node
        .value()
        .as_table()
        .is_some_and(|table| table.keys().any(|key| key.get_ref() == "first"));
    if !is_cases {
        return read(node);
    }
    let cases = cases(node, read)?;
    Some(Assignment::First(cases.first()?.value.key(), cases))
}

/// The value of an option, or `None` for the `false` that removes it.
fn removable<T>(
    node: &Node<'_>,
    verb: VerbName,
    read: impl FnOnce() -> Option<T>,
) -> Option<Option<T>> {
    match node.value().as_bool() {
        Some(false) if verb == VerbName::Set => Some(None),
        Some(false) => {
            node.fail(Problem::new("a default cannot remove an option").suggest("use `set`"))
        }
        _ => read().map(Some),
    }
}

fn assignment(node: &Node<'_>, verb: VerbName) -> Option<Assignment> {
    if let Some(name) = Name::from_key(node.key).filter(|name| name.is_option()) {
        return Some(Assignment::Name(name, removable(node, verb, || name_value(node, name))?));
    }
    if let Some(amount) = Amount::named(node.key).filter(|amount| amount.is_option()) {
        return Some(match removable(node, verb, || amount_value(node, amount))? {
            None => Assignment::Amount(amount, None),
            Some(Figure::Fixed(quantity)) => Assignment::Amount(amount, Some(quantity)),
            Some(figure) => Assignment::Computed(amount, figure),
        });
    }
    if let Some(flag) = Flag::from_key(node.key).filter(|flag| flag.is_option()) {
        return Some(Assignment::Flag(flag, node.boolean()?));
    }
    match node.key {
        key if Selector::keys().any(|fact| fact == key) => {
            let problem = Problem::new(format!("`{key}` can be tested but not written"));
            node.fail_at_key(if key == "cpus" {
                problem.suggest("write `cpus-per-task`")
            } else {
                problem
            })
        }
        _ => node.unknown("option", Assignment::keys()),
    }
}

fn name_value(node: &Node<'_>, name: Name) -> Option<Template> {
    let text = if name.is_free_text() {
        node.string()?.to_owned()
    } else {
        node.list(Node::string)?.join(",")
    };
    let template = node.parse_template(&text)?;
    let is_valid = |text: &str| match name {
        Name::Constraint => Constraint::parse(text).is_ok(),
        Name::Gres => Gres::parse_option(text).is_ok(),
        Name::GpuType => Gres::is_word(text),
        Name::Field(field) => {
            !text.is_empty()
                && field.check(text).is_ok()
                && (name.is_free_text() || !text.contains(' '))
        }
        Name::Pool
        | Name::User
        | Name::Group
        | Name::Runs
        | Name::Loads
        | Name::Changes
        | Name::Given => false,
    };
    if template.as_literal().is_some_and(|text| !is_valid(text)) {
        let problem = Problem::new(format!("sbatch would not take this as a `{}`", name.key()));
        return node.fail(problem.suggest("spell it as on the command line, without spaces"));
    }
    Some(template)
}

fn amount_value(node: &Node<'_>, amount: Amount) -> Option<Figure> {
    match figure(node, amount)? {
        Figure::Fixed(Quantity::Absolute(0)) if amount.unit() == Unit::Count => node.fail(
            Problem::new(format!("`{}` cannot be 0", node.key))
                .suggest("`false` in a `set` removes it"),
        ),
        figure => Some(figure),
    }
}

fn environment(node: &Node<'_>, name: &str, verb: VerbName) -> Option<Assignment> {
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !is_plain || !name.starts_with(|c: char| !c.is_ascii_digit()) {
        return node.fail_at_key(Problem::new(
            "a variable's name has letters, digits and `_`, and no digit first",
        ));
    }
    let value = || match node.value().is_integer() {
        true => node.parse_template(&node.integer()?.to_string()),
        false => node.template(),
    };
    Some(Assignment::Env(name.to_owned(), removable(node, verb, value)?))
}

fn extension(node: &Node<'_>) -> Option<(Name, Vec<Case<Template>>)> {
    let lists = Name::LISTS.into_iter();
    let Some(name) = lists.clone().find(|name| name.key() == node.key) else {
        return node.unknown("list", lists.map(Name::key));
    };
    Some((name, cases(node, |node| addition(node, name))?))
}

fn addition(node: &Node<'_>, name: Name) -> Option<Template> {
    let value = name_value(node, name)?;
    let constraint = value.as_literal().filter(|_| name == Name::Constraint).map(Constraint::parse);
    if matches!(constraint, Some(Ok(constraint)) if !constraint.is_flat()) {
        let problem = Problem::new("Slurm cannot nest this inside a user's constraint");
        return node.fail(problem.suggest("add \"a&b\" or \"a|b\", in several rules if need be"));
    }
    Some(value)
}

fn bounds(node: &Node<'_>) -> Option<Limit> {
    let amount = Amount::named(node.key).or_else(|| node.unknown("amount", Amount::keys()))?;
    if !node.value().is_table() {
        let problem = Problem::new("a limit has a `min`, a `max` or both");
        return node.fail(problem.suggest(format!("write `{} = {{ max = … }}`", node.key)));
    }
    const ENDS: [&str; 3] = ["min", "max", "multiple-of"];
    let ends = node.entries(|end| {
        match (end.key, ENDS.contains(&end.key).then(|| figure(end, amount))) {
            (_, None) => end.unknown("bound", ENDS),
            (
                "multiple-of",
                Some(Some(Figure::Fixed(Quantity::Absolute(0) | Quantity::Share { .. }))),
            ) => end.fail(Problem::new("`multiple-of` takes a figure above 0")),
            (key, Some(figure)) => Some((ENDS.iter().position(|&known| known == key), figure?)),
        }
    })?;
    let [min, max, multiple_of] =
        [0, 1, 2].map(|at| Some(ends.iter().find(|(key, _)| *key == Some(at))?.1.clone()));
    let limit = Limit { amount, min, max, multiple_of };
    match (limit.fixed().min, limit.fixed().max) {
        (Some(Quantity::Absolute(min)), Some(Quantity::Absolute(max)))
        | (Some(Quantity::Share { percent: min }), Some(Quantity::Share { percent: max }))
            if min > max =>
        {
            node.fail_at_key(
                Problem::new("`min` is above `max`, so no job could pass").suggest("swap them"),
            )
        }
        _ => Some(limit),
    }
}
