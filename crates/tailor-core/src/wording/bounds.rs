//! What a `limit` found out of bounds.

use super::edits::shown_all;
use super::reasons::share;
use super::topics::{memory::Ram, quantities::Measure, reasons::Reason};
use crate::base::language::Language;
use crate::engine::{Breach, Side};
use crate::placement::Job;
use crate::policy::Quantity;
use crate::request::MemoryRequest;
use crate::vocabulary::{Amount, Subject};

/// "--time=8-00:00:00 is more than the maximum of 7-00:00:00"
pub fn breached(job: &Job<'_>, language: Language, breach: &Breach, is_advice: bool) -> String {
    if let Some(nodes) = breach.granted_on {
        let amount = breach.amount;
        let granted = job.largest().allocations(amount).find(|it| it.shape.nodes == nodes);
        let bound = bound(granted.unwrap_or(job), language, breach);
        let total = language.say(Measure::Of(amount, breach.value.ceil()));
        let nodes = Some(nodes).filter(|&nodes| nodes > job.shape.nodes && amount != Amount::Nodes);
        return language.say(Reason::MayGet { total, nodes, bound });
    }
    let breach = &restated(job, breach);
    let (asked, bound) = (asked(job, language, breach), bound(job, language, breach));
    language.say(match (breach.side, breach.bound.is_share()) {
        (side, true) => Reason::BeyondShare { asked, bound, is_minimum: side == Side::Min },
        (Side::Min, false) => Reason::BelowMinimum { asked, bound, is_advice },
        (Side::Max, false) => Reason::AboveMaximum { asked, bound, is_advice },
    })
}

/// "the site's maximum is 04:00:00"
pub(super) fn clamped(job: &Job<'_>, language: Language, breach: &Breach) -> String {
    let bound = bound(job, language, &restated(job, breach));
    language.say(Reason::SiteBound { bound, is_minimum: breach.side == Side::Min })
}

/// A share of memory is best told in the unit of the option that the user chose.
fn restated(job: &Job<'_>, breach: &Breach) -> Breach {
    let is_memory_share = breach.bound.is_share() && breach.amount.subject() == Subject::Memory;
    let spelling = job.options.memory.filter(|_| is_memory_share).map(MemoryRequest::amount);
    let restated = |amount| {
        Some(Breach { amount, value: job.measure(amount, breach.side.lenient())?, ..*breach })
    };
    spelling.and_then(restated).unwrap_or(*breach)
}

fn bound(job: &Job<'_>, language: Language, breach: &Breach) -> String {
    let &Breach { amount, side, bound, .. } = breach;
    let Quantity::Share { percent } = bound else {
        return language.say(Measure::new(amount, bound));
    };
    let full =
        job.resolve(amount, Quantity::FULL_SHARE, side.lenient()).map_or(0, |share| share.floor());
    let is_bare = amount == Amount::Mem;
    let full = if is_bare { amount.figure(full) } else { language.say(Measure::Of(amount, full)) };
    let share = share(job, language, amount, percent);
    match percent {
        100 => format!("{share} ({full})"),
        _ => language.say(Reason::PartOfShare { share, full }),
    }
}

/// The user's own option and, if the amount is worked out from it, what that comes to.
pub(super) fn asked(job: &Job<'_>, language: Language, breach: &Breach) -> String {
    let &Breach { amount, value, side, .. } = breach;
    let stated = job.request.spell(&job.options, amount.subject());
    let flags = shown_all(&stated);
    if job.options.memory == Some(MemoryRequest::WholeNode) && amount.subject() == Subject::Memory {
        return language.say(Ram::AllOfIt { flags });
    }
    let value = if side == Side::Min { value.floor() } else { value.ceil() };
    let total = language.say(Measure::Of(amount, value));
    match &stated[..] {
        _ if flags.is_empty() => total,
        [only] if only.value.rsplit(':').next() == amount.figure(value).rsplit(':').next() => flags,
        _ => format!("{flags} ({total})"),
    }
}
