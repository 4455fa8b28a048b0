//! A rule: when it applies, and the one thing that it does.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Case, Choice, Condition, Figure, Parts, Placeholder, Selector};
use crate::checks::Check;
use crate::policy::{Template, Text};
use crate::vocabulary::{
    Amount, Fact, Field, Flag, Key, Mode, Name, OnUnknown, Quantity, Subject, Word,
};

/// One `[[rule]]`.
#[derive(Debug, Clone)]
pub struct Rule {
    /// What ends each of its messages.
    pub id: String,
    /// The jobs that it is for; all, if absent.
    pub when: Option<Selector>,
    /// The jobs that it spares.
    pub unless: Option<Selector>,
    /// What it does.
    pub verb: Verb,
    /// How far it acts, after the policy's `default-mode`.
    pub mode: Mode,
    /// What it does when something that it needs cannot be known.
    pub on_unknown: OnUnknown,
    /// Whether it corrects without a notice.
    pub quiet: bool,
    /// Whether it also holds against `scontrol update`, after the policy's `guard-updates`.
    pub guard_updates: bool,
    /// Whether the regular expressions of `when` have named groups.
    pub has_captures: bool,
    /// Its reason, in place of the verb's own.
    pub message: Option<Text>,
    /// Where to read more.
    pub url: Option<String>,
    /// Where the rule's id stands in the file.
    pub span: Range<usize>,
    /// The facts that decide whether it applies, and with which values.
    pub(crate) scope: BTreeSet<Fact>,
    /// The facts that the verb mentions.
    pub(crate) operands: BTreeSet<Fact>,
}

/// What a rule does.
#[derive(Debug, Clone, PartialEq)]
pub enum Verb {
    /// Fills in what the user gave in no spelling.
    Default(Vec<Assignment>),
    /// Forces values.
    Set(Vec<Assignment>),
    /// Extends lists.
    Add(Vec<(Name, Vec<Case<Template>>)>),
    /// Picks the values that suit the job.
    Choose(Vec<Choice>),
    /// Bounds amounts.
    Limit {
        /// The bounds, one amount each.
        bounds: Vec<Limit>,
        /// Whether to move a value to its bound instead of rejecting.
        clamp: bool,
    },
    /// Rejects unless the selector holds.
    Require(Selector),
    /// Rejects.
    Reject(Text),
    /// Says something.
    Hint(Text),
    /// Gives the hint of each of these checks that finds something.
    Advise(Vec<&'static Check>),
}

/// An option and the value to give it. `None` removes the option.
#[derive(Debug, Clone, PartialEq)]
pub enum Assignment {
    /// An option whose value is text.
    Name(Name, Option<Template>),
    /// An option whose value is a quantity.
    Amount(Amount, Option<Quantity>),
    /// An option that is on or off.
    Flag(Flag, bool),
    /// `env.NAME`
    Env(String, Option<Template>),
    /// An amount that is worked out from the job.
    Computed(Amount, Figure),
    /// The assignment of the first case that holds. All are to the same option.
    First(Key, Vec<Case<Assignment>>),
}

/// What `limit` says of one amount.
#[derive(Debug, Clone, PartialEq)]
#[expect(missing_docs, reason = "each is the key of the same name")]
pub struct Limit {
    pub amount: Amount,
    pub min: Option<Figure>,
    pub max: Option<Figure>,
    pub multiple_of: Option<Figure>,
}

impl Limit {
    /// Those of its ends that are the same for every job.
    pub fn fixed(&self) -> Bounds {
        let end = |figure: &Option<Figure>| figure.as_ref()?.fixed();
        Bounds { amount: self.amount, min: end(&self.min), max: end(&self.max) }
    }
}

/// The range in which an amount has to stay, ends included.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Bounds {
    /// What is bounded.
    pub amount: Amount,
    /// The least allowed.
    pub min: Option<Quantity>,
    /// The most allowed.
    pub max: Option<Quantity>,
}

impl Rule {
    /// Marks the rewriting of a GPU type's alias.
    pub const ALIAS_ID: &str = "gpu-alias";
    /// Marks the refusal of a field that cannot be parsed.
    pub const UNREADABLE_ID: &str = "invalid-request";
    /// Marks a refusal under `on-error = "reject"`.
    pub const INTERNAL_ERROR_ID: &str = "internal-error";
    /// The ids that the plugin keeps for itself.
    pub const RESERVED_IDS: [&str; 3] =
        [Self::ALIAS_ID, Self::UNREADABLE_ID, Self::INTERNAL_ERROR_ID];

