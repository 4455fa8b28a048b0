//! A selector as what a job does, to follow "any job that" or "unless it".

use tailor_core::policy::{Comparison, Condition, Quantity, Selector, Test};
use tailor_core::vocabulary::{Amount, Field, Flag, Name, Resource, Stance, Subject, Word};
use tailor_core::{Language, Minutes, describe, say};

use super::names::{self, uses};
use super::phrases::all_of;

/// Where a selector stands, which decides how it reads a job that leaves something open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    When,
    /// Also `exempt`.
    Unless,
    Require,
}

/// The end of a sentence, or a list where "and" and "or" would be hard to tell apart in one.
pub fn predicates(selector: &Selector, place: Place, language: Language) -> String {
    let of_table = |table: &Vec<Test>| {
        Vec::from_iter(table.iter().map(|test| predicate(test, table, place, language)))
    };
    let (and, or) = language.pick(("and", "or"), ("et", "ou"));
    let has_list = |text: &String| text.contains(", ") || text.contains(&format!(" {or} "));
    let joined = |all: &Vec<String>| match all.iter().any(has_list) {
        true => all.join(&format!(", {and} ")),
        false => all_of(all.clone(), language),
    };
    let space = language.pick("", " ");
    let list = |items: &[String], word| {
        format!("{space}:\n  - {}.", items.join(&format!("{space};\n  - {word} ")))
    };
    match &Vec::from_iter(selector.tables.iter().map(of_table))[..] {
        [all] if all.len() > 1 && all.iter().any(has_list) => list(all, and),
        [all] => format!(" {}.", joined(all)),
        tables => list(&Vec::from_iter(tables.iter().map(joined)), or),
    }
}

fn predicate(test: &Test, table: &[Test], place: Place, language: Language) -> String {
    let usual = if place == Place::When { Stance::May } else { Stance::Must };
    let stance = test.stance.unwrap_or(usual);
    let says = |name, given| table.iter().any(|t| t.condition == Condition::NameGiven(name, given));
    // A requirement lets a job pass on what Slurm fills in after the plugin.
    let or_else =
        |met: &str, unsaid: &str| say!(language, "{met} (or {unsaid})", "{met} (ou {unsaid})");
    match test.condition {
        Condition::NameGiven(name, given) => names::given(name, given, language),
        Condition::Matches(Name::Field(Field::Partition), ref patterns)
            if says(Name::Field(Field::Partition), false) =>
        {
            names::default_partition(patterns, language)
        }
        Condition::Matches(
            name @ (Name::Field(Field::Qos)
            | Name::Field(Field::Account)
            | Name::Field(Field::Wckey)),
            ref patterns,
        ) if place == Place::Require && !says(name, true) => {
            let named = names::matches(name, patterns, stance, language);
            or_else(&named, &names::given(name, false, language))
        }
        Condition::Matches(name, ref patterns) => names::matches(name, patterns, stance, language),
        Condition::AmountGiven(amount, given) => amount_given(amount, given, language),
        Condition::Compare(amount, how, to) => {
            // A share differs from one node to another, and a figure does not.
            let wherever = match test.stance.filter(|_| to.is_share()) {
                Some(Stance::Must) => language.pick(", wherever it runs", ", où qu'il s'exécute"),
                Some(Stance::May) => language.pick(
                    " on some node where it could run",
                    " sur l'un des nœuds où il peut s'exécuter",
                ),
                None => "",
            };
            let compared = comparison(amount, how, to, language) + wherever;
            let is_asked =
                table.iter().any(|t| t.condition == Condition::AmountGiven(amount, true));
            match amount.subject() {
                Subject::Time | Subject::Memory if place == Place::Require && !is_asked => {
                    or_else(&compared, &amount_given(amount, false, language))
                }
                _ => compared,
            }
        }
        Condition::Flag(Flag::Field(_), on) if place == Place::Require => {
            let unsaid = language
                .pick("leaves requeueing to Slurm", "laisse Slurm décider de la remise en file");
            or_else(&flag(Flag::Field(Field::Requeue), on, stance, language), unsaid)
        }
        Condition::Flag(name, on) => flag(name, on, stance, language),
    }
}

fn amount_given(amount: Amount, given: bool, language: Language) -> String {
    let (english, french) = match (amount.subject(), given) {
        (Subject::Gres, true) => ("asks for a GPU", "demande un GPU"),
        (Subject::Gres, false) => ("asks for no GPU", "ne demande pas de GPU"),
        (Subject::Memory, true) => {
            ("uses a memory option such as `--mem`", "utilise une option de mémoire comme `--mem`")
        }
        (Subject::Memory, false) => (
            "uses no memory option such as `--mem`",
            "n'utilise aucune option de mémoire comme `--mem`",
        ),
        (Subject::Cpus, true) => ("gives a number of CPUs", "précise un nombre de CPU"),
        (Subject::Cpus, false) => ("gives no number of CPUs", "ne précise pas de nombre de CPU"),
        (Subject::Tasks, true) => ("gives a number of tasks", "précise un nombre de tâches"),
        (Subject::Tasks, false) => {
            ("gives no number of tasks", "ne précise pas de nombre de tâches")
        }
        (Subject::Array, _) => return uses("array", given, language),
        _ => return uses(amount.key(), given, language),
    };
    language.pick(english, french).to_owned()
}

