//! The reason that each verb gives when the rule has no `message`, with the job's own figures.

use super::requirements::{arch_module, unmet};
use super::topics::ceilings::Bar;
use super::topics::doubts::Unsure;
use super::topics::values::Depending;
use super::topics::{joints::Joint, notices::Notice, reasons::Reason, refusals::Refusal};
use super::{bounds, ceilings, hindrances, memory, values};
use crate::base::language::Language;
use crate::base::text::printable;
use crate::engine::{Cause, placeholder};
use crate::placement::Job;
use crate::policy::{Assignment, Quantity, Text};
use crate::request::{MigProfile, Unreadable};
use crate::vocabulary::{Amount, Resource, Subject};

pub fn reason(job: &Job<'_>, language: Language, cause: Cause<'_>, is_advice: bool) -> String {
    match cause {
        Cause::Default(Assignment::Amount(amount, Some(Quantity::Share { percent })))
        | Cause::Forced(Some(Assignment::Amount(amount, Some(Quantity::Share { percent })))) => {
            let (is_whole, more) = (job.options.is_exclusive(), for_more(job, cause, language));
            match (is_whole, *percent, amount.subject() == Subject::Memory) {
                (true, 100, _) => language.say(Reason::HasNodeToItself),
                (false, _, true) => {
                    memory::share(job, language, *amount, *percent, more.filter(|_| !is_advice))
                }
                _ => {
                    let share = [share(job, language, *amount, *percent)].into_iter();
                    Joint::Semicolon.between(share.chain(more.filter(|_| !is_advice)), language)
                }
            }
        }
        Cause::Default(_) | Cause::Forced(_) if is_advice => language.say(Reason::Recommended),
        Cause::Default(_) => {
            let default = [language.say(Reason::SiteDefault)].into_iter();
            Joint::Semicolon.between(default.chain(for_more(job, cause, language)), language)
        }
        Cause::Forced(_) => language.say(Reason::SitePolicy),
        Cause::Lowered(_, ceiling) => {
            language.say(Bar::Lowered { limit: ceilings::named(ceiling, language) })
        }
        Cause::Chosen => language.say(Depending::Chosen),
        Cause::Unsuited(choice) => values::unsuited(job, choice, language),
        Cause::NoMultiple(amount, value, step) => {
            values::no_multiple(amount, value, step, language)
        }
        Cause::Alias => language.say(Reason::Alias),
        Cause::Breach(breach) => bounds::breached(job, language, &breach, is_advice),
        Cause::Clamp(breach) => bounds::clamped(job, language, &breach),
        Cause::Unmet(selector) => unmet(job, language, selector, is_advice),
        Cause::Stuck => hindrances::reason(job, language),
        Cause::Doubt(doubt) => language.say(Unsure::About(doubt)),
        Cause::ArchReminder => arch_module(job, language),
        Cause::Text(text) => site_text(job, language, text),
        Cause::Unreadable(Unreadable { option, text, .. }) => language.say(match text {
            Some(text) => Refusal::Misspelt { option, text },
            None => Refusal::TooLong { option },
        }),
        Cause::Unseen(_) => language.say(Refusal::UnseenJob),
    }
}

/// An administrator's text, with its placeholders filled in and safe to show.
pub(super) fn site_text(job: &Job<'_>, language: Language, text: &Text) -> String {
    let absent = || language.say(Notice::Absent);
    let shown = |p: &_| Some(printable(&placeholder(job, p).unwrap_or_else(absent)));
    text.get(language).fill(shown).unwrap_or_default()
}

/// How to get more than a default gives, if it is an amount with an option of its own name.
fn for_more(job: &Job<'_>, cause: Cause<'_>, language: Language) -> Option<String> {
    let Cause::Default(&Assignment::Amount(amount, Some(quantity))) = cause else { return None };
    let is_sized = matches!(amount.subject(), Subject::Memory | Subject::Cpus | Subject::Time);
    let is_most = quantity == Quantity::Absolute(0) || amount == Amount::CpusPerNode;
    // Slurm takes nothing per GPU beside shards.
    let amount = match amount {
        Amount::MemPerGpu if job.has_only_shards() => Amount::Mem,
        Amount::CpusPerGpu if job.has_only_shards() => Amount::CpusPerTask,
        _ => amount,
    };
    (is_sized && !is_most).then(|| memory::for_more(amount, language))
}

/// "the RAM that comes with a 3g.20gb slice"
pub(super) fn share(job: &Job<'_>, language: Language, amount: Amount, percent: u64) -> String {
    let owner = match job.options.is_exclusive() {
        true => language.say(Reason::WholeNode),
        false if job.has_only_shards() => language.say(Reason::PartOfAGpu),
        false => gpus(job, language, amount),
    };
    let resource = amount.resource().unwrap_or(Resource::Cpus);
    language.say(Reason::ShareFor { resource, percent, owner })
}

/// The job's GPUs on one node, or just one of them if `amount` is per GPU.
pub(super) fn gpus(job: &Job<'_>, language: Language, amount: Amount) -> String {
    let is_per_gpu = matches!(amount, Amount::MemPerGpu | Amount::CpusPerGpu);
    let only_one = is_per_gpu && job.options.gpu_kinds().len() == 1;
    let each = job.shape.gpus_by_kind(&job.options).into_iter().map(|(kind, count)| {
        let is_slice = kind.and_then(MigProfile::of).is_some();
        let count = if only_one { 1 } else { count };
        language.say(match kind.map(printable) {
            Some(kind) if is_slice => Reason::Slices { kind, count },
            kind => Reason::Gpus { kind, count },
        })
    });
    Joint::And.between(each.take(4), language)
}
