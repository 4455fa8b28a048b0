use super::{Check, Found, rerun};
use crate::base::language::Language;
use crate::base::units::Memory;
use crate::placement::Job;
use crate::request::{Edit, MemoryRequest};

pub static CHECK: Check = Check {
    name: "unused-cpus",
    is_named_only: true,
    explanation: |language| match language {
        Language::English => {
            "Of this job's last 20 runs, five or more succeeded with this same request, and kept \
            about as few of their `--cpus-per-task` busy. The hint is a quarter above the busiest \
            run's average, and is given only if that halves the request and saves two CPUs. Where \
            memory follows the CPUs, it gives `--mem` too. An average hides a parallel phase, so \
            the check is silent unless the longest run would fit twice in the time limit. So it is \
            for several tasks and for an exclusive job."
        }
        Language::French => {
            "Sur les 20 dernières exécutions de ce travail, au moins cinq ont réussi avec cette même \
            demande, en occupant à peu près aussi peu de leurs `--cpus-per-task`. Le conseil dépasse \
            d'un quart la moyenne la plus haute, et n'est donné que s'il divise la demande par deux \
            et libère deux CPU. Si la mémoire dépend des CPU, il indique aussi `--mem`. Une moyenne \
            peut cacher une phase parallèle : rien n'est donc signalé si l'exécution la plus longue \
            ne tient pas deux fois dans la durée demandée, ni pour plusieurs tâches ou un travail \
            exclusif."
        }
    },
    mistakes: &[
        "#SBATCH --job-name=plot -c 8 --mem=64G\n./plot  # has kept one CPU busy, six times",
        "#SBATCH -J plot -c 8 --mem-per-cpu=8G\n./plot",
    ],
    sound: &[
        "#SBATCH --job-name=plot -c 1 --mem=64G\n./plot",
        "#SBATCH -J plot -c 8 --mem=64G --time=90\n./plot",
        "#SBATCH -J plot -n 8 --mem=64G\nsrun ./plot",
        "#SBATCH -J count -c 8 --mem=64G\n./count",
    ],
    test,
};

pub struct UnusedCpus {
    pub runs: u8,
    /// In the busiest run, on average.
    pub busy: f64,
    pub booked: u64,
    pub enough: u64,
    pub remedy: Vec<Edit>,
}

fn test(job: &Job<'_>) -> Option<Found> {
    let (history, _) = rerun::habit(job)?;
    let enough = rerun::fewer_cpus(job, history)?;
    let memory = rerun::less_memory(job, history).unwrap_or(history.last.granted.into());
    // At worst, the work of its parallel phase comes on top of the rest, and takes as long again.
    let has_time = rerun::time_limit(job)?.saturating_mul(60) >= 2 * u64::from(history.longest);
    // Slurm would put the CPUs back, to cover the memory.
    let mut caps = job.terms().into_iter().flatten().filter_map(|it| it.partition.max_mem_per_cpu);
    if !has_time || caps.any(|cap| cap.saturating_mul(enough) < memory) {
        return None;
    }
    let follows_cpus = matches!(rerun::memory(job)?, MemoryRequest::PerCpu(_));
    let wanted = rerun::changed(job, |options| {
        options.cpus_per_task = Some(enough);
        if follows_cpus {
            options.memory = Some(MemoryRequest::PerNode(Memory(memory)));
        }
    });
    let remedy = job.request.edits(&job.options, &wanted);
    rerun::could_run(&job.with(wanted)).then_some(Found::UnusedCpus(UnusedCpus {
        runs: history.alike,
        busy: f64::from(history.steady_busy?) / 100.0,
        booked: job.shape.cpus,
        enough,
        remedy,
    }))
}
