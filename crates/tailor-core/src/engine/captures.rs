//! The named groups of the regular expressions in a rule's `when`.

use std::cell::RefCell;
use std::rc::Rc;

use super::matching::{finds, is_matched, passes};
use crate::base::truth::Truth;
use crate::placement::Job;
use crate::policy::{Condition, Pattern, Rule, Test};
use crate::vocabulary::Stance;

/// The job with what the first alternative of the rule's `when` that holds has captured.
pub(super) fn bind<'a>(job: &Rc<Job<'a>>, rule: &Rule) -> Rc<Job<'a>> {
    let tables = rule.when.iter().filter(|_| rule.has_captures).flat_map(|when| &when.tables);
    let holds =
        |table: &&Vec<Test>| table.iter().all(|test| passes(job, test, Stance::May) == Truth::Yes);
    let Some(table) = tables.into_iter().find(holds) else { return Rc::clone(job) };

    let captures = RefCell::new(Vec::new());
    for test in table {
        let Condition::Matches(name, patterns) = &test.condition else { continue };
        let capture = |text: &str| {
            let is_it = is_matched(job, *name, patterns, text);
            let groups = |pattern: &Pattern| {
                if let Pattern::Regex(regex) = pattern { regex.groups(text) } else { None }
            };
            captures.borrow_mut().extend(
                patterns.include.iter().filter(|_| is_it).find_map(groups).unwrap_or_default(),
            );
            is_it
        };
        finds(job, *name, &capture, Stance::May);
    }
    Rc::new(job.with_captures(captures.into_inner()))
}
