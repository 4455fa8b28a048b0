//! Conditions on a job.

use super::Quantity;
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

/// One glob.
#[derive(Debug, Clone, PartialEq)]
pub enum Pattern {
    /// The same for every job.
    Fixed(Glob),
    /// Holds placeholders, whose values match literally.
    Template(Template),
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

    pub(crate) fn templates(&self) -> impl Iterator<Item = &Template> {
        self.conditions().flat_map(Condition::templates)
    }
}

impl Condition {
    pub(crate) fn fact(&self) -> Fact {
        match self {
            Self::NameGiven(name, _) | Self::Matches(name, _) => Fact::Name(*name),
            Self::AmountGiven(amount, _) => Fact::Given(amount.subject()),
            Self::Compare(amount, ..) => Fact::Amount(*amount),
            Self::Flag(flag, _) => Fact::Flag(*flag),
        }
    }

    /// The name that it tests, if it tests one.
    pub fn name(&self) -> Option<Name> {
        match self {
            Self::NameGiven(name, _) | Self::Matches(name, _) => Some(*name),
            _ => None,
        }
    }

    pub(crate) fn templates(&self) -> impl Iterator<Item = &Template> {
        let patterns = if let Self::Matches(_, patterns) = self { Some(patterns) } else { None };
        let all = patterns.into_iter().flat_map(|p| p.include.iter().chain(&p.except));
        all.filter_map(|pattern| match pattern {
            Pattern::Template(template) => Some(template),
            Pattern::Fixed(_) => None,
        })
    }
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Fixed(glob) => glob.fmt(f),
            Self::Template(template) => template.fmt(f),
        }
    }
}
