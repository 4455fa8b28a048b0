//! The policy as a Markdown page for the site's users.

mod hardware;
mod hidden;
mod markdown;
mod rules;
mod selectors;

use std::collections::BTreeSet;

use super::topics::page::Page;
use crate::base::language::Language;
use crate::checks::Check;
use crate::cluster::Site;
use crate::policy::{Policy, Rule, Selector, Verb};
use crate::vocabulary::Mode;
use hidden::Hidden;
use selectors::{Place, notes};

/// The page, and the ids of the rules that it leaves out: users never meet them, or may not know
/// of their partition.
pub fn explain<'a>(policy: &'a Policy, site: &Site, language: Language) -> (String, Vec<&'a str>) {
    let hidden = Hidden::of(site);
    let exempt = policy.exempt.as_ref().and_then(|exempt| hidden.selector(exempt));
    let mut rules = Vec::from_iter(exempt.iter().map(|exempt| {
        let predicates = selectors::predicates(exempt, Place::Unless, language);
        markdown::unnested(&language.say(Page::Exempt { predicates }))
    }));
    let (mut shown, mut left_out) = (Vec::new(), Vec::new());
    for rule in &policy.rules {
        let public = hidden.rule(rule).filter(|_| matches!(rule.mode, Mode::Enforce | Mode::Warn));
        match public.map(|rule| (rules::section(&rule, language), rule)) {
            Some((section, rule)) if !hidden.is_named_in(&section) => {
                rules.push(section);
                shown.push(rule);
            }
            _ => left_out.push(rule.id.as_str()),
        }
    }

    let mut blocks = vec![language.say(Page::Introduction)];
    blocks.extend(hardware::sections(site, &hidden, language));
    let opening = if shown.is_empty() { Page::NoRule } else { Page::RulesApplyInOrder };
    blocks.push(language.say(opening));
    let key = key(exempt.as_ref(), &shown, &rules.concat()).into_iter();
    blocks.extend(key.map(|note| format!("- {}", language.say(note))).reduce(|a, b| a + "\n" + &b));
    blocks.extend(rules);
    (blocks.join("\n\n"), left_out)
}

/// One rule's section, unless it is about a hidden partition.
pub fn explain_rule(rule: &Rule, site: &Site, language: Language) -> Option<String> {
    let hidden = Hidden::of(site);
    Some(rules::section(&hidden.rule(rule)?, language)).filter(|text| !hidden.is_named_in(text))
}

/// What a built-in check looks for, with an example.
pub fn explain_check(check: &Check, language: Language) -> String {
    let (name, explanation) = (markdown::code(check.name), (check.explanation)(language));
    let examples = check.mistakes.iter().take(1).map(|script| format!("\n\n```sh\n{script}\n```"));
    format!("### {name}\n\n{explanation}{}", String::from_iter(examples))
}

/// The notes that explain those of the page's conventions that its `text` of the rules uses.
fn key(exempt: Option<&Selector>, shown: &[Rule], text: &str) -> BTreeSet<Page> {
    let mut key = BTreeSet::from_iter(exempt.iter().flat_map(|it| notes(it, Place::Unless)));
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
