//! Where a job may land, and what its options come to there.

mod access;
mod allocation;
mod candidates;
mod claim;
mod fit;
mod job;
mod limits;
mod measure;
mod memo;
mod novelty;
mod prospect;
mod terms;
mod whole_nodes;

pub(crate) use candidates::census;
pub(crate) use claim::Counted;
pub(crate) use fit::{Lack, Misfit};
pub(crate) use job::{Hindsight, Job};
pub(crate) use limits::{Limit, Scope, Setter};
pub(crate) use measure::Need;
pub(crate) use prospect::{Barred, Choice, Hindrance, Named, Prospect};
pub(crate) use terms::{Terms, owner};

use crate::vocabulary::{Field, Subject};

/// What decides a job's candidate pools.
pub(crate) const PLACE: [Subject; 3] =
    [Subject::Field(Field::Partition), Subject::Constraint, Subject::Gres];

/// Which of several alternatives to go by.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extreme {
    Smallest,
    Largest,
}

impl Extreme {
    /// The extreme of `values`, unless there is none or one is unknown.
    pub fn of(self, values: impl IntoIterator<Item = Option<u64>>) -> Option<u64> {
        let pick = if self == Self::Smallest { u64::min } else { u64::max };
        values.into_iter().reduce(|a, b| Some(pick(a?, b?)))?
    }
}
