//! The reason that each verb gives when the rule has no `message`, with the job's own figures.

use super::edits::shown_all;
use super::{describe, figure};
use crate::engine::{Breach, Cause, Job, Truth};
use crate::policy::{Assignment, Condition, Extreme, Pattern, Quantity, Selector, Test};
use crate::request::{MemoryRequest, MigProfile};
use crate::script::Arch;
use crate::text::{printable, say};
use crate::vocabulary::{Amount, Flag, Name, Resource, Stance, Subject, Word};

/// How sbatch starts the script that it writes for `--wrap`, whose lines the user never saw.
const WRAP_HEADER: &[u8] = b"#!/bin/sh\n# This script was created by sbatch --wrap.";

pub(super) fn reason(job: &Job<'_>, cause: Cause<'_>, is_advice: bool) -> String {
    let language = job.context.language;
    match cause {
        Cause::Default(Assignment::Amount(amount, Some(Quantity::Share { percent })))
        | Cause::Forced(Some(Assignment::Amount(amount, Some(Quantity::Share { percent })))) => {
            let share = share(job, *amount, *percent);
            let note = gpu_memory_note(job).filter(|_| amount.subject() == Subject::Memory);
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
        Cause::Breach(breach) => out_of_bounds(job, &breach, is_advice),
        Cause::Unmet(selector) => unmet(job, selector, is_advice),
        Cause::ArchReminder => {
            let module = recommended_module(job);
            say!(
                language,
                "on these nodes, run `module load {module}` before loading other modules",
                "sur ces nœuds, lancez `module load {module}` avant de charger d'autres modules",
            )
        }
        Cause::Text(text) => job.say(text),
    }
}

/// What is worth saying after the remedy: too little `--mem` is often a misunderstanding.
pub(super) fn afterword(job: &Job<'_>, cause: Cause<'_>) -> Option<String> {
    let Cause::Breach(Breach { amount, side: Extreme::Smallest, .. }) = cause else { return None };
    let stated = job
        .options
        .memory
        .filter(|_| amount.subject() == Subject::Memory && job.options.has_gpus());
    let option = stated?.amount().key();
    Some(say!(
        job.context.language,
        "--{option} is node RAM, not GPU memory",
        "--{option} désigne la RAM du nœud, pas la mémoire du GPU",
    ))
}

/// "the share of node RAM for a 3g.20gb slice"
fn share(job: &Job<'_>, amount: Amount, percent: u64) -> String {
    let language = job.context.language;
    let owner = if job.options.is_exclusive() {
        say!(
            language,
            "an exclusive job, which is the whole node",
            "un travail exclusif, soit le nœud entier"
        )
    } else {
        gpus(
            job,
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
fn gpus(job: &Job<'_>, only_one: bool) -> String {
    let language = job.context.language;
    let each = job.shape.gpus_by_kind(&job.options).into_iter().map(|(kind, count)| {
        let is_slice = kind.and_then(MigProfile::of).is_some();
        match (kind.map(printable), is_slice, only_one || count == 1) {
            (Some(kind), true, true) => say!(language, "a {kind} slice", "une tranche {kind}"),
            (Some(kind), true, false) => {
                say!(language, "{count} {kind} slices", "{count} tranches {kind}")
            }
            (Some(kind), _, true) => say!(language, "one {kind} GPU", "un GPU {kind}"),
            (Some(kind), _, false) => say!(language, "{count} {kind} GPUs", "{count} GPU {kind}"),
            (None, _, true) => say!(language, "one GPU", "un GPU"),
            (None, _, false) => say!(language, "{count} GPUs", "{count} GPU"),
        }
    });
    Vec::from_iter(each.take(4)).join(language.pick(" and ", " et "))
}

fn gpu_memory_note(job: &Job<'_>) -> Option<String> {
    let language = job.context.language;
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
                "ses {gb} Go de mémoire GPU sont distincts"
            )
        }
        None => say!(language, "GPU memory is separate", "la mémoire GPU est distincte"),
    })
}

fn out_of_bounds(job: &Job<'_>, breach: &Breach, is_advice: bool) -> String {
    let &Breach { amount, side, bound, .. } = breach;
    let language = job.context.language;
    let (beyond, limit) = match side {
        Extreme::Smallest => (language.pick("less than", "moins que"), "minimum"),
        Extreme::Largest => (language.pick("more than", "plus que"), "maximum"),
    };
    let (asked, bound) = match bound {
        Quantity::Absolute(_) => {
            let bound = describe::quantity(amount, bound, language);
            let bound = match is_advice {
                true => say!(
                    language,
                    "the advised {limit} of {bound}",
                    "le {limit} conseillé de {bound}"
                ),
                false => say!(language, "the {limit} of {bound}", "le {limit} de {bound}"),
            };
            (asked(job, breach), bound)
        }
        Quantity::Share { percent } => {
            // `--mem` is best compared with the share of a node, and so on.
            let spelling = job.options.memory.map(MemoryRequest::amount);
            let unit = spelling.filter(|_| amount.subject() == Subject::Memory).unwrap_or(amount);
            let value = job.measure(unit, side).unwrap_or(breach.value);
            let full =
                job.resolve(unit, Quantity::FULL_SHARE, side).map_or(0, |share| share.floor());
            let full = match unit {
                Amount::Mem => figure(unit, full),
                _ => describe::quantity(unit, Quantity::Absolute(full), language),
            };
            let share = share(job, unit, percent);
            let bound = match percent {
                100 => format!("{share} ({full})"),
                _ => say!(
                    language,
                    "{share} (the full share is {full})",
                    "{share} (la part entière est de {full})"
                ),
            };
            (asked(job, &Breach { amount: unit, value, ..*breach }), bound)
        }
    };
    say!(language, "{asked} is {beyond} {bound}", "{asked}, c'est {beyond} {bound}")
}

