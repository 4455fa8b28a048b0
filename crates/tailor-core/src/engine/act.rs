//! One thing that a rule does, and its cause, before it is worded.

use serde::{Deserialize, Serialize};

use super::ceiling::Ceiling;
use super::doubt::Doubt;
use super::honour::Obstacle;
use super::limit::Breach;
use crate::checks::Found;
use crate::policy::{Assignment, Choice, Selector, Text};
use crate::request::{Edit, Unreadable};
use crate::vocabulary::{Amount, Subject};

/// What kind of thing a rule has to say.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// A correction.
    Change,
    /// Advice.
    Hint,
    /// A refusal.
    Error,
}

impl std::fmt::Display for Level {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// The cause of an [`Act`], from which the reason is worded.
#[derive(Clone, Copy)]
pub(crate) enum Cause<'a> {
    Default(&'a Assignment),
    /// A default, as far as it stays below that limit.
    Lowered(&'a Assignment, Ceiling),
    /// A `set`, with the share that it writes, if any; or an `add`.
    Forced(Option<&'a Assignment>),
    Breach(Breach),
    Clamp(Breach),
    Unmet(&'a Selector),
    /// The job's amount, which is no multiple of the second figure.
    NoMultiple(Amount, u64, u64),
    Chosen,
    /// `choose` found no value for the option, or not the job's own.
    Unsuited(&'a Choice),
    /// Slurm would never start the job.
    Stuck,
    Alias,
    /// srun and salloc have no script in which to look for the module.
    ArchReminder,
    Text(&'a Text),
    Unreadable(&'a Unreadable),
    /// An update of this subject might break the rule, in a job that is not known.
    Unseen(Option<Subject>),
    /// `on-unknown = "reject"`
    Doubt(Doubt),
}

/// One thing that a rule does, which makes one line or a few.
pub(crate) enum Act<'a> {
    Correct {
        cause: Cause<'a>,
        edits: Vec<Edit>,
    },
    /// `remedy` is what the user could type instead.
    Refuse {
        cause: Cause<'a>,
        remedy: Vec<Edit>,
        obstacle: Option<Obstacle>,
    },
    Hint(Cause<'a>),
    Advise(Found),
}

impl<'a> Act<'a> {
    pub fn refusal(cause: Cause<'a>, obstacle: Option<Obstacle>) -> Self {
        Self::Refuse { cause, remedy: Vec::new(), obstacle }
    }

    pub fn cause(&self) -> Option<Cause<'a>> {
        match self {
            Self::Correct { cause, .. } | Self::Refuse { cause, .. } | Self::Hint(cause) => {
                Some(*cause)
            }
            Self::Advise(_) => None,
        }
    }

    /// Whether it says that the job cannot run.
    pub fn finds_it_stuck(&self) -> bool {
        matches!(self.cause(), Some(Cause::Stuck))
    }

    /// What it changes, or would have the user change.
    pub fn edits(&self) -> &[Edit] {
        match self {
            Self::Correct { edits, .. } | Self::Refuse { remedy: edits, .. } => edits,
            Self::Hint(_) | Self::Advise(_) => &[],
        }
    }

    /// The part of the request that a refusal is about.
    pub fn subject(&self) -> Option<Subject> {
        match self {
            Self::Refuse { cause: Cause::Breach(breach) | Cause::Clamp(breach), .. } => {
                Some(breach.amount.subject())
            }
            Self::Refuse { cause: Cause::Unmet(selector), .. } => {
                let mut subjects = selector.conditions().map(|it| it.fact().subject());
                subjects.next()?.filter(|&first| subjects.all(|next| next == Some(first)))
            }
            Self::Refuse { cause: Cause::NoMultiple(amount, ..), .. } => Some(amount.subject()),
            Self::Refuse { cause: Cause::Unsuited(choice), .. } => {
                Some(choice.name.field().map_or(Subject::Gres, Subject::Field))
            }
            Self::Refuse { cause: Cause::Unreadable(field), .. } => Some(field.subject),
            Self::Refuse { cause: Cause::Unseen(subject), .. } => *subject,
            _ => None,
        }
    }

    /// Whether it is a correction that no option spells: the cap on a job without a node count.
    pub fn is_silent(&self) -> bool {
        matches!(self, Self::Correct { edits, .. } if edits.is_empty())
    }

    pub fn level(&self) -> Level {
        match self {
            Self::Correct { .. } => Level::Change,
            Self::Refuse { .. } => Level::Error,
            Self::Hint(_) | Self::Advise(_) => Level::Hint,
        }
    }

    /// The name of the built-in check that it comes from.
    pub fn check(&self) -> Option<&'static str> {
        if let Self::Advise(found) = self { Some(found.check().name) } else { None }
    }
}
