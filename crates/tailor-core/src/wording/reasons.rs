//! The reason that each verb gives when the rule has no `message`, with the job's own figures.

use super::{bounds, refusals, requirements};
use crate::base::language::{Language, say};
use crate::base::text::printable;
use crate::engine::{Cause, placeholder};
use crate::placement::Job;
use crate::policy::{Assignment, Quantity, Text};
use crate::request::MigProfile;
use crate::vocabulary::{Amount, Resource, Subject};

pub(super) fn reason(
    job: &Job<'_>,
    language: Language,
    cause: Cause<'_>,
    is_advice: bool,
) -> String {
    match cause {
        Cause::Default(Assignment::Amount(amount, Some(Quantity::Share { percent })))
        | Cause::Forced(Some(Assignment::Amount(amount, Some(Quantity::Share { percent })))) => {
            let share = share(job, language, *amount, *percent);
            let note =
                gpu_memory_note(job, language).filter(|_| amount.subject() == Subject::Memory);
            Vec::from_iter([share].into_iter().chain(note)).join(language.pick("; ", " ; "))
        }
        Cause::Default(_) | Cause::Forced(_) if is_advice => {
            say!(language, "the site recommends it", "le site le recommande")
        }
        Cause::Default(_) => say!(language, "the site's default", "valeur par défaut du site"),
        Cause::Forced(_) => {
            say!(language, "the site's policy requires it", "la politique du site l'impose")
        }
        Cause::Alias => say!(
            language,
            "Slurm knows this GPU type by another name",
            "Slurm connaît ce type de GPU sous un autre nom"
        ),
        Cause::Breach(breach) => bounds::breached(job, language, &breach, is_advice),
        Cause::Clamp(breach) => bounds::clamped(job, language, &breach),
        Cause::Unmet(selector) => requirements::unmet(job, language, selector, is_advice),
        Cause::ArchReminder => requirements::arch_reminder(job, language),
        Cause::Text(text) => site_text(job, language, text),
        Cause::Unreadable(field) => refusals::unreadable(field, language),
        Cause::Locked(subject) => refusals::locked(subject, language),
    }
}

/// An administrator's text, with its placeholders filled in and safe to show.
pub(super) fn site_text(job: &Job<'_>, language: Language, text: &Text) -> String {
    let absent = language.pick("(none)", "(néant)");
    let shown = |p| Some(printable(placeholder(job, p).as_deref().unwrap_or(absent)));
    text.get(language).fill(shown).unwrap_or_default()
}

/// "the share of node RAM for a 3g.20gb slice"
pub(super) fn share(job: &Job<'_>, language: Language, amount: Amount, percent: u64) -> String {
    let owner = if job.options.is_exclusive() {
        say!(
            language,
            "an exclusive job, which is the whole node",
            "un travail exclusif, soit le nœud entier"
        )
    } else {
        gpus(
            job,
            language,
            matches!(amount, Amount::MemPerGpu | Amount::CpusPerGpu)
                && job.options.gpu_kinds().len() == 1,
        )
    };
    let resource = match amount.resource() {
        Some(Resource::Memory) => language.pick("node RAM", "RAM du nœud"),
        _ => language.pick("the node's CPUs", "CPU du nœud"),
    };
    let part = if percent == 100 {
        String::new()
    } else {
        say!(language, "{percent}% of ", "{percent} % de ")
    };
    say!(
        language,
        "{part}the share of {resource} for {owner}",
        "{part}la part de {resource} pour {owner}"
    )
}

/// The job's GPUs on one node, or just one of them.
fn gpus(job: &Job<'_>, language: Language, only_one: bool) -> String {
    let each = job.shape.gpus_by_kind(&job.options).into_iter().map(|(kind, count)| {
        let is_slice = kind.and_then(MigProfile::of).is_some();
        match (kind.map(printable), is_slice, only_one || count == 1) {
            (Some(kind), true, true) => say!(language, "a {kind} slice", "une tranche {kind}"),
            (Some(kind), true, false) => {
                say!(language, "{count} slices of {kind}", "{count} tranches {kind}")
            }
            (Some(kind), _, true) => say!(language, "one {kind} GPU", "un GPU {kind}"),
            (Some(kind), _, false) => say!(language, "{count} {kind} GPUs", "{count} GPU {kind}"),
            (None, _, true) => say!(language, "one GPU", "un GPU"),
            (None, _, false) => say!(language, "{count} GPUs", "{count} GPU"),
        }
    });
    Vec::from_iter(each.take(4)).join(language.pick(" and ", " et "))
}

fn gpu_memory_note(job: &Job<'_>, language: Language) -> Option<String> {
    let profile = match job.options.gpu_kinds()[..] {
        [] => return None,
        [Some(kind)] if !job.options.is_exclusive() => MigProfile::of(kind),
        _ => None,
    };
    Some(match profile {
        Some(MigProfile { gb, .. }) => {
            say!(
                language,
                "its {gb} GB of GPU memory are separate",
                "ses {gb} Go de mémoire GPU sont à part"
            )
        }
        None => say!(language, "GPU memory is separate", "la mémoire GPU est à part"),
    })
}
