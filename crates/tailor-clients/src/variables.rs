//! The environment variables that stand for options.

use crate::given::{Given, Source};
use crate::invocation::Environment;
use crate::options::{Argument, TABLE};
use crate::program::Program;
use crate::refusal::Refusal;
use crate::values;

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
        let spec = TABLE.iter().find(|spec| spec.has_variable(program, suffix))?;
        Some((name.as_str(), spec.name, value.as_str()))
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
