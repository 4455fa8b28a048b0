//! What a `require` found missing, and how to supply it.

use super::describe;
use super::topics::{joints::Joint, reasons::Reason};
use crate::base::language::Language;
use crate::base::text::printable;
use crate::base::truth::Truth;
use crate::engine::{passes, selects};
use crate::placement::Job;
use crate::policy::{Condition, Pattern, Selector, Test};
use crate::request::Batch;
use crate::script::Arch;
use crate::vocabulary::{Amount, Flag, Key, Name, Stance, Subject, Word};

/// How sbatch starts the script that it writes for `--wrap`, whose lines the user never saw.
const WRAP_HEADER: &[u8] = b"#!/bin/sh\n# This script was created by sbatch --wrap.";

pub fn unmet(job: &Job<'_>, language: Language, selector: &Selector, is_advice: bool) -> String {
    // What fails may be an allocation larger than the one asked for.
    let job = if selects(job, selector, Stance::Must) == Truth::No { job } else { job.largest() };
    let fails = |test: &&Test| passes(job, test, Stance::Must) == Truth::No;
    let first = selector.tables.first().into_iter().flatten();
    let first: Vec<&Condition> = first.filter(fails).map(|test| &test.condition).collect();
    if let [Condition::Flag(Flag::ArchModule, true)] = first[..] {
        return arch_module(job, language);
    }
    // A condition that holds is left out, unless it is what tells the alternatives apart.
    let is_in_all = |test: &Test| {
        let has = |all: &Vec<Test>| all.iter().any(|other| other.condition == test.condition);
        selector.tables.iter().all(has)
    };
    let each = selector.tables.iter().map(|all| {
        let telling = all.iter().filter(|test| fails(test) || !is_in_all(test));
        let described = telling.map(|test| describe::condition(job, &test.condition, language));
        Joint::And.between(described, language)
    });
    let wanted = Joint::CommaOr.between(each, language);
    let demand = language.say(Reason::Demand { wanted, is_advice });
    match Vec::from_iter(first.iter().filter_map(|condition| example(job, condition))).join(" ") {
        example if example.is_empty() => demand,
        example => language.say(Reason::Example { demand, example }),
    }
}

/// An option that would satisfy `condition`, where its description does not already name one.
fn example(job: &Job<'_>, condition: &Condition) -> Option<String> {
    let is_plain = |text: &&str| !text.contains(['*', '?']);
    let with_type = |kind: &str| match job.request.spell(&job.options, Subject::Gres).first() {
        Some(gpus) if gpus.option != Key::Name(Name::Gres) => {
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
                Pattern::Template(_) | Pattern::Regex(_) | Pattern::List(_) => None,
            })?;
            let is_type = *name == Name::GpuType;
            Some(if is_type { with_type(value) } else { format!("--{}={value}", name.key()) })
        }
        _ => None,
    }
}

/// The module that the site recommends for the job's nodes.
fn module<'j>(job: &'j Job<'_>) -> &'j str {
    job.arch_modules().and_then(<[String]>::first).map_or("", String::as_str)
}

pub(super) fn arch_module(job: &Job<'_>, language: Language) -> String {
    let module = module(job);
    let script = job.request.batch.and_then(Batch::script);
    let is_wrapped = script.is_some_and(|script| script.starts_with(WRAP_HEADER));
    language.say(match *job.arch() {
        Arch::Foreign { module: ref other, line } => {
            let line = (!is_wrapped).then_some(line);
            Reason::ReplaceModule { other: printable(other), module, line }
        }
        Arch::Missing { purge_line, load_line } if !is_wrapped => match purge_line {
            Some(line) if line == load_line => Reason::LoadOnLine { module, line },
            Some(line) => Reason::LoadAfterPurge { module, line },
            None => Reason::LoadAboveLine { module, line: load_line },
        },
        Arch::Inherited { module: ref other } => Reason::InheritedModule {
            other: printable(other),
            module,
            is_interactive: job.request.is_interactive(),
        },
        _ if job.request.is_interactive() => Reason::LoadOnTheseNodes { module },
        _ => Reason::LoadFirst { module },
    })
}