    /// Its `when`, `unless` and `require`, and the `when` of each of its cases.
    pub fn selectors(&self) -> impl Iterator<Item = &Selector> {
        self.parts().selectors()
    }

    pub(crate) fn required(&self) -> Option<&Selector> {
        if let Verb::Require(selector) = &self.verb { Some(selector) } else { None }
    }

    /// Every fact that decides what it does.
    pub(crate) fn facts(&self) -> impl Iterator<Item = &Fact> + Clone {
        self.scope.iter().chain(&self.operands)
    }

    /// The licences whose count it reads or writes.
    pub fn counted_licenses(&self) -> impl Iterator<Item = &str> {
        self.facts().filter_map(|fact| {
            let Fact::Amount(Amount::LicenseCount(license)) = fact else { return None };
            Some(license.name())
        })
    }

    /// Whether it has a say in updates. What a `default` gave, the user may change.
    pub(crate) fn sees_updates(&self) -> bool {
        self.guard_updates && self.can_act() && !matches!(self.verb, Verb::Default(_))
    }

    /// Whether it is meant for a job that is not known. `chdir = false` holds for no other, which
    /// is how a policy of version 1 may freeze a field.
    pub(crate) fn freezes_by_doubt(&self) -> bool {
        let absent =
            [Field::Chdir, Field::JobName].map(|f| Condition::NameGiven(Name::Field(f), false));
        self.when.iter().flat_map(Selector::conditions).any(|condition| absent.contains(condition))
    }

    /// Whether it requires `runnable`, and so judges a job as all the other rules leave it.
    pub fn comes_last(&self) -> bool {
        self.required().is_some_and(|it| it.conditions().any(|it| *it == Condition::RUNNABLE))
    }

    /// Whether it does change or refuse jobs.
    pub fn is_enforcing(&self) -> bool {
        self.mode == Mode::Enforce && self.can_act()
    }

    /// Whether its verb does more than speak.
    pub(crate) fn can_act(&self) -> bool {
        !matches!(self.verb, Verb::Hint(_) | Verb::Advise(_))
    }

    /// Every value that it may give the option `name`.
    pub fn values(&self, name: Name) -> impl Iterator<Item = &Template> {
        self.parts().values(name)
    }

    pub(crate) fn placeholders(&self) -> impl Iterator<Item = &Placeholder> {
        self.parts().placeholders()
    }

    fn parts(&self) -> Parts<'_> {
        let mut parts = Parts::default();
        parts.rule(self);
        parts
    }
}

impl Verb {
    /// Whether it demands something of a job, and refuses one that cannot be made to comply.
    pub(crate) fn can_refuse(&self) -> bool {
        match self {
            Self::Set(_) | Self::Add(_) | Self::Limit { .. } | Self::Require(_) => true,
            Self::Reject(_) | Self::Choose(_) => true,
            Self::Default(_) | Self::Hint(_) | Self::Advise(_) => false,
        }
    }
}

impl Assignment {
    /// The keys of a `default` or a `set`.
    pub fn keys() -> impl Iterator<Item = &'static str> {
        let names = Name::all().filter(|name| name.is_option()).map(|name| name.key());
        let amounts = Amount::all().filter(|amount| amount.is_option()).map(|a| a.key());
        let flags = Flag::all().filter(|flag| flag.is_option()).map(|flag| flag.key());
        names.chain(amounts).chain(flags).chain(["env"])
    }

    /// The option.
    pub fn key(&self) -> Key {
        match self {
            Self::Name(name, _) => Key::Name(*name),
            Self::First(key, _) => key.clone(),
            Self::Amount(amount, _) | Self::Computed(amount, _) => Key::Amount(*amount),
            Self::Flag(flag, _) => Key::Flag(*flag),
            Self::Env(name, _) => Key::Variable(name.clone()),
        }
    }

    /// The part of the request that it writes, if it writes one.
    pub(crate) fn subject(&self) -> Option<Subject> {
        self.key().fact().subject()
    }

    pub(crate) fn template(&self) -> Option<&Template> {
        match self {
            Self::Name(_, value) | Self::Env(_, value) => value.as_ref(),
            _ => None,
        }
    }
}
