use super::{Check, Found, rerun};
use crate::base::language::Language;
use crate::base::sizing;
use crate::base::units::Minutes;
use crate::cluster::past::Ending;
use crate::placement::Job;
use crate::vocabulary::Field;

pub static CHECK: Check = Check {
    name: "repeat-timeout",
    is_named_only: true,
    explanation: |language| match language {
        Language::English => {
            "The last run of this job was stopped at its time limit, and this one asks for no more \
            time, CPUs or nodes. The hint doubles the time, within Slurm's limits. The check is \
            silent for srun and salloc, and for a job that may go on from a checkpoint: one that \
            has `--signal`, waits for another's end, is submitted by a job, speaks of checkpoints \
            in its script, or has timed out twice running."
        }
        Language::French => {
            "La dernière exécution de ce travail a été arrêtée à sa limite de durée, et celle-ci ne \
            demande pas plus de temps, de CPU ni de nœuds. Le conseil double la durée, dans les \
            limites de Slurm. Rien n'est signalé pour srun et salloc, ni pour un travail qui peut \
            repartir d'un point de reprise : il a `--signal`, attend la fin d'un autre, est soumis \
            par un travail, parle de reprise dans son script, ou a atteint sa limite deux fois de \
            suite."
        }
    },
    mistakes: &[
        "#SBATCH --job-name=simulate --time=4:00:00\n./simulate  # was stopped after 4 hours last time",
        "#SBATCH -J simulate -t 60 --dependency=afterok:12\n./simulate",
        "#SBATCH -J fold -p long -t 5-0\n./fold",
        "#SBATCH -J relax -p long\n./relax",
    ],
    sound: &[
        "#SBATCH --job-name=simulate --time=8:00:00\n./simulate",
        "#SBATCH -J simulate -t 240 -c 8\n./simulate",
        "#SBATCH -J simulate -t 240 --signal=B:USR1@120\n./simulate",
        "#SBATCH -J simulate -t 240 --dependency=afterany:12\n./simulate",
        "#SBATCH -J simulate -t 240\n./simulate --resume",
        "#SBATCH -J chain -t 240\n./simulate",
    ],
    test,
};

/// In a script, these suggest that it goes on where the last run stopped.
const RESUMING: [&str; 6] = ["checkpoint", "ckpt", "resume", "restart", "dmtcp", "-cpi"];
/// Dependencies that let a job start after one that timed out.
const CHAINING: [&str; 3] = ["afterany", "afternotok", "singleton"];

pub struct RepeatTimeout {
    pub run: u32,
    pub had: Minutes,
    /// `None` if the job can have no more.
    pub longer: Option<Minutes>,
}

fn test(job: &Job<'_>) -> Option<Found> {
    let history = rerun::history(job).filter(|it| it.last.ending == Ending::TimedOut)?;
    let (run, had) = (history.last, u64::from(history.last.time_limit));
    let is_no_more = rerun::time_limit(job)? <= had
        && job.shape.cpus <= run.cpus.into()
        && job.shape.nodes <= run.nodes.into();
    if !is_no_more || history.is_chain || may_mean_it(job) || !rerun::could_run(job) {
        return None;
    }
    let with = |time| rerun::changed(job, |options| options.time = Some(Minutes::saturating(time)));
    let longer = rerun::most_allowed(job, had, sizing::after_a_kill(had), with);
    let (had, longer) = (Minutes(run.time_limit), longer.map(Minutes::saturating));
    Some(Found::RepeatTimeout(RepeatTimeout { run: run.id, had, longer }))
}

/// Whether running out of time may be part of the plan.
fn may_mean_it(job: &Job<'_>) -> bool {
    let (request, dependency) = (job.request, job.options.text(Field::Dependency));
    request.is_interactive()
        || request.fields.has_signal
        || dependency.is_some_and(|list| CHAINING.iter().any(|kind| list.contains(kind)))
        || request.env("SLURM_JOB_ID").is_some()
        || request.script_text().is_some_and(|it| RESUMING.iter().any(|word| it.mentions(word)))
}
