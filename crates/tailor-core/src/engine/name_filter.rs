//! A selector's patterns, ready for one job.

use std::borrow::Cow;

use super::placeholders::placeholder;
use crate::base::glob::Glob;
use crate::placement::Job;
use crate::policy::{Pattern, Patterns};
use crate::vocabulary::Name;

pub(super) struct NameFilter<'p> {
    name: Name,
    include: Filled<'p>,
    pub except: Filled<'p>,
}

pub(super) struct Filled<'p> {
    patterns: &'p [Pattern],
    /// Those of `patterns` that held placeholders.
    globs: Vec<Glob>,
}

impl<'p> NameFilter<'p> {
    /// `None` if a placeholder has no value.
    pub fn new(job: &Job<'_>, name: Name, patterns: &'p Patterns) -> Option<Self> {
        let fill = |patterns: &'p [Pattern]| {
            let mut globs = Vec::new();
            for pattern in patterns {
                if let Pattern::Template(template) = pattern {
                    let literally = |text: &str| Glob::escape(&folded(name, text));
                    globs.push(Glob::new(
                        &template.fill_escaped(|p| placeholder(job, p), literally)?,
                    ));
                }
            }
            Some(Filled { patterns, globs })
        };
        Some(Self { name, include: fill(&patterns.include)?, except: fill(&patterns.except)? })
    }

    pub fn includes(&self, text: &str) -> bool {
        self.include.patterns.is_empty() || self.include.match_any(text)
    }

    pub fn accepts(&self, text: &str) -> bool {
        let text = folded(self.name, text);
        self.includes(&text) && !self.except.match_any(&text)
    }
}

impl Filled<'_> {
    pub fn match_any(&self, text: &str) -> bool {
        let matches = |pattern: &Pattern| match pattern {
            Pattern::Fixed(glob) => glob.matches(text),
            Pattern::Regex(regex) => regex.0.is_match(text),
            Pattern::List(list) => list.matches(text),
            Pattern::Template(_) => false,
        };
        self.patterns.iter().any(matches) || self.globs.iter().any(|glob| glob.matches(text))
    }
}

/// `text` as it is compared with the values of `name`.
pub(super) fn folded(name: Name, text: &str) -> Cow<'_, str> {
    let may_change = || text.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii());
    if name.ignores_case() && may_change() { text.to_lowercase().into() } else { text.into() }
}
