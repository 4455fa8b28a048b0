//! The policy as a Markdown page for the site's users.

mod hardware;
mod markdown;
mod rules;
mod selectors;

use std::collections::BTreeSet;

use super::topics::page::Page;
use crate::base::language::Language;
use crate::policy::{Policy, Rule, Verb};
use crate::vocabulary::Mode;
use selectors::{Place, notes};

/// The page, and the ids of the rules that it leaves out because users never meet them.
pub fn explain(policy: &Policy, language: Language) -> (String, Vec<&str>) {
    let (shown, hidden): (Vec<_>, Vec<_>) =
        policy.rules.iter().partition(|rule| matches!(rule.mode, Mode::Enforce | Mode::Warn));
    let exemption = policy.exempt.iter().map(|exempt| {
        let predicates = selectors::predicates(exempt, Place::Unless, language);
        markdown::unnested(&language.say(Page::Exempt { predicates }))
    });
    let sections = shown.iter().map(|rule| rules::section(rule, language));
    let rules = Vec::from_iter(exemption.chain(sections));

    let mut blocks = vec![language.say(Page::Introduction)];
    blocks.extend(hardware::sections(policy, language));
    let opening = if shown.is_empty() { Page::NoRule } else { Page::RulesApplyInOrder };
    blocks.push(language.say(opening));
    let key = key(policy, &shown, &rules.concat()).into_iter();
    blocks.extend(key.map(|note| format!("- {}", language.say(note))).reduce(|a, b| a + "\n" + &b));
    blocks.extend(rules);
    (blocks.join("\n\n"), hidden.iter().map(|rule| rule.id.as_str()).collect())
}

/// The notes that explain those of the page's conventions that its `text` of the rules uses.
fn key(policy: &Policy, shown: &[&Rule], text: &str) -> BTreeSet<Page> {
    let mut key = BTreeSet::from_iter(policy.exempt.iter().flat_map(|it| notes(it, Place::Unless)));
    for rule in shown {
        key.extend(rule.when.iter().flat_map(|when| notes(when, Place::When)));
        key.extend(rule.unless.iter().flat_map(|unless| notes(unless, Place::Unless)));
        if let Verb::Require(needs) = &rule.verb {
            key.extend(notes(needs, Place::Require));
        }
    }
    let has_wildcard = text.split('`').skip(1).step_by(2).any(|code| code.contains(['*', '?']));
    key.extend(has_wildcard.then_some(Page::KeyToWildcards));
    key.extend(text.contains('‹').then_some(Page::KeyToPlaceholders));
    key
}
