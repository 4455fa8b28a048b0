use super::{Check, Found, rerun};
use crate::base::language::Language;
use crate::base::sizing;
use crate::base::units::Memory;
use crate::placement::Job;
use crate::request::{Edit, MemoryRequest};

pub static CHECK: Check = Check {
    name: "unused-memory",
    is_named_only: true,
    explanation: |language| match language {
        Language::English => {
            "Of this job's last 20 runs, five or more succeeded with this same request, and no run \
            used more than 1.5 times as much memory as the smallest of those. The hint is 1.5 times \
            the highest peak, and is given only if that halves the request and saves 1G. The check \
            is silent for a default, an exclusive job, and a job on several nodes."
        }
        Language::French => {
            "Sur les 20 dernières exécutions de ce travail, au moins cinq ont réussi avec cette même \
            demande, et aucune n'a utilisé plus de 1,5 fois la mémoire de la plus sobre d'entre \
            elles. Le conseil vaut 1,5 fois le pic le plus haut, et n'est donné que s'il divise la \
            demande par deux et libère 1G. Rien n'est signalé pour une valeur par défaut, un \
            travail exclusif ou un travail sur plusieurs nœuds."
        }
    },
    mistakes: &[
        "#SBATCH --job-name=count -c 8 --mem=64G\n./count  # has used about 6G, six times",
        "#SBATCH -J count -c 8 --mem-per-cpu=8G\n./count",
        "#SBATCH -J plot -c 8 --mem-per-cpu=8G\n./plot",
    ],
    sound: &[
        "#SBATCH --job-name=count -c 8 --mem=9G\n./count",
        "#SBATCH -J count -c 8 --mem=100G\n./count",
        "#SBATCH -J count -c 16 --mem=64G\n./count",
        "#SBATCH -J count -c 8 --mem=64G --exclusive\n./count",
        "#SBATCH -J uneven -c 8 --mem=64G\n./count",
        "#SBATCH -J young -c 8 --mem=64G\n./count",
        "#SBATCH -J brief -c 8 --mem=64G\n./count",
    ],
    test,
};

pub struct UnusedMemory {
    pub runs: u8,
    pub peak: Memory,
    pub booked: Memory,
    /// What the job has in all after `remedy`.
    pub enough: Memory,
    pub remedy: Vec<Edit>,
}

fn test(job: &Job<'_>) -> Option<Found> {
    let (history, memory) = rerun::habit(job)?;
    let enough = rerun::less_memory(job, history)?;
    // A figure per CPU would be too little for a user who also follows `unused-cpus`.
    let is_per_cpu = matches!(job.options.memory, Some(MemoryRequest::PerCpu(_)));
    let (spelling, count): (fn(_) -> _, _) = match rerun::fewer_cpus(job, history) {
        Some(_) if is_per_cpu => (MemoryRequest::PerNode, 1),
        _ => (memory.spelling, memory.count),
    };
    let each = sizing::round_up(enough.div_ceil(count));
    let peak = u64::from(history.steady_peak?);
    let total = each.saturating_mul(count);
    let wanted = rerun::changed(job, |options| options.memory = Some(spelling(Memory(each))));
    (total <= memory.now.saturating_mul(memory.count) / 2).then_some(Found::UnusedMemory(
        UnusedMemory {
            runs: history.alike,
            peak: Memory(if peak < 10 * Memory::G { peak } else { sizing::round_up(peak) }),
            booked: Memory(history.last.granted.into()),
            enough: Memory(total),
            remedy: job.request.edits(&job.options, &wanted),
        },
    ))
}
