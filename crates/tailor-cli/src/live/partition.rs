//! A partition and its bounds on memory.

use std::fmt;

use super::record::Record;
use crate::slurm_conf::SlurmConf;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Partition {
    pub name: String,
    pub is_default: bool,
    /// Its own cap, else the cluster's.
    pub memory_cap: Option<MemoryCap>,
    /// Whether there is a `DefMemPerCPU` or a `DefMemPerNode`. Without, a job takes all the RAM.
    pub has_default_memory: bool,
    /// `DefMemPerGPU`, in MiB.
    pub default_mem_per_gpu: Option<u64>,
    /// `DefCpuPerGPU`.
    pub default_cpus_per_gpu: Option<u64>,
}

/// `MaxMemPerCPU` or `MaxMemPerNode`, in MiB.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MemoryCap {
    PerCpu(u64),
    PerNode(u64),
}

impl Partition {
    pub(super) fn of(record: &Record, cluster: &SlurmConf) -> Option<Self> {
        let job_default = |name: &str| {
            let lists = [record.get("JobDefaults"), cluster.get("JobDefaults")];
            let mut items = lists.into_iter().flatten().flat_map(|list| list.split(','));
            items.find_map(|item| positive(item.strip_prefix(name)?.strip_prefix('=')))
        };
        let is_set = |key: &str| positive(record.get(key)).or(positive(cluster.get(key))).is_some();
        Some(Self {
            name: record.get("PartitionName")?.to_owned(),
            is_default: record.get("Default") == Some("YES"),
            memory_cap: MemoryCap::of(|key| record.get(key))
                .or_else(|| MemoryCap::of(|key| cluster.get(key))),
            has_default_memory: is_set("DefMemPerCPU") || is_set("DefMemPerNode"),
            default_mem_per_gpu: job_default("DefMemPerGPU"),
            default_cpus_per_gpu: job_default("DefCpuPerGPU"),
        })
    }
}

/// `UNLIMITED` and 0 both mean that there is no such setting.
fn positive(value: Option<&str>) -> Option<u64> {
    value?.parse().ok().filter(|number| *number > 0)
}

impl MemoryCap {
    fn of<'a>(get: impl Fn(&str) -> Option<&'a str>) -> Option<Self> {
        let mib = |key| positive(get(key));
        mib("MaxMemPerCPU").map(Self::PerCpu).or_else(|| mib("MaxMemPerNode").map(Self::PerNode))
    }

    /// The most that a job with this many CPUs on a node may have there, in MiB.
    pub fn for_cpus(self, cpus: u64) -> u64 {
        match self {
            Self::PerCpu(mib) => mib.saturating_mul(cpus),
            Self::PerNode(mib) => mib,
        }
    }
}

impl fmt::Display for MemoryCap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PerCpu(mib) => write!(f, "MaxMemPerCPU={mib}"),
            Self::PerNode(mib) => write!(f, "MaxMemPerNode={mib}"),
        }
    }
}
