use super::evidence::{MAX_RESOLVED, options, resolved, runs_one_process, variable};
use super::{Check, Found};
use crate::base::language::Language;
use crate::placement::Job;
use crate::request::{Edit, NodeRange, Options, Per};
use crate::script::{Command, ScriptText};

pub static CHECK: Check = Check {
    name: "tasks-for-threads",
    is_named_only: false,
    explanation: |language| match language {
        Language::English => {
            "The job asks for several tasks, which are copies of a program, but nothing in the \
            script starts copies and its program wants threads. Either the script reads \
            `$SLURM_CPUS_PER_TASK`, which is then empty, or the tasks may be spread over several \
            nodes, of which the program can use only the first. The check is silent if the script \
            may start several processes: with srun, mpirun, parallel, `&` or another script."
        }
        Language::French => {
            "Le travail demande plusieurs tâches, c'est-à-dire des copies d'un programme, mais rien \
            dans le script n'en lance, et son programme attend des threads. Soit le script lit \
            `$SLURM_CPUS_PER_TASK`, qui est alors vide, soit les tâches peuvent être réparties sur \
            plusieurs nœuds, dont le programme n'utilise que le premier. Rien n'est signalé si le \
            script peut lancer plusieurs processus : avec srun, mpirun, parallel, `&` ou un autre \
            script."
        }
    },
    mistakes: &[
        "#SBATCH --ntasks=8\nbowtie2 --threads $SLURM_CPUS_PER_TASK -x genome -U reads.fq",
        "#SBATCH -N1 --ntasks-per-node=8\nexport OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK}\n./solve",
        "#SBATCH -n 8\nSTAR --runThreadN 8",
        "#SBATCH -n 8\nT=8\nbwa mem -t $T ref.fa reads.fq",
        "#SBATCH -N2 -n 16\nsamtools sort -@ $SLURM_NTASKS in.bam",
    ],
    sound: &[
        "#SBATCH --cpus-per-task=8\nbowtie2 --threads $SLURM_CPUS_PER_TASK -x genome -U reads.fq",
        "#SBATCH -N1 -n 8\nbowtie2 --threads 8",
        "#SBATCH -p one-node -n 8\nbowtie2 --threads 8",
        "#SBATCH -n 8\nexport OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK\nsrun ./solve",
        "#SBATCH -n 8\nRUN='mpirun -np 8'\nexport OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK\n$RUN ./solve",
        "#SBATCH -n 8\nfor f in *.fq; do bowtie2 --threads 8 $f & done; wait",
        "#SBATCH -n 8\nbash step.sh --threads 8",
        "#SBATCH -n 8\necho $SLURM_CPUS_PER_TASK\n./solve -t 300",
        "#SBATCH -n 8\nexport OMP_NUM_THREADS=1\norca job.inp",
        "#SBATCH -n 4 -c 8\n./solve --threads $SLURM_CPUS_PER_TASK",
    ],
    test,
};

pub struct TasksForThreads {
    pub tasks: u64,
    pub line: u32,
    /// The line reads `$SLURM_CPUS_PER_TASK`. Otherwise it counts on CPUs of other nodes.
    pub reads_empty_variable: bool,
    pub remedy: Vec<Edit>,
}

fn test(job: &Job<'_>) -> Option<Found> {
    let (options, shape) = (&job.options, &job.shape);
    let has_bare_tasks = shape.tasks > 1
        && shape.cpus == shape.tasks
        && options.ntasks.or(options.ntasks_per_node).is_some()
        && options.ntasks_per_gpu.is_none()
        && options.gpus_per(Per::Task).next().is_none()
        && job.request.steps_follow();
    let script = has_bare_tasks.then(|| job.request.script_text())??;
    let mut commands = script.commands()?.filter(|command| !command.only_quotes());
    let is_empty = options.cpus_per_task.is_none() && script.mentions(CPUS_PER_TASK);
    let reader = is_empty.then(|| commands.clone().find(|&it| reads_cpus_per_task(it))).flatten();
    let is_kept_together = shape.nodes_are_settled
        || options.is_exclusive()
        || job.terms().is_some_and(|all| {
            all.iter()
                .all(|terms| terms.partition.max_nodes == Some(1) || terms.partition.exclusive)
        });
    let is_spread = shape.nodes > 1 || !is_kept_together;
    let mut budget = MAX_RESOLVED;
    let command = reader.or_else(|| {
        is_spread
            .then(|| commands.find(|&it| counts_on_all(script, it, shape.tasks, &mut budget)))?
    })?;
    runs_one_process(job, script).then_some(())?;

    let mut wanted = Options::clone(options);
    wanted.set_cpus(Some(shape.tasks_per_node), None);
    (wanted.ntasks, wanted.ntasks_per_node) = (Some(1), None);
    wanted.nodes = options.nodes.map(|_| NodeRange { min: 1, max: Some(1) });
    Some(Found::TasksForThreads(TasksForThreads {
        tasks: shape.tasks,
        line: script.line(command.offset),
        reads_empty_variable: reader.is_some(),
        remedy: job.request.edits(options, &wanted),
    }))
}

const CPUS_PER_TASK: &str = "SLURM_CPUS_PER_TASK";

/// A fallback, as in `${SLURM_CPUS_PER_TASK:-8}`, shows that the author knows.
fn reads_cpus_per_task(command: Command<'_>) -> bool {
    let reads = |word: &str| word.rsplit('=').next().and_then(variable) == Some(CPUS_PER_TASK);
    !command.is_conditional && command.words().any(reads)
}

/// Whether it gives a program as many threads as the job has tasks.
fn counts_on_all<'a>(
    script: ScriptText<'a>,
    command: Command<'a>,
    tasks: u64,
    budget: &mut usize,
) -> bool {
    let of_openmp = command.assignments().filter(|(name, _)| *name == "OMP_NUM_THREADS");
    let given = options(command.arguments()).filter(|(option, _)| {
        let name = option.trim_start_matches('-');
        matches!(name, "t" | "T" | "p" | "@" | "cpu" | "cpus" | "cores")
            || name.contains("hread") && !name.contains("per")
    });
    of_openmp.chain(given).any(|(_, value)| {
        let is_variable = value.starts_with('$');
        let value = (!is_variable || *budget > 0).then(|| resolved(script, value)).flatten();
        *budget = budget.saturating_sub(is_variable.into());
        value.is_some_and(|value| {
            value.parse() == Ok(tasks)
                || matches!(variable(value), Some("SLURM_NTASKS" | "SLURM_NPROCS"))
        })
    })
}
