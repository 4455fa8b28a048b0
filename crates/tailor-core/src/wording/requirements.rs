//! What a `require` found missing, and how to supply it.

use super::describe;
use crate::base::language::{Language, say};
use crate::base::text::printable;
use crate::base::truth::Truth;
use crate::engine::passes;
use crate::placement::Job;
use crate::policy::{Condition, Pattern, Selector, Test};
use crate::request::Batch;
use crate::script::Arch;
use crate::vocabulary::{Amount, Flag, Key, Name, Stance, Subject, Word};

/// How sbatch starts the script that it writes for `--wrap`, whose lines the user never saw.
const WRAP_HEADER: &[u8] = b"#!/bin/sh\n# This script was created by sbatch --wrap.";

pub(super) fn unmet(
    job: &Job<'_>,
    language: Language,
    selector: &Selector,
    is_advice: bool,
) -> String {
    let fails = |test: &&Test| passes(job, test, Stance::Must) == Truth::No;
    let failing: Vec<Vec<&Condition>> = selector
        .tables
        .iter()
        .map(|table| table.iter().filter(fails).map(|test| &test.condition).collect())
        .collect();
    let first = failing.first().map_or(&[][..], Vec::as_slice);
    if let [Condition::Flag(Flag::ArchModule, true)] = first {
        return arch_module(job, language);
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

fn arch_module(job: &Job<'_>, language: Language) -> String {
    let module = recommended_module(job);
    let is_wrapped = job
        .request
        .batch
        .and_then(Batch::script)
        .is_some_and(|script| script.starts_with(WRAP_HEADER));
    match *job.arch() {
        Arch::Foreign { module: ref other, line } => {
            let other = printable(other);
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
        Arch::Missing { purge_line: Some(line), load_line } if line == load_line && !is_wrapped => {
            say!(
                language,
                "add `module load {module}` on line {line}, between `module purge` and the other modules",
                "ajoutez `module load {module}` à la ligne {line}, entre `module purge` et les autres modules",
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

pub(super) fn arch_reminder(job: &Job<'_>, language: Language) -> String {
    let module = recommended_module(job);
    say!(
        language,
        "on these nodes, run `module load {module}` before loading other modules",
        "sur ces nœuds, lancez `module load {module}` avant de charger d'autres modules",
    )
}
