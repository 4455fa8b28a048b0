//! The facts that a piece of a policy mentions, as a key or as a placeholder.
//!
//! They are gathered from its TOML, whatever the shape of that, so no kind of value can hide one.

use std::collections::BTreeSet;

use toml::de::DeValue;

use super::node::Node;
use crate::vocabulary::{Amount, Fact, Field, Flag, Name, Subject, Word};

/// The keys that only give a value its shape. Any other that names no fact may mean anything.
const SHAPES: [&str; 12] = [
    "may",
    "must",
    "min",
    "max",
    "multiple-of",
    "first",
    "all",
    "when",
    "value",
    "regex",
    "file",
    "count",
];

/// The verbs whose value is what a rule says, which has no bearing on what it does.
const TEXTS: [&str; 2] = ["reject", "hint"];

/// The facts in `nodes`, each of which is a selector or a verb.
pub(super) fn mentions<'a>(nodes: impl IntoIterator<Item = &'a Node<'a>>) -> BTreeSet<Fact> {
    let mut found = BTreeSet::new();
    for node in nodes {
        match node.key {
            key if TEXTS.contains(&key) => {}
            "default" | "set" | "add" => gather(node.value(), true, &mut found),
            "when" | "unless" | "exempt" | "limit" | "require" => {
                gather(node.value(), false, &mut found)
            }
            "choose" => {
                gather(node.value(), false, &mut found);
                found.insert(Fact::Flag(Flag::Runnable));
            }
            _ => _ = found.insert(Fact::Anything),
        }
    }
    found
}

/// The facts from which the values of the verbs in `nodes` come: by a placeholder, or by a case.
pub(super) fn inputs<'a>(nodes: impl IntoIterator<Item = &'a Node<'a>>) -> BTreeSet<Fact> {
    let valued = nodes.into_iter().filter(|node| !TEXTS.contains(&node.key));
    let mut found = BTreeSet::new();
    valued.for_each(|node| gather_inputs(node.value(), &mut found));
    found
}

fn gather_inputs(value: &DeValue<'_>, found: &mut BTreeSet<Fact>) {
    match value {
        DeValue::String(text) => found.extend(placeholders(text)),
        DeValue::Array(items) => items.iter().for_each(|item| gather_inputs(item.get_ref(), found)),
        DeValue::Table(table) => table.iter().for_each(|(key, value)| match &**key.get_ref() {
            "when" => gather(value.get_ref(), false, found),
            _ => gather_inputs(value.get_ref(), found),
        }),
        _ => {}
    }
}

/// `is_written` if the keys of `value` are options to write, and not facts to test.
fn gather(value: &DeValue<'_>, is_written: bool, found: &mut BTreeSet<Fact>) {
    match value {
        DeValue::String(text) => found.extend(placeholders(text)),
        DeValue::Array(items) => items.iter().for_each(|item| gather(item.get_ref(), false, found)),
        DeValue::Table(table) => {
            for (key, value) in table.iter().map(|(key, value)| (key.get_ref(), value.get_ref())) {
                let fact = fact(key, is_written || value.is_bool());
                found.extend(fact.or((!SHAPES.contains(&&**key)).then_some(Fact::Anything)));
                match value {
                    DeValue::Table(variables) if fact == Some(Fact::Variable) => {
                        variables.iter().for_each(|(_, text)| gather(text.get_ref(), false, found))
                    }
                    _ => gather(value, false, found),
                }
                if Amount::from_key(key).is_some() && has_share(value) {
                    found.insert(Fact::Hardware);
                }
            }
        }
        _ => {}
    }
}

/// `as_given` if the option itself is meant, and not what the job's amount comes to.
fn fact(key: &str, as_given: bool) -> Option<Fact> {
    let amount = |a: Amount| if as_given { Fact::Given(a.subject()) } else { Fact::Amount(a) };
    (Name::from_key(key).map(Fact::Name))
        .or_else(|| Flag::from_key(key).map(Fact::Flag))
        .or_else(|| Amount::from_key(key).map(amount))
        .or_else(|| Field::from_key(key).map(|field| Fact::Given(Subject::Field(field))))
        .or_else(|| (key == "env").then_some(Fact::Variable))
}

/// `{qos}` is the QoS, `{share.mem}` a figure of the cluster, and `{qos.max-time}` both.
fn placeholders(text: &str) -> impl Iterator<Item = Fact> {
    let inside = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    inside.flat_map(|words| {
        let first = words.split(['.', '|']).next().and_then(|word| fact(word.trim(), false));
        first.into_iter().chain(words.contains('.').then_some(Fact::Hardware))
    })
}

fn has_share(value: &DeValue<'_>) -> bool {
    match value {
        DeValue::String(text) => text.to_ascii_lowercase().contains("share"),
        DeValue::Array(items) => items.iter().any(|item| has_share(item.get_ref())),
        DeValue::Table(table) => table.values().any(|item| has_share(item.get_ref())),
        _ => false,
    }
}
