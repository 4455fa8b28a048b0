//! Pieces of a policy in plain words. Conditions are noun phrases: what a request has.

use crate::base::language::{Language, say};
use crate::policy::{Comparison, Condition, Pattern, Patterns, Quantity};
use crate::vocabulary::{Amount, Flag, Name, Resource, Subject, Word};

/// "a MIG slice and more than 4 CPUs, or the partition `gpu`"
pub(super) fn alternatives<'a, Table: Iterator<Item = &'a Condition>>(
    tables: impl Iterator<Item = Table>,
    language: Language,
) -> String {
    let all = |table: Table| {
        Vec::from_iter(table.map(|c| condition(c, language))).join(language.pick(" and ", " et "))
    };
    Vec::from_iter(tables.map(all)).join(language.pick(", or ", ", ou "))
}

/// "more than 4 GPUs per node"
pub fn condition(condition: &Condition, language: Language) -> String {
    match condition {
        Condition::NameGiven(name, given) => name_given(*name, *given, language),
        Condition::Matches(name, patterns) => matches(*name, patterns, language),
        Condition::AmountGiven(amount, given) => amount_given(*amount, *given, language),
        Condition::Compare(amount, how, to) => {
            let (english, french) = match how {
                Comparison::AtMost => ("at most", "au plus"),
                Comparison::AtLeast => ("at least", "au moins"),
                Comparison::Differs => ("other than", "autre chose que"),
                Comparison::Below if to.is_share() => ("less than", "moins que"),
                Comparison::Below => ("less than", "moins de"),
                Comparison::Above if to.is_share() => ("more than", "plus que"),
                Comparison::Above => ("more than", "plus de"),
                Comparison::Equals => ("exactly", "exactement"),
            };
            let of_time = if *amount == Amount::Time {
                language.pick(" of run time", " d'exécution")
            } else {
                ""
            };
            format!(
                "{} {}{of_time}",
                language.pick(english, french),
                quantity(*amount, *to, language)
            )
        }
        Condition::Flag(name, on) => flag(*name, *on, language).to_owned(),
    }
}

/// "4 GPUs per node", or "25% of its share of RAM"
pub fn quantity(amount: Amount, quantity: Quantity, language: Language) -> String {
    let value = match quantity {
        Quantity::Absolute(value) => value,
        Quantity::Share { percent } => {
            let resource = if amount.resource() == Some(Resource::Memory) {
                "RAM"
            } else {
                language.pick("CPUs", "CPU")
            };
            return match percent {
                100 => say!(language, "its share of {resource}", "sa part de {resource}"),
                _ => say!(
                    language,
                    "{percent}% of its share of {resource}",
                    "{percent} % de sa part de {resource}"
                ),
            };
        }
    };
    // Zero is plural in English and singular in French.
    let s = if language.pick(value != 1, value > 1) { "s" } else { "" };
    let n = amount.figure(value);
    match amount {
        Amount::Gpus => say!(language, "{n} GPU{s}", "{n} GPU"),
        Amount::GpusPerNode => say!(language, "{n} GPU{s} per node", "{n} GPU par nœud"),
        Amount::Cpus => say!(language, "{n} CPU{s}", "{n} CPU"),
        Amount::CpusPerTask => say!(language, "{n} CPU{s} per task", "{n} CPU par tâche"),
        Amount::CpusPerGpu => say!(language, "{n} CPU{s} per GPU", "{n} CPU par GPU"),
        Amount::Mem => say!(language, "{n} of RAM per node", "{n} de RAM par nœud"),
        Amount::MemPerCpu => say!(language, "{n} of RAM per CPU", "{n} de RAM par CPU"),
        Amount::MemPerGpu => say!(language, "{n} of RAM per GPU", "{n} de RAM par GPU"),
        Amount::Nodes => say!(language, "{n} node{s}", "{n} nœud{s}"),
        Amount::Ntasks => say!(language, "{n} task{s}", "{n} tâche{s}"),
        Amount::NtasksPerNode => say!(language, "{n} task{s} per node", "{n} tâche{s} par nœud"),
        Amount::Time => n,
        Amount::ArraySize => {
            say!(language, "{n} array element{s}", "{n} élément{s} de vecteur de tâches")
        }
    }
}

fn option_given(option: &str, given: bool, language: Language) -> String {
    match given {
        true => say!(language, "--{option}", "l'option --{option}"),
        false => say!(language, "no --{option}", "l'absence de --{option}"),
    }
}

fn name_given(name: Name, given: bool, language: Language) -> String {
    let (english, french) = match (name, given) {
        (Name::GpuType, true) => ("a GPU type", "un type de GPU"),
        (Name::GpuType, false) => ("no GPU type", "l'absence de type de GPU"),
        (Name::Pool, true) => ("nodes that the site describes", "des nœuds décrits par le site"),
        (Name::Pool, false) => {
            ("no nodes that the site describes", "l'absence de nœuds décrits par le site")
        }
        (Name::User | Name::Group, true) => ("an owner", "un propriétaire"),
        (Name::User | Name::Group, false) => ("no owner", "l'absence de propriétaire"),
        (Name::Runs, true) => ("a script that runs a command", "un script qui lance une commande"),
        (Name::Runs, false) => ("a script that runs nothing", "un script qui ne lance rien"),
        (Name::Loads, true) => ("a script that loads a module", "un script qui charge un module"),
        (Name::Loads, false) => {
            ("a script that loads no module", "un script qui ne charge aucun module")
        }
        _ => return option_given(name.key(), given, language),
    };
    language.pick(english, french).to_owned()
}

