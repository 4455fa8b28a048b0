//! What the values that depend on the job come to for one job.

use super::matching::selects;
use super::placeholders::{number, placeholder};
use crate::base::truth::Truth;
use crate::base::units::BadSpelling;
use crate::placement::{Extreme, Job};
use crate::policy::{Bounds, Case, Figure, Limit, Placeholder, Quantity};
use crate::vocabulary::{Amount, Stance};

/// Whether a case is for this job.
pub(super) fn holds<T>(job: &Job<'_>, case: &Case<T>) -> Truth {
    case.when.as_ref().map_or(Truth::Yes, |when| selects(job, when, Stance::May))
}

/// The value of the first case that holds. As for a rule, a case in doubt does not.
pub(super) fn first<'c, T>(job: &Job<'_>, cases: &'c [Case<T>]) -> Option<&'c T> {
    cases.iter().find(|case| holds(job, case) == Truth::Yes).map(|case| &case.value)
}

/// `figure` in the unit of `amount`, if it is known. A user's text may be no such value.
///
/// Among several figures of the cluster, it goes by `extreme`.
pub(crate) fn quantity(
    job: &Job<'_>,
    amount: Amount,
    figure: &Figure,
    extreme: Extreme,
) -> Result<Option<Quantity>, BadSpelling> {
    let (factor, unit, value) = match figure {
        Figure::Fixed(quantity) => return Ok(Some(*quantity)),
        Figure::First(cases) => {
            return first(job, cases)
                .map_or(Ok(None), |figure| quantity(job, amount, figure, extreme));
        }
        Figure::Scaled(factor, capture @ Placeholder::Capture(_)) => (
            factor,
            amount.unit(),
            placeholder(job, capture).map(|text| amount.read(&text)).transpose()?,
        ),
        Figure::Scaled(factor, fact) => {
            (factor, fact.amount().unwrap_or(amount).unit(), number(job, fact, extreme))
        }
    };
    let scaled = |value: u64| {
        factor.times(value.saturating_sub(unit.zero())).floor().saturating_add(amount.unit().zero())
    };
    Ok(value.map(scaled).map(Quantity::Absolute))
}

/// The ends of `limit` for this job. One that is not known bounds nothing.
pub(crate) fn bounds(job: &Job<'_>, limit: &Limit) -> Bounds {
    let end = |figure: &Option<Figure>, extreme| {
        quantity(job, limit.amount, figure.as_ref()?, extreme).ok()?
    };
    Bounds {
        amount: limit.amount,
        min: end(&limit.min, Extreme::Smallest),
        max: end(&limit.max, Extreme::Largest),
    }
}
