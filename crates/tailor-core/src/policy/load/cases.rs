//! Reads tables of cases, and `choose`.

use super::node::Node;
use super::selector::selector;
use crate::base::diagnostic::Problem;
use crate::policy::{Case, Choice};
use crate::vocabulary::{Field, Name, Word};

/// The cases of `{ first = [...] }`, or else the one case that a plain value is.
pub(super) fn cases<T>(
    node: &Node<'_>,
    value: impl Fn(&Node<'_>) -> Option<T>,
) -> Option<Vec<Case<T>>> {
    if !node.value().is_table() {
        return Some(vec![Case { when: None, value: value(node)? }]);
    }
    let mut tables = node.entries(|entry| match entry.key {
        "first" => ordered(&entry.renamed(node.key), &value),
        _ => entry.unknown("key", ["first"]),
    })?;
    tables.pop()
}

fn ordered<T>(list: &Node<'_>, value: impl Fn(&Node<'_>) -> Option<T>) -> Option<Vec<Case<T>>> {
    let cases = entries(list, value)?;
    if cases.iter().rev().skip(1).any(|case| case.when.is_none()) {
        let problem = Problem::new("a case without `when` hides those after it");
        return list.fail(problem.suggest("move it to the end"));
    }
    Some(cases)
}

fn entries<T>(list: &Node<'_>, value: impl Fn(&Node<'_>) -> Option<T>) -> Option<Vec<Case<T>>> {
    list.list(|item| {
        if !item.value().is_table() {
            return Some(Case { when: None, value: value(item)? });
        }
        let table = item.table()?;
        let is_known = table.allow("key", ["when", "value"].into_iter());
        let when = table.get("when").map(selector);
        let stated = is_known.then(|| {
            table.get("value").or_else(|| {
                item.fail(
                    Problem::new("this case has no `value`")
                        .suggest("write `{ when = { … }, value = … }`"),
                )
            })
        })??;
        Some(Case {
            value: value(&stated.renamed(list.key))?,
            when: when.map_or(Some(None), |when| when.map(Some))?,
        })
    })
}

pub(super) fn choice(node: &Node<'_>) -> Option<Choice> {
    let name = Name::CHOSEN.into_iter().find(|name| name.key() == node.key);
    let name = name.or_else(|| node.unknown("option to choose", Name::CHOSEN.map(Name::key)))?;
    if !node.value().is_table() {
        let problem = Problem::new("`choose` takes the `first` value that suits a job, or `all`");
        return node
            .fail(problem.suggest(format!("write `{} = {{ first = [\"a\", \"b\"] }}`", node.key)));
    }
    let value = |item: &Node<'_>| match item.name()? {
        text if text.starts_with('!') => item.fail(
            Problem::new("`choose` lists values, and no exceptions")
                .suggest("give the entry a `when`"),
        ),
        text => item.parse_template(text),
    };
    let mut choices = node.entries(|list| match list.key {
        "all" if name != Name::Field(Field::Partition) => {
            let problem = Problem::new(format!("a job has one `{}`", node.key));
            list.fail_at_key(problem.suggest("use `first`"))
        }
        "first" | "all" => {
            Some(Choice { name, takes_all: list.key == "all", entries: entries(list, value)? })
        }
        _ => list.unknown("key", ["first", "all"]),
    })?;
    match choices.len() {
        1 => choices.pop(),
        _ => node
            .fail_at_key(Problem::new("`first` and `all` exclude each other").suggest("keep one")),
    }
}
