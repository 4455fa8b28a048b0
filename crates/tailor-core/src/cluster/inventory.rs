//! The cluster file: what Slurm knows of its nodes, partitions and settings.
//!
//! Sites store it and write it by hand for their tests, so a key may be added with a default, and
//! never renamed. Memory is in MiB and time in minutes. What is left out is unknown, or no limit.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::accounting::{Account, Qos, User};
use crate::request::Gres;

stored! {
    /// All that `tailor sync` finds out.
    Inventory {
        /// The version of the format.
        version: u32,
        /// The settings that change what an option means.
        settings: Settings,
        /// The nodes, with those that are alike taken together.
        nodes: Vec<NodeKind>,
        /// The partitions.
        partitions: BTreeMap<String, Partition>,
        /// Every QoS.
        qos: BTreeMap<String, Qos>,
        /// Every account.
        accounts: BTreeMap<String, Account>,
        /// The users that accounting knows, by login name.
        users: BTreeMap<String, User>,
        /// The reservations.
        reservations: BTreeMap<String, Reservation>,
        /// How many there are of each licence.
        licenses: BTreeMap<String, u64>,
    }

    /// Lines of slurm.conf.
    Settings {
        /// `SelectType`, without `select/`. Unstated, it is `cons_tres`.
        select_type: Option<String>,
        /// `SelectTypeParameters`, in capitals.
        select_type_parameters: Vec<String>,
        /// `EnforcePartLimits`, if it is `ALL` or `ANY`.
        enforce_part_limits: Option<String>,
        /// `AccountingStorageEnforce`, in lower case and with what each word implies.
        accounting_storage_enforce: Vec<String>,
        /// `AllowSpecResourcesUsage`
        allow_spec_resources_usage: bool,
        /// `SlurmUser`, by name.
        slurm_user: Option<String>,
        /// `SLURM_VERSION`, such as `24.11.5`. Unstated, it is a recent one.
        slurm_version: Option<String>,
        /// Whether a sibling cluster may run this one's jobs.
        federated: bool,
    }

    /// Nodes that differ in nothing but their names. Sizes leave out what Slurm keeps for the system.
    NodeKind {
        /// A host list.
        names: String,
        /// The partitions that hold them.
        partitions: Vec<String>,
        /// Sockets per node.
        sockets: Option<u64>,
        /// The most GPUs that gres.conf ties to one socket, if it ties any.
        gpus_per_socket: Option<u64>,
        /// The fewest cores that such a socket may have left for jobs.
        cores_per_socket: Option<u64>,
        /// Physical cores per node.
        cores: u64,
        /// Slurm's CPUs per core. Unstated, it is 1.
        threads: Option<u64>,
        /// RAM per node.
        mem: u64,
        /// `TmpDisk`
        tmp: Option<u64>,
        /// The features that they have or can be given.
        features: Vec<String>,
        /// How many a node has of each generic resource, as `name` or `name:type`.
        gres: BTreeMap<String, u64>,
    }

    /// A partition. Its defaults and caps of memory are the cluster's where it has none of its own.
    #[expect(missing_docs, reason = "fields without a comment are as in slurm.conf")]
    Partition {
        default: bool,
        hidden: bool,
        /// `DOWN`, `DRAIN` or `INACTIVE`, if it is not up.
        state: Option<String>,
        /// Whether it has nodes that Slurm does not describe, such as cloud nodes that are off.
        has_unknown_nodes: bool,
        /// Whether every job gets whole nodes.
        exclusive: bool,
        /// Its own `SelectTypeParameters`, in capitals.
        select_type_parameters: Vec<String>,
        min_nodes: Option<u64>,
        max_nodes: Option<u64>,
        max_cpus_per_node: Option<u64>,
        max_cpus_per_socket: Option<u64>,
        max_time: Option<u64>,
        default_time: Option<u64>,
        def_mem_per_cpu: Option<u64>,
        def_mem_per_node: Option<u64>,
        def_mem_per_gpu: Option<u64>,
        def_cpu_per_gpu: Option<u64>,
        max_mem_per_cpu: Option<u64>,
        max_mem_per_node: Option<u64>,
        /// `TRESBillingWeights`, in billionths for each unit or MiB of a resource.
        billing_weights: BTreeMap<String, u64>,
        /// The QoS whose limits hold for every job in it.
        qos: Option<String>,
        /// Empty, like the other lists, if it bars nobody.
        allow_accounts: Vec<String>,
        deny_accounts: Vec<String>,
        allow_qos: Vec<String>,
        deny_qos: Vec<String>,
        allow_groups: Vec<String>,
        root_only: bool,
        req_resv: bool,
    }

    /// A reservation.
    #[expect(missing_docs, reason = "fields without a comment are as in scontrol")]
    Reservation {
        /// Seconds since the Unix epoch.
        start: u64,
        /// Seconds since the Unix epoch.
        end: u64,
        /// A host list.
        nodes: String,
        /// The cores that it holds on a node: the fewest if Slurm lists them, or else the average.
        cores_per_node: Option<u64>,
        partition: Option<String>,
        flags: Vec<String>,
        users: Vec<String>,
        accounts: Vec<String>,
        groups: Vec<String>,
    }
}

impl Inventory {
    /// The version of the format that this release writes.
    pub const VERSION: u32 = 1;

    /// The kinds of node in partitions that are not hidden.
    pub(crate) fn nodes_in_sight(&self) -> impl Iterator<Item = &NodeKind> + Clone {
        let is_shown = |name: &String| self.partitions.get(name).is_some_and(|it| !it.hidden);
        self.nodes.iter().filter(move |kind| kind.partitions.iter().any(is_shown))
    }

    /// The partition of a job that names none.
    pub fn default_partition(&self) -> Option<&str> {
        self.partitions
            .iter()
            .find(|(_, partition)| partition.default)
            .map(|(name, _)| name.as_str())
    }
}

impl Partition {
    /// The most CPUs that its jobs may have on such a node, if it has a limit.
    pub(crate) fn most_cpus_on(&self, kind: &NodeKind) -> Option<u64> {
        let on_sockets = self.max_cpus_per_socket.zip(kind.sockets).map(|(most, sockets)| {
            // Slurm counts whole cores here.
            (most - most % kind.threads()).saturating_mul(sockets)
        });
        on_sockets.into_iter().chain(self.max_cpus_per_node).min()
    }
}

impl Reservation {
    /// The only nodes on which its jobs may run, unless they may go beyond.
    pub(crate) fn confines_to(&self) -> Option<&str> {
        let confines = |flag: &String| !["FLEX", "ANY_NODES"].contains(&flag.as_str());
        self.flags.iter().all(confines).then_some(&self.nodes)
    }
}

impl NodeKind {
    /// Slurm's CPUs per core.
    pub fn threads(&self) -> u64 {
        self.threads.unwrap_or(1).max(1)
    }

    /// Each type of the generic resource `name`, with its count. The empty type is none.
    pub fn types<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (&'a str, u64)> + Clone {
        self.gres.iter().filter_map(move |(label, &count)| {
            let (found, kind) = label.split_once(':').unwrap_or((label, ""));
            (found == name).then_some((kind, count))
        })
    }

    /// How many a node has of the generic resource `name`, in one type or in any.
    pub fn count(&self, name: &str, kind: Option<&str>) -> u64 {
        let is_wanted = |found| kind.is_none_or(|kind| Gres::type_id(kind) == Gres::type_id(found));
        self.types(name)
            .filter(|&(found, _)| is_wanted(found))
            .fold(0, |sum, (_, n)| sum.saturating_add(n))
    }
}
