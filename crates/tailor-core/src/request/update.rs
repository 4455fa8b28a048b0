//! An update, as the jobs that it may leave.

use super::{Gres, Per, Request, Submitter};
use crate::vocabulary::{Amount, Fact, Name, Subject};

/// Which version of a job a [`Request`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    Submitted,
    /// As Slurm holds it, before an update or after the whole of one.
    Stored,
    /// As an update leaves it if Slurm fails on one of the later fields.
    Halfway,
    /// Nothing is known of it but what an update says of this subject, if of any.
    Unseen(Option<Subject>),
}

/// The versions of a job on which an update is judged.
pub(crate) struct Update<'a> {
    /// The stored job, if it is known.
    pub before: Option<Request<'a>>,
    /// What the update may leave of the stored job: first the whole of it, then each remainder.
    pub after: Vec<Request<'a>>,
    /// The change of each subject, laid over a job of which nothing is known.
    pub unseen: Vec<Request<'a>>,
    /// Whether a cap on the node count would take effect before all of the update.
    pub can_cap: bool,
    /// A most nodes that Slurm would drop from this update.
    pub ignored_cap: Option<u64>,
    pub sender: Option<&'a dyn Submitter>,
}

impl<'a> Request<'a> {
    /// The same update, from a sender who may not be the job's owner.
    pub fn with_sender(mut self, sender: &'a dyn Submitter) -> Self {
        self.update.iter_mut().for_each(|update| update.sender = Some(sender));
        self
    }

    /// Whether the request holds enough to answer `fact`.
    #[inline]
    pub(crate) fn tells(&self, fact: Fact) -> bool {
        let Stage::Unseen(subject) = self.stage else { return true };
        matches!(fact, Fact::Name(Name::User | Name::Group | Name::Changes))
            || subject.is_some_and(|subject| self.tells_alone(subject, fact))
    }

    fn tells_alone(&self, subject: Subject, fact: Fact) -> bool {
        let (fields, options) = (&self.fields, &self.options);
        let says_something = match subject {
            Subject::Constraint => fields.features.is_some() || options.prefer.is_some(),
            Subject::Gres => fields.tres().any(|(_, text)| text.is_some()),
            _ => true,
        };
        says_something
            && match fact {
                // The job's true candidates are among those that one subject allows.
                Fact::Name(Name::Pool) => fact.is_spelled_by(subject),
                Fact::Amount(amount) => amount.subject() == subject && self.states(amount),
                _ => fact.subject() == Some(subject),
            }
    }

    /// Whether the options give `amount` itself, and no option left unseen could override it.
    fn states(&self, amount: Amount) -> bool {
        let options = &self.options;
        // Slurm adds up GPUs of different types across fields, but never mixes typed and untyped.
        let counts_gpus =
            |per| options.gpus().all(|gpu: &Gres| gpu.per == per && gpu.kind.is_none());
        let given = self.spell(options, amount.subject());
        match amount {
            Amount::Gpus => counts_gpus(Per::Job),
            Amount::GpusPerNode => counts_gpus(Per::Node),
            Amount::CpusPerGpu | Amount::MemPerGpu => false,
            _ => given.iter().any(|spelled| spelled.option.amount() == Some(amount)),
        }
    }
}
