//! What a `limit` found out of bounds.

use super::describe;
use super::edits::shown_all;
use super::reasons::share;
use crate::base::language::{Language, say};
use crate::engine::{Breach, Cause, Side};
use crate::placement::Job;
use crate::policy::Quantity;
use crate::request::MemoryRequest;
use crate::vocabulary::{Amount, Subject, Word};

/// "--time=8-00:00:00 is more than the maximum of 7-00:00:00"
pub(crate) fn breached(
    job: &Job<'_>,
    language: Language,
    breach: &Breach,
    is_advice: bool,
) -> String {
    let breach = &restated(job, breach);
    let (asked, limit, bound) =
        (asked(job, language, breach), limit_name(breach), bound(job, language, breach));
    let beyond = match breach.side {
        Side::Min => language.pick("less than", "moins que"),
        Side::Max => language.pick("more than", "plus que"),
    };
    let bound = match (breach.bound.is_share(), is_advice) {
        (true, _) => bound,
        (_, true) => {
            say!(language, "the advised {limit} of {bound}", "le {limit} conseillé de {bound}")
        }
        (_, false) => say!(language, "the {limit} of {bound}", "le {limit} de {bound}"),
    };
    say!(language, "{asked} is {beyond} {bound}", "{asked}, c'est {beyond} {bound}")
}

/// "the site's maximum is 04:00:00"
pub(super) fn clamped(job: &Job<'_>, language: Language, breach: &Breach) -> String {
    let (limit, bound) = (limit_name(breach), bound(job, language, &restated(job, breach)));
    say!(language, "the site's {limit} is {bound}", "le site fixe le {limit} à {bound}")
}

/// What is worth saying after the remedy: too little `--mem` is often a misunderstanding.
pub(super) fn afterword(job: &Job<'_>, language: Language, cause: Cause<'_>) -> Option<String> {
    let Cause::Breach(Breach { amount, side: Side::Min, .. }) = cause else { return None };
    let stated = job
        .options
        .memory
        .filter(|_| amount.subject() == Subject::Memory && job.options.has_gpus());
    let option = stated?.amount().key();
    Some(say!(
        language,
        "--{option} is node RAM, not GPU memory",
        "--{option} désigne la RAM du nœud, pas la mémoire du GPU",
    ))
}

/// The same word in both languages.
fn limit_name(breach: &Breach) -> &'static str {
    if breach.side == Side::Min { "minimum" } else { "maximum" }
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

fn bound(
    job: &Job<'_>,
    language: Language,
    &Breach { amount, side, bound, .. }: &Breach,
) -> String {
    let Quantity::Share { percent } = bound else {
        return describe::quantity(amount, bound, language);
    };
    let full =
        job.resolve(amount, Quantity::FULL_SHARE, side.lenient()).map_or(0, |share| share.floor());
    let full = match amount {
        Amount::Mem => amount.figure(full),
        _ => describe::quantity(amount, Quantity::Absolute(full), language),
    };
    let share = share(job, language, amount, percent);
    match percent {
        100 => format!("{share} ({full})"),
        _ => say!(
            language,
            "{share} (the full share is {full})",
            "{share} (la part entière est de {full})"
        ),
    }
}

/// The user's own option and, if the amount is worked out from it, what that comes to.
fn asked(
    job: &Job<'_>,
    language: Language,
    &Breach { amount, value, side, .. }: &Breach,
) -> String {
    let stated = job.request.spell(&job.options, amount.subject());
    let flags = shown_all(&stated);
    if job.options.memory == Some(MemoryRequest::WholeNode) && amount.subject() == Subject::Memory {
        return say!(language, "{flags} (the whole node)", "{flags} (le nœud entier)");
    }
    let value = if side == Side::Min { value.floor() } else { value.ceil() };
    let total = describe::quantity(amount, Quantity::Absolute(value), language);
    match &stated[..] {
        _ if flags.is_empty() => total,
        [only] if only.value.rsplit(':').next() == amount.figure(value).rsplit(':').next() => flags,
        _ => format!("{flags} ({total})"),
    }
}
