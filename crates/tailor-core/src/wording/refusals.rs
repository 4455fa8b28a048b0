//! Reasons that come from Slurm or from the plugin, and not from a rule.

use crate::base::language::{Language, say};
use crate::engine::Obstacle;
use crate::placement::Job;
use crate::request::Unreadable;
use crate::vocabulary::Subject;

/// Why the plugin does not make a correction itself.
pub(crate) fn obstacle(obstacle: Obstacle, job: &Job<'_>, language: Language) -> &'static str {
    let (english, french) = match obstacle {
        Obstacle::Unknown => {
            ("its value cannot be worked out", "sa valeur ne peut pas être déterminée")
        }
        Obstacle::NoGpu => ("the request has no GPU", "la demande ne comporte aucun GPU"),
        Obstacle::NoBatchStep => {
            ("it applies only to a batch script", "cela ne vaut que pour un script batch")
        }
        Obstacle::FirstComponentOnly => (
            "only the first component of a heterogeneous job can have it",
            "seul le premier composant d'un travail hétérogène peut l'avoir",
        ),
        Obstacle::ComponentsShareMemoryKind => (
            "every component of a heterogeneous job must use the same memory option",
            "tous les composants d'un travail hétérogène doivent utiliser la même option de mémoire",
        ),
        Obstacle::ClientKeepsValue if job.request.is_interactive() => (
            "srun and salloc would not follow a correction",
            "srun et salloc ne suivraient pas une correction",
        ),
        Obstacle::ClientKeepsValue | Obstacle::StepsKeepValue => (
            "the job's steps would not follow a correction",
            "les étapes du travail ne suivraient pas une correction",
        ),
        Obstacle::ChangesTaskCount => (
            "a correction would change how many tasks run",
            "une correction changerait le nombre de tâches lancées",
        ),
        Obstacle::MixedGpuTypes => {
            ("ask for one GPU type only", "ne demandez qu'un seul type de GPU")
        }
        Obstacle::DoesNotFit => {
            ("the rest of the request rules that out", "le reste de la demande l'exclut")
        }
        Obstacle::ScriptSizesSteps => {
            ("the script may size its own steps", "le script peut dimensionner lui-même ses étapes")
        }
    };
    language.pick(english, french)
}

pub(crate) fn unreadable(
    Unreadable { option, text, .. }: &Unreadable,
    language: Language,
) -> String {
    match text {
        Some(text) => say!(
            language,
            "cannot read --{option}: \"{text}\" is misspelt or out of range",
            "impossible de lire --{option} : « {text} » est mal formé ou hors limites",
        ),
        None => say!(
            language,
            "--{option} is too long to be checked",
            "l'option --{option} est trop longue pour être vérifiée"
        ),
    }
}

/// Why an update is refused, naming the key of `scontrol update`.
pub(crate) fn locked(subject: Subject, language: Language) -> String {
    let keys = scontrol_key(subject, language);
    say!(
        language,
        "this change of {keys} could break a rule that is checked at submission; cancel and submit again",
        "cette modification ({keys}) pourrait enfreindre une règle vérifiée à la soumission ; annulez le travail et soumettez-le de nouveau",
    )
}

fn scontrol_key(subject: Subject, language: Language) -> &'static str {
    match subject {
        Subject::Field(field) => field.about().scontrol,
        Subject::Constraint => language.pick("Features or Prefer", "Features ou Prefer"),
        Subject::Gres => "Gres",
        Subject::Cpus => language.pick("CPUs", "CPU"),
        Subject::Memory => language.pick("memory", "mémoire"),
        Subject::Nodes => "NumNodes",
        Subject::Tasks => language.pick("tasks", "tâches"),
        Subject::Time => "TimeLimit",
        Subject::Array => language.pick("the array", "vecteur de tâches"),
        Subject::Exclusive => "OverSubscribe",
        Subject::Multithread => "ReqThreads",
    }
}