/// "asks for more than 4 GPUs per node"
pub fn comparison(amount: Amount, how: Comparison, to: Quantity, language: Language) -> String {
    let is_memory = amount.resource() == Some(Resource::Memory);
    let is_equality = matches!(how, Comparison::Equals | Comparison::Differs);
    if is_memory && is_equality && to == Quantity::Absolute(0) {
        return match how {
            Comparison::Equals => uses("mem=0", true, language),
            _ => say!(
                language,
                "uses a memory option other than `--mem=0`",
                "utilise une autre option de mémoire que `--mem=0`"
            ),
        };
    }
    let is_count = !is_memory && amount != Amount::Time && !to.is_share();
    let (english, french) = match how {
        Comparison::AtMost => ("asks for at most", "demande au plus"),
        Comparison::AtLeast => ("asks for at least", "demande au moins"),
        Comparison::Equals => ("asks for exactly", "demande exactement"),
        Comparison::Differs => ("asks for something other than", "demande autre chose que"),
        Comparison::Below if is_count => ("asks for fewer than", "demande moins de"),
        Comparison::Below => ("asks for less than", "demande moins de"),
        Comparison::Above => ("asks for more than", "demande plus de"),
    };
    let quantity = match (amount, to) {
        (Amount::Time, Quantity::Absolute(minutes)) => run_time(minutes, language),
        _ => describe::quantity(amount, to, language),
    };
    let verb = language.pick(english, french);
    match verb.strip_suffix(" de") {
        Some(verb) => format!("{verb} {}", french_than(&quantity)),
        None => format!("{verb} {quantity}"),
    }
}

/// "de 4 GPU", "d'une heure", "que sa part de RAM"
fn french_than(quantity: &str) -> String {
    let is_feminine = |noun: &str| ["tâche", "heure", "minute"].iter().any(|f| noun.starts_with(f));
    match quantity.strip_prefix("1 ").filter(|noun| !noun.starts_with('%')) {
        Some(noun) if is_feminine(noun) => format!("d'une {noun}"),
        Some(noun) => format!("d'un {noun}"),
        None if quantity.starts_with(|c: char| c.is_ascii_digit()) => format!("de {quantity}"),
        None => format!("que {quantity}"),
    }
}

/// "1 day and 12 hours of run time"
fn run_time(minutes: u64, language: Language) -> String {
    if minutes >= Minutes::UNLIMITED.0.into() {
        return say!(language, "unlimited run time", "le temps illimité");
    }
    let units = language.pick(["day", "hour", "minute"], ["jour", "heure", "minute"]);
    let counts = [minutes / (24 * 60), minutes / 60 % 24, minutes % 60];
    let parts = counts.into_iter().zip(units).filter(|&(count, _)| count > 0);
    let parts = parts.map(|(n, unit)| format!("{n} {unit}{}", if n > 1 { "s" } else { "" }));
    all_of(parts, language) + language.pick(" of run time", " d'exécution")
}

fn flag(flag: Flag, on: bool, stance: Stance, language: Language) -> String {
    let (english, french) = match (flag, on) {
        (Flag::Mig, true) if stance == Stance::May => {
            ("could get a MIG slice", "peut recevoir une tranche MIG")
        }
        (Flag::Mig, true) => ("is sure to get a MIG slice", "recevra forcément une tranche MIG"),
        (Flag::Mig, false) if stance == Stance::May => {
            ("could run without a MIG slice", "peut s'exécuter sans tranche MIG")
        }
        (Flag::Mig, false) => ("cannot get a MIG slice", "ne peut pas recevoir de tranche MIG"),
        (Flag::Exclusive, _) => return uses("exclusive", on, language),
        (Flag::Multithread, true) => {
            ("does not keep to one thread per core", "ne se limite pas à un thread par cœur")
        }
        (Flag::Multithread, false) => (
            "keeps to one thread per core, as with `--hint=nomultithread`",
            "se limite à un thread par cœur, comme avec `--hint=nomultithread`",
        ),
        (Flag::Field(_), _) => {
            return uses(if on { "requeue" } else { "no-requeue" }, true, language);
        }
        (Flag::Interactive, true) => {
            ("comes from `srun` or `salloc`", "est soumis par `srun` ou `salloc`")
        }
        (Flag::Interactive, false) => ("comes from `sbatch`", "est soumis par `sbatch`"),
        (Flag::Hetjob, true) => ("is heterogeneous", "est hétérogène"),
        (Flag::Hetjob, false) => ("is not heterogeneous", "n'est pas hétérogène"),
        (Flag::ArchModule, true) => (
            "loads the architecture module of its nodes (if they have one) before any other",
            "charge le module d'architecture de ses nœuds (s'ils en ont un) avant tout autre",
        ),
        (Flag::ArchModule, false) => (
            "loads modules without first loading its nodes' architecture module",
            "charge des modules sans avoir chargé celui de l'architecture de ses nœuds",
        ),
        (Flag::MpsDaemon, true) => ("has an MPS daemon", "dispose d'un démon MPS"),
        (Flag::MpsDaemon, false) => ("has no MPS daemon", "n'a pas de démon MPS"),
    };
    language.pick(english, french).to_owned()
}