/// The user's own option and, if the amount is worked out from it, what that comes to.
fn asked(job: &Job<'_>, &Breach { amount, value, side, .. }: &Breach) -> String {
    let language = job.context.language;
    let stated = job.context.request.spell(&job.options, amount.subject());
    let flags = shown_all(&stated);
    if job.options.memory == Some(MemoryRequest::WholeNode) && amount.subject() == Subject::Memory {
        return say!(language, "{flags} (the whole node)", "{flags} (le nœud entier)");
    }
    let value = if side == Extreme::Smallest { value.floor() } else { value.ceil() };
    let total = describe::quantity(amount, Quantity::Absolute(value), language);
    match &stated[..] {
        _ if flags.is_empty() => total,
        [only] if only.value.rsplit(':').next() == figure(amount, value).rsplit(':').next() => {
            flags
        }
        _ => format!("{flags} ({total})"),
    }
}

fn unmet(job: &Job<'_>, selector: &Selector, is_advice: bool) -> String {
    let language = job.context.language;
    let fails = |test: &&Test| {
        job.satisfies(&test.condition, test.stance.unwrap_or(Stance::Must)) == Truth::No
    };
    let failing: Vec<Vec<&Condition>> = selector
        .tables
        .iter()
        .map(|table| table.iter().filter(fails).map(|test| &test.condition).collect())
        .collect();
    let first = failing.first().map_or(&[][..], Vec::as_slice);
    if let [Condition::Flag(Flag::ArchModule, true)] = first {
        return arch_module(job);
    }
    let wanted = describe::alternatives(failing.iter().map(|all| all.iter().copied()), language);
    let demand = match is_advice {
        true => say!(language, "this request should have {wanted}", "le site recommande {wanted}"),
        false => say!(language, "this request must have {wanted}", "le site exige {wanted}"),
    };
    match Vec::from_iter(first.iter().filter_map(|condition| example(job, condition))).join(" ") {
        example if example.is_empty() => demand,
        example => say!(language, "{demand}, as in {example}", "{demand}, par exemple {example}"),
    }
}

/// An option that would satisfy `condition`, where its description does not already name one.
fn example(job: &Job<'_>, condition: &Condition) -> Option<String> {
    let is_plain = |text: &&str| !text.contains(['*', '?']);
    let with_type =
        |kind: &str| match job.context.request.spell(&job.options, Subject::Gres).first() {
            Some(gpus) if gpus.option != "gres" => {
                format!("--{}={kind}:{}", gpus.option, gpus.value.rsplit(':').next().unwrap_or("1"))
            }
            _ => format!("--gres=gpu:{kind}:{}", job.shape.gpus_per_node.max(1)),
        };
    match condition {
        Condition::AmountGiven(Amount::Gpus | Amount::GpusPerNode, true) => {
            Some("--gres=gpu:1".into())
        }
        Condition::AmountGiven(Amount::Time, true) => Some("--time=01:00:00".into()),
        Condition::NameGiven(Name::GpuType, true) => {
            let mut kinds =
                job.pools.iter().flat_map(|pool| &pool.gpu_types).map(|glob| glob.as_str());
            Some(with_type(kinds.find(is_plain).unwrap_or("TYPE")))
        }
        Condition::Matches(name, patterns) if name.is_option() => {
            let value = patterns.include.iter().find_map(|pattern| match pattern {
                Pattern::Fixed(glob) => Some(glob.as_str()).filter(is_plain),
                Pattern::Template(_) => None,
            })?;
            Some(if *name == Name::GpuType {
                with_type(value)
            } else {
                format!("--{}={value}", name.key())
            })
        }
        _ => None,
    }
}

fn recommended_module<'j>(job: &'j Job<'_>) -> &'j str {
    job.arch_modules().and_then(<[String]>::first).map_or("", String::as_str)
}

fn arch_module(job: &Job<'_>) -> String {
    let (language, module) = (job.context.language, recommended_module(job));
    let is_wrapped =
        job.context.request.origin.script().is_some_and(|script| script.starts_with(WRAP_HEADER));
    match job.arch() {
        Arch::Foreign { module: other, line } => {
            let other = printable(&other);
            let place = if is_wrapped {
                String::new()
            } else {
                say!(language, " on line {line}", " à la ligne {line}")
            };
            say!(
                language,
                "replace `{other}`{place} with `{module}`, the module for these nodes",
                "remplacez `{other}`{place} par `{module}`, le module de ces nœuds",
            )
        }
        Arch::Missing { purge_line: Some(line), .. } if !is_wrapped => say!(
            language,
            "add `module load {module}` after line {line} (`module purge`), before the other modules",
            "ajoutez `module load {module}` après la ligne {line} (`module purge`), avant les autres modules",
        ),
        Arch::Missing { load_line: line, .. } if !is_wrapped => say!(
            language,
            "add `module load {module}` above line {line}, before the other modules",
            "ajoutez `module load {module}` au-dessus de la ligne {line}, avant les autres modules",
        ),
        _ => say!(
            language,
            "add `module load {module}` before the other modules",
            "ajoutez `module load {module}` avant les autres modules",
        ),
    }
}
