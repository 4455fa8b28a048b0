//! What a rule can ask of a job, and which parts of a request bear on the answer.

use super::{Amount, Field, Flag, Kind, Name, Subject};

/// One question about a job.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fact {
    Name(Name),
    Flag(Flag),
    /// What an amount comes to, whichever options spell it.
    Amount(Amount),
    /// What the options for one subject say themselves.
    Given(Subject),
    /// A figure of the job's nodes, such as its share.
    Hardware,
    /// The job's environment.
    Variable,
    /// Something that may depend on all of the request.
    Anything,
}

impl Fact {
    /// The part of the request that states it.
    pub fn subject(self) -> Option<Subject> {
        use {Flag as F, Name as N};
        Some(match self {
            Self::Name(N::Field(field)) | Self::Flag(F::Field(field)) => Subject::Field(field),
            Self::Name(N::Constraint) => Subject::Constraint,
            Self::Name(N::GpuType | N::Gres) | Self::Flag(F::Mig) => Subject::Gres,
            Self::Flag(F::Exclusive) => Subject::Exclusive,
            Self::Flag(F::Multithread) => Subject::Multithread,
            Self::Amount(amount) => amount.subject(),
            Self::Given(subject) => subject,
            Self::Name(
                N::Pool | N::User | N::Group | N::Runs | N::Loads | N::Changes | N::Given,
            )
            | Self::Flag(F::Interactive | F::Hetjob | F::ArchModule | F::Runnable | F::MpsDaemon)
            | Self::Hardware
            | Self::Variable
            | Self::Anything => return None,
        })
    }

    /// Whether it is found from the kinds of node where the job may land.
    fn is_of_nodes(self) -> bool {
        matches!(self, Self::Hardware | Self::Name(Name::Pool) | Self::Flag(Flag::ArchModule))
    }

    /// Whether the options for `subject` could bear on it in any way. It errs towards yes: all
    /// that sizes or places a job is taken to bear on all that is worked out from size or place.
    pub fn may_depend_on(self, subject: Subject) -> bool {
        let is_label = matches!(subject, Subject::Field(field)
            if matches!(field.about().kind, Kind::Text | Kind::Label | Kind::Switch | Kind::Events));
        let is_terms = [Field::Partition, Field::Qos, Field::Account].map(Subject::Field);
        self.is_spelled_by(subject)
            || match self {
                Self::Flag(Flag::Runnable) => !is_label || is_terms.contains(&subject),
                Self::Amount(Amount::Time) => is_terms.contains(&subject),
                Self::Amount(_) | Self::Flag(Flag::Mig) => !is_label && subject != Subject::Time,
                _ => self.is_of_nodes() && !is_label && subject != Subject::Time,
            }
    }

    /// Whether it is worked out from the options for `subject`, whatever the cluster is like.
    pub fn is_spelled_by(self, subject: Subject) -> bool {
        use Subject::{Constraint, Cpus, Exclusive, Gres, Multithread, Nodes, Tasks};
        let is_count = matches!(subject, Gres | Nodes | Tasks);
        let is_place = matches!(subject, Subject::Field(Field::Partition) | Constraint | Gres);
        self.subject() == Some(subject)
            || match self {
                Self::Name(Name::Given) => true,
                Self::Name(Name::Field(Field::Output | Field::Error)) => {
                    matches!(subject, Subject::Field(Field::Chdir | Field::Output))
                }
                Self::Amount(Amount::Time | Amount::CpusPerTask) => false,
                Self::Amount(amount)
                    if matches!(
                        amount.subject(),
                        Subject::Field(_) | Subject::Array | Multithread
                    ) =>
                {
                    false
                }
                Self::Amount(amount) if matches!(amount.subject(), Gres | Tasks) => is_count,
                Self::Amount(_) => is_count || subject == Cpus,
                Self::Hardware => {
                    is_count || is_place || matches!(subject, Exclusive | Multithread)
                }
                Self::Anything => true,
                _ => self.is_of_nodes() && is_place,
            }
    }
}
