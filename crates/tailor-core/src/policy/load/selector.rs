//! Reads `when`, `unless`, `require` and `exempt`.

use super::node::Node;
use super::quantity::comparison;
use crate::base::diagnostic::Problem;
use crate::base::glob::Glob;
use crate::base::text::{closest, printable};
use crate::base::units::number;
use crate::policy::{Condition, Pattern, Patterns, Selector, Template, Test};
use crate::vocabulary::{Amount, Field, Flag, Name, Stance, Word};
use crate::wire::changeable;

pub(super) fn selector(node: &Node<'_>) -> Option<Selector> {
    let table = |node: &Node<'_>| Some(node.entries(tests)?.concat());
    Some(Selector { tables: node.list(table)? })
}

fn tests(entry: &Node<'_>) -> Option<Vec<Test>> {
    let stance = Stance::from_key(entry.key);
    let test = |node: &Node<'_>| Some(Test { condition: condition(node)?, stance });
    if stance.is_some() { entry.entries(test) } else { Some(vec![test(entry)?]) }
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
            None => Some(Condition::Matches(name, patterns(node, name)?)),
        };
    }
    if let Some(amount) = Amount::from_key(node.key) {
        return match given {
            Some(given) => Some(Condition::AmountGiven(amount, given)),
            None => comparison(node, amount).map(|(how, to)| Condition::Compare(amount, how, to)),
        };
    }
    match Flag::from_key(node.key).filter(|flag| flag.is_fact()) {
        Some(flag) => Some(Condition::Flag(flag, node.boolean()?)),
        None => node.unknown("fact", Selector::keys()),
    }
}

fn is_always_sent(name: Name) -> bool {
    matches!(name.field(), Some(Field::Chdir | Field::JobName))
}

fn patterns(node: &Node<'_>, name: Name) -> Option<Patterns> {
    let mut patterns = Patterns::default();
    for (is_exception, pattern) in node.list(|item| pattern(item, name))? {
        if is_exception { &mut patterns.except } else { &mut patterns.include }.push(pattern);
    }
    Some(patterns)
}

fn pattern(node: &Node<'_>, name: Name) -> Option<(bool, Pattern)> {
    let text =
        if name.is_free_text() || name == Name::Runs { node.string()? } else { node.name()? };
    // Each of these would never match, since the request is split into single names first.
    let misuse = match name {
        Name::Constraint if text.contains(['&', '|']) => {
            Some("a list [\"a\", \"b\"] matches either feature; for both, put one under `must`")
        }
        Name::Field(Field::Nodelist) | Name::Field(Field::Exclude) if text.contains('[') => {
            Some("use * and ?, as in \"node0?\"")
        }
        Name::GpuType if text.contains(':') => Some("give the type alone, as in \"a100\""),
        Name::Field(Field::Licenses) if text.contains(':') => {
            Some("give the name alone, without a count")
        }
        Name::Gres if text.rsplit_once(':').is_some_and(|(_, last)| number(last).is_some()) => {
            Some("give `name` or `name:type`, without a count; `gpus` counts GPUs")
        }
        Name::Runs
            if text.trim_start_matches('!').starts_with(['/', '~']) || text.starts_with("./") =>
        {
            Some("give the command without its directory, as in \"python *\"")
        }
        _ => None,
    };
    if let Some(suggestion) = misuse {
        return node
            .fail(Problem::new(format!("no `{}` can match this", name.key())).suggest(suggestion));
    }
    let text = if name.ignores_case() { text.to_lowercase() } else { text.to_owned() };
    let exception = text.strip_prefix('!');
    let template = node.check(Template::parse(exception.unwrap_or(&text)))?;
    let fixed = template.as_literal().map(Glob::new);
    if name == Name::Changes
        && fixed.as_ref().is_some_and(|glob| !changeable().any(|o| glob.matches(o)))
    {
        let typed = exception.unwrap_or(&text);
        let suggestion = match closest(typed.trim_start_matches('-'), changeable()) {
            Some(option) => format!("did you mean \"{option}\"?"),
            None => "use sbatch's name without its dashes, as in \"time\"".to_owned(),
        };
        let problem = format!("no update changes an option called `{}`", printable(typed));
        return node.fail(Problem::new(problem).suggest(suggestion));
    }
    Some((exception.is_some(), fixed.map_or(Pattern::Template(template), Pattern::Fixed)))
}
