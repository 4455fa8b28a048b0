//! Numbers with what they count.

pub use crate::vocabulary::{Amount, Amount::*, Field as Plain, Quantity, Resource};

#[derive(Clone, Copy)]
pub enum Measure<'a> {
    Of(Amount, u64),
    /// In percent.
    Share(Resource, u64),
    Days(u64),
    Hours(u64),
    Minutes(u64),
    RunTime {
        span: &'a str,
    },
    UnlimitedRunTime,
    /// One that is already in words.
    Worded(&'a str),
    /// A measure as it follows "more" or "less".
    Than(&'a Self),
}

impl Measure<'_> {
    pub fn new(amount: Amount, quantity: Quantity) -> Self {
        match quantity {
            Quantity::Absolute(value) => Self::Of(amount, value),
            Quantity::Share { percent } => {
                Self::Share(amount.resource().unwrap_or(Resource::Cpus), percent)
            }
        }
    }
}
