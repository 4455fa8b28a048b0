//! The policy as a Markdown page for the site's users.

mod hardware;
mod markdown;
mod phrases;
mod rules;
mod selectors;

use super::topics::page::Page;
use crate::base::language::Language;
use crate::policy::{Condition, Policy, Rule, Verb};
use crate::vocabulary::{Field, Mode, Name, Stance};
use selectors::{Clause, Place};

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
    blocks.push(language.say(Page::Rules));
    blocks.push(language.say(if shown.is_empty() {
        Page::NoRule
    } else {
        Page::RulesApplyInOrder
    }));
    blocks.extend(key(&clauses(policy, &shown), &rules.concat(), language));
    blocks.extend(rules);
    (blocks.join("\n\n"), hidden.iter().map(|rule| rule.id.as_str()).collect())
}

fn clauses<'p>(policy: &'p Policy, shown: &[&'p Rule]) -> Vec<Clause<'p>> {
    let mut selectors = vec![(policy.exempt.as_ref(), Place::Unless)];
    for rule in shown {
        selectors
            .extend([(rule.when.as_ref(), Place::When), (rule.unless.as_ref(), Place::Unless)]);
        if let Verb::Require(needs) = &rule.verb {
            selectors.push((Some(needs), Place::Require));
        }
    }
    let all = selectors.into_iter().filter_map(|(one, place)| Some(Clause::tables(one?, place)));
    all.flatten().flatten().collect()
}

/// A list that explains those of the page's conventions that `rules` use.
fn key(clauses: &[Clause<'_>], rules: &str, language: Language) -> Option<String> {
    let about = |name| {
        clauses.iter().filter(move |clause| {
            matches!(clause.test.condition, Condition::Matches(tested, _) if tested == name)
        })
    };
    let partitions = about(Name::Field(Field::Partition)).filter(|c| !c.is_without_partition());
    let mut codes = rules.split('`').skip(1).step_by(2);
    let notes = [
        (
            Page::KeyToPlaces,
            partitions.chain(about(Name::Pool)).any(|c| c.stance() == Stance::Must),
        ),
        (Page::KeyToFeatures, about(Name::Constraint).next().is_some()),
        (Page::KeyToWildcards, codes.any(|code| code.contains(['*', '?']))),
        (Page::KeyToPlaceholders, rules.contains('‹')),
    ];
    let used = notes.into_iter().filter(|(_, is_used)| *is_used);
    used.map(|(note, _)| format!("- {}", language.say(note))).reduce(|all, next| all + "\n" + &next)
}
