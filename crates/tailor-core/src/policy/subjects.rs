//! Which parts of a request each piece of a policy depends on.

use std::collections::BTreeSet;

use super::{Assignment, Bounds, Condition, Quantity, Rule, Selector, Verb};
use crate::placement::PLACE;
use crate::policy::{Placeholder, Template};
use crate::vocabulary::{Amount, Flag, Name, Subject};

/// A piece of a policy that reads or writes parts of a request.
pub(crate) trait Subjects {
    fn subjects(&self) -> BTreeSet<Subject>;
}

impl<T: Subjects> Subjects for Option<T> {
    fn subjects(&self) -> BTreeSet<Subject> {
        self.iter().flat_map(T::subjects).collect()
    }
}

impl Subjects for Name {
    fn subjects(&self) -> BTreeSet<Subject> {
        match self {
            Self::Pool => PLACE.into(),
            Self::Constraint => [Subject::Constraint].into(),
            Self::GpuType | Self::Gres => [Subject::Gres].into(),
            Self::User | Self::Group | Self::Runs | Self::Loads => [].into(),
            Self::Field(field) => [Subject::Field(*field)].into(),
        }
    }
}

/// An amount depends on every option from which it can be worked out.
impl Subjects for Amount {
    fn subjects(&self) -> BTreeSet<Subject> {
        use Subject::{Cpus, Gres, Nodes, Tasks};
        let factors: &[Subject] = match self {
            Self::Time | Self::ArraySize | Self::CpusPerTask => &[],
            Self::Gpus | Self::GpusPerNode | Self::Ntasks | Self::NtasksPerNode => {
                &[Gres, Nodes, Tasks]
            }
            Self::Cpus
            | Self::CpusPerGpu
            | Self::Nodes
            | Self::Mem
            | Self::MemPerCpu
            | Self::MemPerGpu => &[Cpus, Gres, Nodes, Tasks],
        };
        factors.iter().copied().chain([self.subject()]).collect()
    }
}

impl Subjects for Quantity {
    fn subjects(&self) -> BTreeSet<Subject> {
        let size = [Subject::Nodes, Subject::Tasks, Subject::Exclusive, Subject::Multithread];
        PLACE.into_iter().chain(size).filter(|_| self.is_share()).collect()
    }
}

impl Subjects for Flag {
    fn subjects(&self) -> BTreeSet<Subject> {
        match self {
            Self::Mig => [Subject::Gres].into(),
            Self::Exclusive => [Subject::Exclusive].into(),
            Self::Multithread => [Subject::Multithread].into(),
            Self::Field(field) => [Subject::Field(*field)].into(),
            Self::ArchModule => PLACE.into(),
            Self::Interactive | Self::Hetjob | Self::MpsDaemon => [].into(),
        }
    }
}

impl Subjects for Template {
    fn subjects(&self) -> BTreeSet<Subject> {
        let subjects = |placeholder| match placeholder {
            Placeholder::Name(name) => name.subjects(),
            Placeholder::Amount(amount) => amount.subjects(),
            Placeholder::Share(_) => Quantity::FULL_SHARE.subjects(),
        };
        self.placeholders().flat_map(subjects).collect()
    }
}

impl Subjects for Condition {
    fn subjects(&self) -> BTreeSet<Subject> {
        let mut subjects = match self {
            Self::NameGiven(name, _) | Self::Matches(name, _) => name.subjects(),
            Self::AmountGiven(amount, _) => [amount.subject()].into(),
            Self::Compare(amount, _, quantity) => &amount.subjects() | &quantity.subjects(),
            Self::Flag(flag, _) => flag.subjects(),
        };
        subjects.extend(self.templates().flat_map(Template::subjects));
        subjects
    }
}

impl Subjects for Selector {
    fn subjects(&self) -> BTreeSet<Subject> {
        self.conditions().flat_map(Condition::subjects).collect()
    }
}

impl Subjects for Assignment {
    fn subjects(&self) -> BTreeSet<Subject> {
        match self {
            Self::Name(name, value) => &name.subjects() | &value.subjects(),
            Self::Amount(amount, value) => &value.subjects() | &[amount.subject()].into(),
            Self::Flag(flag, _) => flag.subjects(),
            Self::Number(field, _) => [Subject::Field(*field)].into(),
            Self::Env(_, value) => value.subjects(),
        }
    }
}

impl Subjects for Bounds {
    fn subjects(&self) -> BTreeSet<Subject> {
        &(&self.amount.subjects() | &self.min.subjects()) | &self.max.subjects()
    }
}

impl Subjects for Verb {
    fn subjects(&self) -> BTreeSet<Subject> {
        match self {
            Self::Default(all) | Self::Set(all) => {
                all.iter().flat_map(Assignment::subjects).collect()
            }
            Self::Add(lists) => {
                lists.iter().flat_map(|(n, value)| &n.subjects() | &value.subjects()).collect()
            }
            Self::Limit { bounds, .. } => bounds.iter().flat_map(Bounds::subjects).collect(),
            Self::Require(selector) => selector.subjects(),
            Self::Reject(_) | Self::Hint(_) => [].into(),
        }
    }
}

impl Subjects for Rule {
    fn subjects(&self) -> BTreeSet<Subject> {
        &(&self.when.subjects() | &self.unless.subjects()) | &self.verb.subjects()
    }
}