fn amount_given(amount: Amount, given: bool, language: Language) -> String {
    let (english, french) = match (amount.subject(), given) {
        (Subject::Gres, true) => ("a GPU", "un GPU"),
        (Subject::Gres, false) => ("no GPU", "l'absence de GPU"),
        (Subject::Memory, true) => {
            ("a memory option such as --mem", "une option de mémoire telle que --mem")
        }
        (Subject::Memory, false) => {
            ("no memory option such as --mem", "l'absence d'option de mémoire telle que --mem")
        }
        (Subject::Array, _) => return option_given("array", given, language),
        _ if amount == Amount::Cpus => return option_given("cpus-per-task", given, language),
        _ => return option_given(amount.key(), given, language),
    };
    language.pick(english, french).to_owned()
}

fn matches(name: Name, Patterns { include, except }: &Patterns, language: Language) -> String {
    let (english, french) = match name {
        Name::Field(field) => (field.about().en[0], field.about().fr[0]),
        Name::Pool => ("the kind of node", "le type de nœud"),
        Name::User => ("the owner", "le propriétaire"),
        Name::Group => ("an owner in the group", "un propriétaire membre du groupe"),
        Name::Constraint => ("the feature", "la contrainte"),
        Name::GpuType => ("the GPU type", "le type de GPU"),
        Name::Gres => ("the resource", "la ressource"),
        Name::Runs => ("a script that runs", "un script qui lance"),
        Name::Loads => ("a script that loads", "un script qui charge"),
    };
    let list = |patterns: &[Pattern], separator| {
        Vec::from_iter(patterns.iter().map(|pattern| format!("`{pattern}`"))).join(separator)
    };
    let (wanted, unwanted) = (list(include, language.pick(" or ", " ou ")), list(except, ", "));
    let noun = language.pick(english, french);
    match (include.is_empty(), except.is_empty()) {
        (_, true) => format!("{noun} {wanted}"),
        (true, _) => {
            let noun = indefinite(noun);
            say!(language, "{noun} other than {unwanted}", "{noun} autre que {unwanted}")
        }
        _ => say!(
            language,
            "{noun} {wanted} (except {unwanted})",
            "{noun} {wanted} (sauf {unwanted})"
        ),
    }
}

/// "a partition" for "the partition"
fn indefinite(noun: &str) -> String {
    let articles = [
        ("the a", "an a"),
        ("the e", "an e"),
        ("the o", "an o"),
        ("the ", "a "),
        ("la ", "une "),
        ("le ", "un "),
    ];
    let swap = |(definite, indefinite): (&str, &str)| {
        Some(format!("{indefinite}{}", noun.strip_prefix(definite)?))
    };
    articles.into_iter().find_map(swap).unwrap_or_else(|| noun.to_owned())
}

fn flag(flag: Flag, on: bool, language: Language) -> &'static str {
    let (english, french) = match (flag, on) {
        (Flag::Mig, true) => ("a MIG slice", "une tranche MIG"),
        (Flag::Mig, false) => ("no MIG slice", "l'absence de tranche MIG"),
        (Flag::Exclusive, true) => ("--exclusive", "l'option --exclusive"),
        (Flag::Exclusive, false) => ("no --exclusive", "l'absence de --exclusive"),
        (Flag::Interactive, true) => {
            ("srun or salloc as its client", "une soumission par srun ou salloc")
        }
        (Flag::Interactive, false) => ("sbatch as its client", "une soumission par sbatch"),
        (Flag::Multithread, true) => {
            ("no --hint=nomultithread", "l'absence de --hint=nomultithread")
        }
        (Flag::Multithread, false) => ("--hint=nomultithread", "l'option --hint=nomultithread"),
        (Flag::Field(_), true) => ("--requeue", "l'option --requeue"),
        (Flag::Field(_), false) => ("--no-requeue", "l'option --no-requeue"),
        (Flag::Hetjob, true) => ("several components", "plusieurs composants"),
        (Flag::Hetjob, false) => ("a single component", "un seul composant"),
        (Flag::ArchModule, true) => (
            "its nodes' architecture module loaded first",
            "le chargement préalable du module d'architecture des nœuds",
        ),
        (Flag::ArchModule, false) => (
            "modules loaded without its nodes' architecture module",
            "des modules chargés sans celui de l'architecture des nœuds",
        ),
        (Flag::MpsDaemon, true) => ("an MPS daemon", "un démon MPS"),
        (Flag::MpsDaemon, false) => ("no MPS daemon", "l'absence de démon MPS"),
    };
    language.pick(english, french)
}
