//! The environment that sbatch sends with a job.

use crate::given::Given;
use crate::invocation::{Component, Environment};
use crate::refusal::{Refusal, quoted};
use crate::values;

/// The part of the user's environment that `--export` and `--export-file` let through.
pub fn exported(given: &Given<'_>) -> Result<Environment, Refusal> {
    let invocation = given.invocation;
    let mut env = Environment::new();
    let is_slurms = |name: &str| name.starts_with("SLURM");
    let copy = |env: &mut Environment, wanted: &dyn Fn(&str) -> bool| {
        let variables = invocation.env.iter().filter(|(name, _)| wanted(name));
        env.extend(variables.map(|(name, value)| (name.clone(), value.clone())));
    };
    let assign = |env: &mut Environment, text: &str| {
        env.extend(text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())));
    };

    if let Some(path) = given.text("export-file") {
        let text = (invocation.read_file)(path).ok_or_else(|| {
            given.refusal(&["export-file"], format!("{} cannot be read", quoted(path)))
        })?;
        text.split('\0').for_each(|assignment| assign(&mut env, assignment));
        return Ok(env);
    }
    let mut quote = None;
    let separates = |c: char| {
        match quote {
            None if c == '"' || c == '\'' => quote = Some(c),
            Some(open) if open == c => quote = None,
            _ => {}
        }
        c == ',' && quote.is_none()
    };
    for item in given.text("export").unwrap_or("ALL").split(separates) {
        if item.contains('=') {
            assign(&mut env, item);
        } else {
            copy(&mut env, &|name| name == item || item.eq_ignore_ascii_case("ALL"));
        }
    }
    copy(&mut env, &is_slurms);
    Ok(env)
}

/// Adds the variables in which sbatch describes the newest component to the steps inside it.
///
/// They all go to the first component. In a heterogeneous job their names end in its `group`.
pub fn describe_request(given: &Given<'_>, components: &mut [Component], group: Option<usize>) {
    let Some(Component { fields, .. }) = components.last() else { return };
    let number = |count: Option<u32>| count.map(|count| count.to_string());
    let memory = given.text("mem-per-gpu").and_then(values::mebibytes);
    let invocation = given.invocation;
    let cpus = fields.cpus_per_task.filter(|_| fields.cpus_set).map(u32::from);
    let variables = [
        ("SLURM_CPUS_PER_GPU", number(given.count("cpus-per-gpu"))),
        ("SLURM_CPUS_PER_TASK", number(cpus)),
        ("SLURM_GPUS", given.string("gpus")),
        ("SLURM_GPUS_PER_NODE", given.string("gpus-per-node")),
        ("SLURM_GPUS_PER_SOCKET", given.string("gpus-per-socket")),
        (
            "SLURM_GPUS_PER_TASK",
            given.string("gpus-per-task").filter(|_| !invocation.since(23, 11)),
        ),
        ("SLURM_MEM_PER_GPU", memory.map(|mebibytes| mebibytes.to_string())),
        ("SLURM_NTASKS", number(fields.num_tasks.filter(|_| fields.ntasks_set))),
        ("SLURM_NTASKS_PER_GPU", number(given.count("ntasks-per-gpu"))),
        ("SLURM_NTASKS_PER_NODE", number(given.count("ntasks-per-node"))),
        ("SLURM_THREADS_PER_CORE", number(fields.threads_per_core.map(u32::from))),
        ("SLURM_TRES_PER_TASK", fields.tres_per_task.clone().filter(|_| invocation.since(23, 11))),
    ];
    for (name, value) in variables {
        let Some(value) = value else { continue };
        let name = group.map_or_else(|| name.to_owned(), |n| format!("{name}_HET_GROUP_{n}"));
        components[0].env.insert(name, value);
    }
    if let Some(hint) = &given.exported_hint {
        components[0].env.insert("SLURM_HINT".to_owned(), hint.clone());
    }
}
