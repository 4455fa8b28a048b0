//! Messages about a job's RAM.

use super::edits::shown_all;
use super::topics::{joints::Joint, memory::Ram, notices::Notice, reasons::Reason};
use super::{bounds, reasons};
use crate::base::language::Language;
use crate::engine::{Breach, Cause, Side};
use crate::placement::{Extreme, Job};
use crate::request::{Edit, MigProfile};
use crate::vocabulary::{Amount, Resource, Subject, Word};

/// The breach behind `cause`, if it is one of a minimum of RAM.
pub(super) fn shortfall(cause: Cause<'_>) -> Option<Breach> {
    let Cause::Breach(breach) = cause else { return None };
    (breach.side == Side::Min && breach.amount.subject() == Subject::Memory).then_some(breach)
}

/// The hint for a job that has just been queued with too little RAM.
pub(super) fn may_be_killed(
    job: &Job<'_>,
    language: Language,
    breach: &Breach,
    remedy: &[Edit],
) -> String {
    let reason = beside_its_share(job, language, breach).unwrap_or_else(|| {
        let parts = [bounds::breached(job, language, breach, true)];
        Joint::Semicolon.between(parts.into_iter().chain(not_gpu_memory(job, language)), language)
    });
    let wanted = Some(shown_all(remedy.iter().flat_map(|edit| &edit.new)));
    let remedy = wanted.filter(|it| !it.is_empty()).map(|wanted| Notice::SubmitAgain { wanted });
    let parts = [language.say(Ram::MayBeKilled { reason })];
    Joint::Semicolon.between(parts.into_iter().chain(remedy.map(|it| language.say(it))), language)
}

/// "--mem=16G is the computer's RAM, not GPU memory, and this GPU comes with 125G"
fn beside_its_share(job: &Job<'_>, language: Language, breach: &Breach) -> Option<String> {
    let is_for_gpus = breach.bound.is_share() && job.options.has_gpus();
    if !is_for_gpus || is_version_1(job) || job.options.memory.is_none() {
        return None;
    }
    let value = job.measure(Amount::Mem, Extreme::Smallest)?;
    let asked = bounds::asked(job, language, &Breach { amount: Amount::Mem, value, ..*breach });
    let smallest = job.node_share(Resource::Memory, Extreme::Smallest)?;
    let size = Amount::Mem.figure(smallest);
    let is_exact = job.node_share(Resource::Memory, Extreme::Largest) == Some(smallest);
    let share = if is_exact { size } else { language.say(Ram::AtLeast { size }) };
    let mistake = language.say(Ram::NotGpuMemory { asked });
    Some(language.say(Ram::ComesWith { mistake, gpus: job.shape.gpus_per_node, share }))
}

/// Too little RAM for a GPU job is often a misunderstanding.
pub(super) fn not_gpu_memory(job: &Job<'_>, language: Language) -> Option<String> {
    let option = job.options.memory.filter(|_| job.options.has_gpus())?.amount().key();
    Some(language.say(match is_version_1(job) {
        true => Ram::NotGpuMemoryInVersion1 { option },
        false => Ram::NotGpuMemory { asked: format!("--{option}") },
    }))
}

/// Why a job that shares its node gets `percent` of its share of RAM, and `more`.
pub(super) fn share(
    job: &Job<'_>,
    language: Language,
    amount: Amount,
    percent: u64,
    more: Option<String>,
) -> String {
    let share = reasons::share(job, language, amount, percent);
    let reason = match job.options.gpu_kinds()[..] {
        [] => share,
        [Some(kind)] => match MigProfile::of(kind).map(|profile| profile.gb) {
            Some(gb) if is_version_1(job) && percent == 100 => {
                let slice = reasons::gpus(job, language, amount);
                return language.say(Ram::ShareInVersion1 { slice, gb });
            }
            gb => language.say(Ram::BesidesGpuMemory { share, gb }),
        },
        _ => language.say(Ram::BesidesGpuMemory { share, gb: None }),
    };
    Joint::Semicolon.between([reason].into_iter().chain(more), language)
}

/// How to ask for more than a default. sbatch fails on `--mem` beside another memory option.
pub(super) fn for_more(amount: Amount, language: Language) -> String {
    let option = amount.key();
    match amount.subject() == Subject::Memory && amount != Amount::Mem {
        true => language.say(Ram::ForMore { option }),
        false => language.say(Reason::ForMore { option }),
    }
}

fn is_version_1(job: &Job<'_>) -> bool {
    !job.cluster.site.follows_slurm
}
