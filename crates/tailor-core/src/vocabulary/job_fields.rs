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

macro_rules! job_fields {
    ($($(#[$doc:meta])* $field:ident: $type:ty,)*) => {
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
            $($(#[$doc])* #[serde(skip_serializing_if = "crate::base::is_unset")] pub $field: $type,)*
        }
    };
}

job_fields! {
    /// The component's index in a heterogeneous job.
    het_job_offset: Option<u32>,
    /// An interactive job that srun did not submit, so that nothing is known of its steps.
    bare_allocation: bool,

    partition: Option<String>,
    qos: Option<String>,
    account: Option<String>,
    features: Option<String>,
    prefer: Option<String>,
    licenses: Option<String>,
    reservation: Option<String>,
    req_nodes: Option<String>,
    exc_nodes: Option<String>,
    name: Option<String>,
    comment: Option<String>,
    admin_comment: Option<String>,
    wckey: Option<String>,
    work_dir: Option<String>,
    std_out: Option<String>,
    std_err: Option<String>,
    array_inx: Option<String>,
    dependency: Option<String>,
    mail_user: Option<String>,
    /// As `--mail-type` spells it.
    mail_type: Option<String>,
    alloc_node: Option<String>,
    network: Option<String>,

    tres_per_job: Option<String>,
    tres_per_node: Option<String>,
    tres_per_socket: Option<String>,
    tres_per_task: Option<String>,
    mem_per_tres: Option<String>,
    cpus_per_tres: Option<String>,

    /// `pn_min_memory` in MiB when its `MEM_PER_CPU` bit is clear; 0 is the whole node.
    mem_per_node: Option<u64>,
    /// `pn_min_memory` in MiB when its `MEM_PER_CPU` bit is set.
    mem_per_cpu: Option<u64>,

    cpus_per_task: Option<u16>,
    /// The `JOB_CPUS_SET` bit.
    cpus_set: bool,
    pn_min_cpus: Option<u16>,
    min_cpus: Option<u32>,
    num_tasks: Option<u32>,
    /// The `JOB_NTASKS_SET` bit.
    ntasks_set: bool,
    ntasks_per_node: Option<u16>,
    ntasks_per_tres: Option<u16>,
    /// `--hint=multithread` arrives as [`JobFields::ANY_TASKS_PER_CORE`].
    ntasks_per_core: Option<u16>,
    threads_per_core: Option<u16>,
    ntasks_per_socket: Option<u16>,
    /// The `GRES_ENFORCE_BIND` bit.
    enforce_binding: bool,
    segment_size: Option<u16>,
    sockets_per_node: Option<u16>,
    cores_per_socket: Option<u16>,
    pn_min_tmp_disk: Option<u32>,
    req_switch: Option<u32>,
    min_nodes: Option<u32>,
    max_nodes: Option<u32>,
    /// The `SPREAD_JOB` bit.
    spread_job: bool,
    /// The `USE_MIN_NODES` bit.
    use_min_nodes: bool,
    /// A stored job's `JOB_IMPLICIT_MAX_NODES` bit: its most nodes follow its task count.
    implicit_max_nodes: bool,
    /// A count of cores, or of threads plus [`JobFields::THREAD_SPEC`].
    core_spec: Option<u16>,

    /// Minutes, or [`JobFields::UNLIMITED_TIME`].
    time_limit: Option<u32>,
    time_min: Option<u32>,
    shared: Option<Sharing>,
    requeue: Option<bool>,
    overcommit: bool,
    /// Whether `warn_signal` is set, as by `--signal`.
    has_signal: bool,
    /// Whether `deadline` is set.
    has_deadline: bool,
    /// As the user wrote it, without Slurm's `NICE_OFFSET`.
    nice: Option<i32>,

    /// Those of [`JobFields::OTHER_OPTIONS`] that an update sets.
    other_options: Vec<String>,
}

impl JobFields {
    /// What an update can change beside the fields above, by sbatch's names.
    pub const OTHER_OPTIONS: [&str; 10] = [
        "array",
        "begin",
        "cluster-constraint",
        "clusters",
        "contiguous",
        "deadline",
        "delay-boot",
        "input",
        "priority",
        "switches",
    ];
    /// Slurm's `INFINITE`, which `--time=0` becomes.
    pub const UNLIMITED_TIME: u32 = u32::MAX;
    /// Slurm's `INFINITE16`.
    pub const ANY_TASKS_PER_CORE: u16 = u16::MAX;
    /// Slurm's `CORE_SPEC_THREAD`.
    pub const THREAD_SPEC: u16 = 0x8000;
}
