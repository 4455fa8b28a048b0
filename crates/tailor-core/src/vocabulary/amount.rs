//! The facts that are numbers, with their units and shares.

use super::{Field, License, MAX_SIGNED, Subject, UNBOUNDED, Word};
use crate::base::units::{BadSpelling, Memory, Minutes, number};

words! {
    /// A fact or option whose value is a quantity.
    Amount {
        Gpus = "gpus": "GPUs in the whole job",
        GpusPerNode = "gpus-per-node": "GPUs on each node",
        Cpus = "cpus": "CPUs in the whole job",
        CpusPerTask = "cpus-per-task": "CPUs for each task",
        CpusPerGpu = "cpus-per-gpu": "CPUs for each GPU",
        Mem = "mem": "RAM on each node",
        MemPerCpu = "mem-per-cpu": "RAM for each CPU",
        MemPerGpu = "mem-per-gpu": "Node RAM for each GPU",
        Nodes = "nodes": "Nodes",
        Ntasks = "ntasks": "Tasks in the whole job",
        NtasksPerNode = "ntasks-per-node": "Tasks on each node",
        Time = "time": "The time limit",
        ArraySize = "array-size": "Elements of the job array",
        ArrayThrottle = "array-throttle": "Elements of the job array that may run at once",
        CpusPerNode = "cpus-per-node": "CPUs on each node",
        ThreadsPerCore = "threads-per-core": "Threads of each core",
        Shards = "shards": "Shards of GPUs in the whole job",
        + LicenseCount(License): "How many of one licence",
        ..Field if Field::is_number
    }
}

/// What an [`Amount`] is counted in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    /// A plain number.
    Count,
    /// MiB.
    Memory,
    /// Minutes.
    Time,
    /// A number that may be negative. As in Slurm, it is kept above an offset.
    Signed,
}

impl Unit {
    /// The value that stands for zero.
    pub fn zero(self) -> u64 {
        if self == Self::Signed { 1 << 31 } else { 0 }
    }
}

/// What a node has that a GPU gets a share of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Resource {
    /// RAM.
    Memory,
    /// CPUs.
    Cpus,
}

impl Resource {
    /// The amount that counts it.
    pub fn total(self) -> Amount {
        match self {
            Self::Memory => Amount::Mem,
            Self::Cpus => Amount::Cpus,
        }
    }
}

/// A value for an [`Amount`], in that amount's unit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quantity {
    /// A count, MiB or minutes.
    Absolute(u64),
    /// A part of the job's share.
    Share {
        /// 100 for the full share.
        percent: u64,
    },
}

impl Quantity {
    pub(crate) const FULL_SHARE: Self = Self::Share { percent: 100 };

    /// Whether it depends on the job's share.
    pub fn is_share(self) -> bool {
        matches!(self, Self::Share { .. })
    }
}

impl Amount {
    /// Whether `default` and `set` may write it.
    pub fn is_option(self) -> bool {
        !matches!(self, Self::Cpus | Self::ArraySize | Self::Shards)
    }

    /// The amount that `key` names, `license-count.NAME` included.
    pub fn named(key: &str) -> Option<Self> {
        Self::from_key(key).or_else(|| License::from_key(key).map(Self::LicenseCount))
    }

    /// What it is counted in.
    pub fn unit(self) -> Unit {
        if let Self::Field(field) = self {
            return field.unit().unwrap_or(Unit::Count);
        }
        match self.resource() {
            Some(Resource::Memory) => Unit::Memory,
            None if self == Self::Time => Unit::Time,
            Some(Resource::Cpus) | None => Unit::Count,
        }
    }

    /// The resource that `"share"` stands for here, if it may be used.
    pub fn resource(self) -> Option<Resource> {
        [Resource::Memory, Resource::Cpus]
            .into_iter()
            .find(|r| r.total().subject() == self.subject())
    }

    /// The value that a user's text stands for, as it would for sbatch.
    pub fn read(self, text: &str) -> Result<u64, BadSpelling> {
        match self.unit() {
            Unit::Count => {
                number(text).filter(|&count| u32::try_from(count).is_ok()).ok_or(BadSpelling)
            }
            // Slurm keeps the three values at either end for itself.
            Unit::Signed => {
                (text.parse::<i32>().ok().filter(|value| value.unsigned_abs() <= MAX_SIGNED))
                    .map(|value| Unit::Signed.zero().saturating_add_signed(value.into()))
                    .ok_or(BadSpelling)
            }
            Unit::Memory => text.parse().map(|Memory(mib)| mib),
            Unit::Time => text.parse().map(|Minutes(minutes)| minutes.into()),
        }
    }

    /// One of its values, as sbatch spells it.
    pub fn figure(self, value: u64) -> String {
        match self.unit() {
            Unit::Count => value.to_string(),
            Unit::Signed => (i128::from(value) - i128::from(Unit::Signed.zero())).to_string(),
            Unit::Memory if value == UNBOUNDED => Memory(0).to_string(),
            Unit::Memory => Memory(value).to_string(),
            Unit::Time => Minutes::saturating(value).to_string(),
        }
    }

    /// The part of the request that states it.
    pub fn subject(self) -> Subject {
        match self {
            Self::Field(field) => Subject::Field(field),
            Self::LicenseCount(_) => Subject::Field(Field::Licenses),
            Self::ThreadsPerCore => Subject::Multithread,
            Self::Gpus | Self::GpusPerNode | Self::Shards => Subject::Gres,
            Self::Cpus | Self::CpusPerTask | Self::CpusPerGpu | Self::CpusPerNode => Subject::Cpus,
            Self::Mem | Self::MemPerCpu | Self::MemPerGpu => Subject::Memory,
            Self::Nodes => Subject::Nodes,
            Self::Ntasks | Self::NtasksPerNode => Subject::Tasks,
            Self::Time => Subject::Time,
            Self::ArraySize | Self::ArrayThrottle => Subject::Array,
        }
    }
}
