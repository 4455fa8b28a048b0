//! The job steps that a script starts, and what each says of its own size.
//!
//! A program that the script calls is taken to start none.

use super::launch::{is_python_environment, is_shell, launched_by_srun, without_prefixes};
use super::words::{Words, file_name};

/// A script with more kinds of step than this is not followed.
const MAX_STEPS: usize = 32;

/// The options of srun that have no bearing on how many tasks fit.
#[rustfmt::skip]
const NEUTRAL_OPTIONS: &[&str] = &[
    "A", "D", "E", "I", "J", "K", "Q", "W", "X", "e", "i", "k", "l", "o", "p", "t", "u", "v",
    "account", "bcast", "chdir", "comment", "cpu-freq", "disable-status", "error", "exact",
    "exclusive", "gpu-bind", "gpu-freq", "het-group", "immediate", "input", "job-name",
    "kill-on-bad-exit", "label", "mem-bind", "mpi", "no-kill", "open-mode", "output", "overlap",
    "partition", "preserve-env", "propagate", "pty", "quiet", "signal", "task-epilog",
    "task-prolog", "time", "unbuffered", "verbose", "wait",
];

/// The variables of srun that have none either.
const NEUTRAL_VARIABLES: [&str; 4] = ["CPU_BIND", "EXPORT_ENV", "MPI_TYPE", "UNBUFFEREDIO"];

/// One kind of step. A count is `None` where the step takes the job's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Step {
    pub tasks: Option<u64>,
    pub tasks_per_node: Option<u64>,
    pub nodes: Option<u64>,
    pub cpus_per_task: Option<u64>,
    /// One of MPI's own launchers, which starts a process for each slot of the job.
    pub fills_slots: bool,
    pub states_gpus: bool,
    pub states_memory: bool,
    /// Something else may size it, or it may not be all that is started.
    pub is_unknown: bool,
}

impl Step {
    pub fn unknown() -> Self {
        Self { is_unknown: true, ..Self::default() }
    }

    fn of_srun(arguments: Words<'_>) -> Self {
        let mut step = Self::default();
        let (_, doubtful) = launched_by_srun(arguments, |name, value| {
            step.take(std::str::from_utf8(name).unwrap_or_default(), value);
        });
        Self { is_unknown: step.is_unknown || doubtful, ..step }
    }

    fn take(&mut self, option: &str, value: &[u8]) {
        let (count, restating): (_, &[&str]) = match option {
            "n" | "ntasks" => (&mut self.tasks, &["SLURM_NTASKS", "SLURM_NPROCS"]),
            "ntasks-per-node" => (&mut self.tasks_per_node, &["SLURM_NTASKS_PER_NODE"]),
            "N" | "nodes" => (&mut self.nodes, &["SLURM_NNODES", "SLURM_JOB_NUM_NODES"]),
            "c" | "cpus-per-task" => (&mut self.cpus_per_task, &["SLURM_CPUS_PER_TASK"]),
            "G" | "gpus" | "gpus-per-node" | "gres" => return self.states_gpus = true,
            "mem" if value == b"0" => return,
            "mem" | "mem-per-cpu" | "mem-per-gpu" => return self.states_memory = true,
            "cpu-bind" | "cpu_bind" if matches!(value, b"none" | b"no" | b"verbose") => return,
            "export" if value.starts_with(b"ALL") => return,
            _ => {
                let is_neutral = NEUTRAL_OPTIONS.contains(&option) || option.contains("container");
                return self.is_unknown |= !is_neutral;
            }
        };
        *count = std::str::from_utf8(value).ok().and_then(|n| n.parse().ok()).filter(|&n| n > 0);
        self.is_unknown |= count.is_none() && !restating.iter().any(|name| expands(value, name));
    }
}

/// Adds the steps that a simple command starts.
pub(super) fn collect(words: Words<'_>, steps: &mut Vec<Step>) {
    let mut add = |step| {
        let step = if steps.len() < MAX_STEPS { step } else { Step::unknown() };
        if !steps.contains(&step) {
            steps.push(step);
        }
    };
    let command = without_prefixes(words);
    let program = command.first().map(file_name).unwrap_or_default();
    let arguments = command.skip(1);
    let before = words.iter().take(words.list.len().saturating_sub(command.list.len()));
    let exported = arguments.iter().filter(|_| matches!(program, b"export" | b"unset"));
    if before.chain(exported).any(|(_, text)| resizes_steps(text) || names_a_launcher(text)) {
        add(Step::unknown());
    }
    let first = arguments.first().unwrap_or_default();
    match program {
        b"srun" => {
            for list in arguments.list.split(|word| command.text(word) == b":") {
                add(Step::of_srun(Words { list, ..command }));
            }
        }
        _ if is_mpi_launcher(program) => add(Step { fills_slots: true, ..Step::default() }),
        // A job that it submits is cleared of what was added here, unless another cluster gets it.
        b"sbatch" if !arguments.iter().any(|(_, text)| names_a_cluster(text)) => {}
        b"echo" | b"printf" | b"which" | b"type" | b"module" | b"ml" => {}
        b"source" | b"." if sets_up_the_shell(first) => {}
        b"eval" if first == b"$(conda)" => {}
        b"source" | b"." | b"eval" | b"sbatch" => add(Step::unknown()),
        // The script's own arguments, or a shell that reads its commands from a here-document.
        [b'$', b'@' | b'*' | b'1'..=b'9', ..] | [b'$', b'{', b'@' | b'*' | b'1'..=b'9', ..] => {
            add(Step::unknown());
        }
        _ if is_shell(program) && first.is_empty() => add(Step::unknown()),
        _ if command.iter().any(|(_, text)| names_a_launcher(text)) => add(Step::unknown()),
        _ => {}
    }
}

fn is_mpi_launcher(program: &[u8]) -> bool {
    program.starts_with(b"mpirun") || program.starts_with(b"mpiexec")
}

/// As in `timeout 60 srun …`, `bash -c 'srun …'` and `RUN="srun -c2"`.
fn names_a_launcher(text: &[u8]) -> bool {
    text.split(|byte| !byte.is_ascii_alphanumeric() && b" \t\n/=;|&('\"".contains(byte))
        .any(|word| matches!(word, b"srun" | b"salloc") || is_mpi_launcher(word))
}

fn names_a_cluster(option: &[u8]) -> bool {
    option.starts_with(b"-M") || option.starts_with(b"--cluster")
}

/// Whether the word sets or removes a variable from which srun may size a step.
fn resizes_steps(word: &[u8]) -> bool {
    if let Some(value) = word.strip_prefix(b"SRUN_CPUS_PER_TASK=") {
        return !expands(value, "SLURM_CPUS_PER_TASK");
    }
    let name = word.strip_prefix(b"SLURM_").or(word.strip_prefix(b"SRUN_"));
    name.is_some_and(|name| !NEUTRAL_VARIABLES.iter().any(|it| name.starts_with(it.as_bytes())))
}

/// Whether `text` is the value of that variable, and nothing else.
fn expands(text: &[u8], variable: &str) -> bool {
    let braced = text.strip_prefix(b"${").and_then(|rest| rest.strip_suffix(b"}"));
    braced.or(text.strip_prefix(b"$")) == Some(variable.as_bytes())
}

/// Whether a sourced file is one of those that only prepare an environment.
fn sets_up_the_shell(path: &[u8]) -> bool {
    let is_profile = matches!(file_name(path), b".bashrc" | b".bash_profile" | b".profile");
    let is_of_modules = memchr::memmem::find(path, b"/init/").is_some();
    is_profile || is_of_modules || path.starts_with(b"/etc/") || is_python_environment(path)
}
