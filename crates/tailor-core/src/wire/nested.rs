//! A job that another job submits inherits its variables, and with them what the plugin added.
//!
//! Those would size the new job's steps for its parent's allocation. So the plugin lists what it
//! adds in one more variable, and takes that out again when it comes back.

use super::Rewrite;
use crate::request::{Batch, Request};
use crate::vocabulary::JobFields;

/// The list. Its prefix carries it through `--export=NONE`, along with Slurm's own variables.
const ADDED: &str = "SLURM_TAILOR_ADDED";

/// Slurm sets one of these from a job's memory, and srun aborts if it finds two kinds.
pub(super) const MEMORY_VARIABLES: [&str; 2] = ["SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU"];

/// For a variable from which srun builds steps, whether sbatch set it for this very request.
fn is_own(fields: &JobFields, name: &str) -> Option<bool> {
    Some(match name {
        "SLURM_NTASKS" | "SLURM_NPROCS" => fields.ntasks_set,
        "SLURM_NTASKS_PER_NODE" => fields.ntasks_per_node.is_some(),
        "SLURM_NTASKS_PER_GPU" => fields.ntasks_per_tres.is_some(),
        "SLURM_CPUS_PER_TASK" => fields.cpus_per_task.is_some(),
        "SRUN_CPUS_PER_TASK" => false,
        "SLURM_TRES_PER_TASK" => fields.tres_per_task.is_some(),
        "SLURM_CPUS_PER_GPU" => fields.cpus_per_tres.is_some(),
        "SLURM_MEM_PER_GPU" => fields.mem_per_tres.is_some(),
        "SLURM_THREADS_PER_CORE" => fields.threads_per_core.is_some(),
        "SLURM_GPUS" => fields.tres_per_job.is_some(),
        "SLURM_GPUS_PER_NODE" => fields.tres_per_node.is_some(),
        "SLURM_GPUS_PER_SOCKET" => fields.tres_per_socket.is_some(),
        "SLURM_GPUS_PER_TASK" => fields.tres_per_task.is_some(),
        "SLURM_JOB_NAME" => true,
        _ => return None,
    })
}

/// A value as the list holds it.
fn listed(value: &str) -> String {
    value.replace([';', '\n'], " ")
}

/// The variables that the job has only because the plugin gave them to its parent.
pub(super) fn inherited(fields: &JobFields, batch: &dyn Batch) -> Vec<String> {
    let Some(list) = batch.env(ADDED) else { return Vec::new() };
    let is_inherited = |&(name, value): &(&str, &str)| match is_own(fields, name) {
        Some(is_own) => !is_own,
        // With another value, it is the script that set it.
        None => !name.is_empty() && batch.env(name).is_some_and(|now| listed(&now) == value),
    };
    // No rule adds as many, and each costs a search of the environment.
    let entries = list.split(';').take(64).map(|it| it.split_once('=').unwrap_or((it, "")));
    entries.filter(is_inherited).map(|(name, _)| name).chain([ADDED]).map(str::to_owned).collect()
}

impl Request<'_> {
    /// Whether the job brings variables that size its steps, and that its options do not explain.
    pub(crate) fn has_stray_sizes(&self) -> bool {
        let sizes = [
            "SLURM_NTASKS",
            "SLURM_NTASKS_PER_NODE",
            "SLURM_NTASKS_PER_GPU",
            "SLURM_CPUS_PER_TASK",
            "SRUN_CPUS_PER_TASK",
            "SLURM_TRES_PER_TASK",
            "SLURM_CPUS_PER_GPU",
            "SLURM_THREADS_PER_CORE",
        ];
        let is_stray = |name| is_own(&self.fields, name) == Some(false) && self.env(name).is_some();
        sizes.into_iter().any(is_stray)
    }

    /// Whether it has the variable for its parent's memory, which Slurm sets again if it applies.
    pub(crate) fn has_parents_memory(&self) -> bool {
        self.env("SLURM_JOB_ID").is_some()
            && MEMORY_VARIABLES.iter().any(|name| self.env(name).is_some())
    }
}

impl Rewrite {
    /// Deletes the variables that Slurm derived from the memory of another job.
    pub(crate) fn forget_memory(&mut self, request: &Request<'_>) {
        for name in MEMORY_VARIABLES.into_iter().filter(|name| request.env(name).is_some()) {
            self.set_variable(name, None);
        }
    }

    /// Lists the variables that this sets, and those that Slurm will set because of it.
    pub(crate) fn list_additions(&mut self, request: &Request<'_>) {
        let (old, new) = (&*request.fields, &self.fields);
        let set = self.env.iter().filter_map(|(name, value)| {
            let value = listed(value.as_ref()?);
            Some(if is_own(old, name).is_some() { name.clone() } else { format!("{name}={value}") })
        });
        let by_slurm = [
            ("SLURM_NTASKS", old.ntasks_per_node != new.ntasks_per_node),
            ("SLURM_NPROCS", old.ntasks_per_node != new.ntasks_per_node),
            ("SLURM_NPROCS", old.num_tasks != new.num_tasks),
            ("SLURM_TRES_PER_TASK", old.tres_per_task != new.tres_per_task),
            ("SLURM_THREADS_PER_CORE", old.threads_per_core != new.threads_per_core),
        ];
        let by_slurm = by_slurm.into_iter().filter(|&(_, is_set)| is_set && request.steps_follow());
        let mut entries = Vec::from_iter(set.chain(by_slurm.map(|(name, _)| name.to_owned())));
        entries.sort();
        entries.dedup();
        if !entries.is_empty() {
            self.set_variable(ADDED, Some(entries.join(";")));
        }
    }
}
