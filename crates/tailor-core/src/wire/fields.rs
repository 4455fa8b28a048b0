//! The part of Slurm's `job_desc_msg_t` that a policy can see, as plain data.

use serde::{Deserialize, Serialize};

/// How the job was submitted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Client {
    /// sbatch, scrontab or slurmrestd: the controller holds the job's environment.
    #[default]
    Batch,
    /// srun or salloc, which the controller cannot tell apart.
    Interactive,
}

/// Whom the job's nodes may be shared with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sharing {
    /// `--exclusive`
    Exclusive,
    /// `--oversubscribe`
    Oversubscribe,
    /// `--exclusive=user`
    User,
    /// `--exclusive=mcs`
    Mcs,
    /// `--exclusive=topo`
    Topo,
}

/// A submission or an update, as it reaches the controller.
///
/// Fields carry Slurm's names and strings, with `None` for each unset marker. In an update,
/// `None` means unchanged and an empty string means cleared. The serialized form is the
/// `request` of the decision log, so its names are fixed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[expect(missing_docs, reason = "fields without a comment are exactly as in slurm.h")]
pub struct JobFields {
    pub client: Client,
    /// The component's index in a heterogeneous job.
    #[serde(skip_serializing_if = "is_unset")]
    pub het_job_offset: Option<u32>,

    #[serde(skip_serializing_if = "is_unset")]
    pub partition: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub qos: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub account: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub features: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub prefer: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub licenses: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub reservation: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub req_nodes: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub exc_nodes: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub comment: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub admin_comment: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub wckey: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub work_dir: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub std_out: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub std_err: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub array_inx: Option<String>,

    #[serde(skip_serializing_if = "is_unset")]
    pub tres_per_job: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub tres_per_node: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub tres_per_socket: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub tres_per_task: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub mem_per_tres: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub cpus_per_tres: Option<String>,

    /// `pn_min_memory` in MiB when its `MEM_PER_CPU` bit is clear; 0 is the whole node.
    #[serde(skip_serializing_if = "is_unset")]
    pub mem_per_node: Option<u64>,
    /// `pn_min_memory` in MiB when its `MEM_PER_CPU` bit is set.
    #[serde(skip_serializing_if = "is_unset")]
    pub mem_per_cpu: Option<u64>,

    #[serde(skip_serializing_if = "is_unset")]
    pub cpus_per_task: Option<u16>,
    /// The `JOB_CPUS_SET` bit.
    #[serde(skip_serializing_if = "is_unset")]
    pub cpus_set: bool,
    #[serde(skip_serializing_if = "is_unset")]
    pub pn_min_cpus: Option<u16>,
    #[serde(skip_serializing_if = "is_unset")]
    pub min_cpus: Option<u32>,
    #[serde(skip_serializing_if = "is_unset")]
    pub num_tasks: Option<u32>,
    /// The `JOB_NTASKS_SET` bit.
    #[serde(skip_serializing_if = "is_unset")]
    pub ntasks_set: bool,
    #[serde(skip_serializing_if = "is_unset")]
    pub ntasks_per_node: Option<u16>,
    #[serde(skip_serializing_if = "is_unset")]
    pub ntasks_per_tres: Option<u16>,
    /// `--hint=multithread` arrives as [`JobFields::ANY_TASKS_PER_CORE`].
    #[serde(skip_serializing_if = "is_unset")]
    pub ntasks_per_core: Option<u16>,
    #[serde(skip_serializing_if = "is_unset")]
    pub threads_per_core: Option<u16>,
    #[serde(skip_serializing_if = "is_unset")]
    pub sockets_per_node: Option<u16>,
    #[serde(skip_serializing_if = "is_unset")]
    pub min_nodes: Option<u32>,
    #[serde(skip_serializing_if = "is_unset")]
    pub max_nodes: Option<u32>,

    /// Minutes, or [`JobFields::UNLIMITED_TIME`].
    #[serde(skip_serializing_if = "is_unset")]
    pub time_limit: Option<u32>,
    #[serde(skip_serializing_if = "is_unset")]
    pub time_min: Option<u32>,
    #[serde(skip_serializing_if = "is_unset")]
    pub shared: Option<Sharing>,
    #[serde(skip_serializing_if = "is_unset")]
    pub requeue: Option<bool>,
    #[serde(skip_serializing_if = "is_unset")]
    pub overcommit: bool,
    /// As the user wrote it, without Slurm's `NICE_OFFSET`.
    #[serde(skip_serializing_if = "is_unset")]
    pub nice: Option<i32>,
}

impl JobFields {
    /// Slurm's `INFINITE`, which `--time=0` becomes.
    pub const UNLIMITED_TIME: u32 = u32::MAX;
    /// Slurm's `INFINITE16`.
    pub const ANY_TASKS_PER_CORE: u16 = u16::MAX;
}

fn is_unset<T: Default + PartialEq>(field: &T) -> bool {
    *field == T::default()
}
