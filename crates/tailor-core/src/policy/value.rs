//! Values that depend on the job.

use super::{Placeholder, Selector};
use crate::base::units::Ratio;
use crate::vocabulary::{Name, Quantity};

/// One line of a table of cases.
#[derive(Debug, Clone, PartialEq)]
pub struct Case<T> {
    /// The jobs that it is for; all, if absent.
    pub when: Option<Selector>,
    /// What they get.
    pub value: T,
}

/// A quantity as a policy writes it.
#[derive(Debug, Clone, PartialEq)]
pub enum Figure {
    /// The same for every job, or a part of its share.
    Fixed(Quantity),
    /// A placeholder's value, times a factor.
    Scaled(Ratio, Placeholder),
    /// That of the first case that holds.
    First(Vec<Case<Figure>>),
}

/// What `choose` picks one option from.
#[derive(Debug, Clone, PartialEq)]
pub struct Choice {
    /// The option.
    pub name: Name,
    /// Whether the job gets every value that suits it, and not only the first.
    pub takes_all: bool,
    /// The values, each of which may be a glob over the cluster's names.
    pub entries: Vec<Case<super::Template>>,
}

impl Figure {
    /// Its quantity, if it is the same for every job.
    pub fn fixed(&self) -> Option<Quantity> {
        if let Self::Fixed(quantity) = self { Some(*quantity) } else { None }
    }
}
