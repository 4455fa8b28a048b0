//! The environment variables that stand for options.

use super::given::{Given, Source};
use super::options::{ALL, Argument, Programs, SBATCH, SRUN, includes};
use super::{Environment, Program, Refusal, values};

/// Each variable's name after its program's prefix, the option, and who reads it.
/// Only those that bear on what a policy sees are here.
const PREFIXED: &[(&str, &str, Programs)] = &[
    ("ACCOUNT", "account", ALL),
    ("ARRAY_INX", "array", SBATCH),
    ("CLUSTERS", "clusters", ALL),
    ("CONSTRAINT", "constraint", ALL),
    ("CPU_BIND", "cpu-bind", SRUN),
    ("CPUS_PER_GPU", "cpus-per-gpu", ALL),
    ("DISTRIBUTION", "distribution", SBATCH | SRUN),
    ("ERROR", "error", SBATCH),
    ("EXCLUSIVE", "exclusive", ALL),
    ("EXPORT", "export", SBATCH),
    ("GPUS", "gpus", ALL),
    ("GPUS_PER_NODE", "gpus-per-node", ALL),
    ("GPUS_PER_SOCKET", "gpus-per-socket", ALL),
    ("GPUS_PER_TASK", "gpus-per-task", ALL),
    ("GRES", "gres", ALL),
    ("HINT", "hint", ALL),
    ("JOB_NAME", "job-name", SBATCH | SRUN),
    ("JOB_NUM_NODES", "nodes", SRUN),
    ("MEM_PER_CPU", "mem-per-cpu", ALL),
    ("MEM_PER_GPU", "mem-per-gpu", ALL),
    ("MEM_PER_NODE", "mem", ALL),
    ("NCORES_PER_SOCKET", "cores-per-socket", SRUN),
    ("NO_REQUEUE", "no-requeue", SBATCH),
    ("NPROCS", "ntasks", SRUN),
    ("NSOCKETS_PER_NODE", "sockets-per-node", SRUN),
    ("NTASKS", "ntasks", SRUN),
    ("NTASKS_PER_CORE", "ntasks-per-core", SRUN),
    ("NTASKS_PER_GPU", "ntasks-per-gpu", SRUN),
    ("NTASKS_PER_NODE", "ntasks-per-node", SRUN),
    ("NTASKS_PER_TRES", "ntasks-per-tres", SRUN),
    ("OUTPUT", "output", SBATCH),
    ("OVERCOMMIT", "overcommit", ALL),
    ("PARTITION", "partition", ALL),
    ("QOS", "qos", ALL),
    ("REMOTE_CWD", "chdir", SRUN),
    ("REQUEUE", "requeue", SBATCH),
    ("RESERVATION", "reservation", ALL),
    ("THREADS_PER_CORE", "threads-per-core", ALL),
    ("TIMELIMIT", "time", ALL),
    ("TRES_PER_TASK", "tres-per-task", ALL),
    ("WCKEY", "wckey", ALL),
    ("WORKING_DIR", "chdir", SRUN),
];

/// The variables of `env` that `program` takes for options: name, option and value.
pub fn prefixed(
    env: &Environment,
    program: Program,
) -> impl Iterator<Item = (&str, &'static str, &str)> {
    let prefix = match program {
        Program::Sbatch => "SBATCH_",
        Program::Srun => "SLURM_",
        Program::Salloc => "SALLOC_",
    };
    env.iter().filter_map(move |(name, value)| {
        let suffix = name.strip_prefix(prefix)?;
        let (_, option, _) =
            PREFIXED.iter().find(|entry| entry.0 == suffix && includes(entry.2, program))?;
        Some((name.as_str(), *option, value.as_str()))
    })
}

/// Applies the variables, which outweigh the script and yield to the command line.
pub fn read(given: &mut Given<'_>) -> Result<(), Refusal> {
    let invocation = given.invocation;
    let named =
        |name: &'static str, option| Some((name, option, invocation.env.get(name)?.as_str()));
    let exported_hint = given.exported_hint.clone();
    let hint = match &exported_hint {
        Some(hint) => Some(("SLURM_HINT", "hint", hint.as_str())),
        None => named("SLURM_HINT", "hint"),
    };
    let (before, after) = match invocation.program {
        Program::Sbatch => (hint, None),
        Program::Srun => (named(invocation.release.step_cpus_variable(), "cpus-per-task"), None),
        Program::Salloc => (None, hint),
    };
    let variables = before.into_iter().chain(named("SLURM_CLUSTERS", "clusters"));
    for (name, option, value) in
        variables.chain(prefixed(invocation.env, invocation.program)).chain(after)
    {
        let Some(spec) = given.spec(option) else { continue };
        if spec.argument == Argument::None && !is_true(value) {
            given.unset(option);
            continue;
        }
        given
            .set(spec, Some(value), Source::Variable)
            .map_err(|refusal| Refusal::new(format!("in {name}: {}", refusal.message)))?;
    }
    Ok(())
}

/// Whether a variable with this value turns its flag on.
pub fn is_true(value: &str) -> bool {
    value.is_empty()
        || value.eq_ignore_ascii_case("yes")
        || values::leading_number(value)
            .is_some_and(|(number, rest)| number != 0 && rest.is_empty())
}
