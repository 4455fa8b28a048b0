//! Conditions on a job.

use std::sync::Arc;

use super::{Figure, NameList, Quantity};
use crate::base::glob::Glob;
use crate::policy::Template;
pub use crate::vocabulary::Comparison;
use crate::vocabulary::{Amount, Fact, Flag, Name, Stance, Word};

/// The value of `when`, `unless`, `require` or `exempt`: tables, of which one must hold.
#[derive(Debug, Clone, PartialEq)]
pub struct Selector {
    /// Each table's tests, which must all hold.
    pub tables: Vec<Vec<Test>>,
}

/// One key of a selector.
#[derive(Debug, Clone, PartialEq)]
pub struct Test {
    /// What it asks.
    pub condition: Condition,
    /// Set under `may` or `must`; otherwise the selector's place in the rule decides.
    pub stance: Option<Stance>,
}

/// A question about one fact.
#[derive(Debug, Clone, PartialEq)]
pub enum Condition {
    /// Whether a name was given.
    NameGiven(Name, bool),
    /// Whether a name matches.
    Matches(Name, Patterns),
    /// Whether an amount was given, in any spelling.
    AmountGiven(Amount, bool),
    /// How an amount compares.
    Compare(Amount, Comparison, Quantity),
    /// How an amount compares with one that is worked out from the job.
    Computed(Amount, Comparison, Figure),
    /// How the number of a name's values compares.
    Count(Name, Comparison, u64),
    /// Whether a flag has this value.
    Flag(Flag, bool),
}

/// A list of globs.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Patterns {
    /// One of these must match; if there is none, any name does.
    pub include: Vec<Pattern>,
    /// Those written with `!`, of which none may match.
    pub except: Vec<Pattern>,
}

/// What a name may match.
#[derive(Debug, Clone, PartialEq)]
pub enum Pattern {
    /// The same for every job.
    Fixed(Glob),
    /// Holds placeholders, whose values match literally.
    Template(Template),
    /// Matches anywhere in the name.
    Regex(Regex),
    /// The lines of a file.
    List(Arc<NameList>),
}

/// A regular expression, which runs in time linear in the text.
#[derive(Debug, Clone)]
pub struct Regex(pub(crate) regex_lite::Regex);

impl Regex {
    /// What each named group captures, if `text` matches.
    pub(crate) fn groups(&self, text: &str) -> Option<Vec<(String, String)>> {
        let captures = self.0.captures(text)?;
        let captured =
            |group: &str| Some((group.to_owned(), captures.name(group)?.as_str().to_owned()));
        Some(self.0.capture_names().flatten().filter_map(captured).collect())
    }
}

impl PartialEq for Regex {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

impl Selector {
    /// The facts that a selector can test.
    pub fn keys() -> impl Iterator<Item = &'static str> {
        let names = Name::all().filter(|name| name.is_fact()).map(|name| name.key());
        let flags = Flag::all().filter(|flag| flag.is_fact()).map(|flag| flag.key());
        names.chain(Amount::all().map(|amount| amount.key())).chain(flags)
    }

    /// The conditions of all its tables.
    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.tables.iter().flatten().map(|test| &test.condition)
    }

    /// The named groups of its regular expressions.
    pub(super) fn groups(&self) -> impl Iterator<Item = &str> {
        let regexes = self.conditions().flat_map(Condition::patterns).filter_map(|pattern| {
            if let Pattern::Regex(regex) = pattern { Some(&regex.0) } else { None }
        });
        regexes.flat_map(|regex| regex.capture_names().flatten())
    }

    pub(super) fn placeholders(&self) -> impl Iterator<Item = &super::Placeholder> {
        let mut parts = super::Parts::default();
        parts.selector(self);
        parts.placeholders()
    }
}

impl Condition {
    /// `runnable = true`
    pub const RUNNABLE: Self = Self::Flag(Flag::Runnable, true);

    pub(crate) fn fact(&self) -> Fact {
        match self {
            Self::NameGiven(name, _) | Self::Matches(name, _) | Self::Count(name, ..) => {
                Fact::Name(*name)
            }
            Self::AmountGiven(amount, _) => Fact::Given(amount.subject()),
            Self::Compare(amount, ..) | Self::Computed(amount, ..) => Fact::Amount(*amount),
            Self::Flag(flag, _) => Fact::Flag(*flag),
        }
    }

    /// The name that it tests, if it tests one.
    pub fn name(&self) -> Option<Name> {
        match self {
            Self::NameGiven(name, _) | Self::Matches(name, _) | Self::Count(name, ..) => {
                Some(*name)
            }
            _ => None,
        }
    }

    pub(crate) fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        let patterns = if let Self::Matches(_, patterns) = self { Some(patterns) } else { None };
        patterns.into_iter().flat_map(|p| p.include.iter().chain(&p.except))
    }
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Fixed(glob) => glob.fmt(f),
            Self::Template(template) => template.fmt(f),
            Self::Regex(regex) => regex.0.fmt(f),
            Self::List(list) => list.file.fmt(f),
        }
    }
}
