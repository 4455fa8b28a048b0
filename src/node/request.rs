//! What a running job asked for, as far as advice depends on it. Memory is in MiB.

use std::fmt;

use tailor_core::Memory;

#[derive(Debug, Clone, Copy, Default)]
pub struct Booking {
    /// `None` if the job took the cluster's default.
    pub memory: Option<MemoryOption>,
    /// The `--cpus-per-task` of a job with one task.
    pub cpus_of_single_task: Option<u16>,
    pub is_exclusive: bool,
    pub was_suspended: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(clippy::enum_variant_names, reason = "the options' own names")]
pub enum MemoryOption {
    PerNode(u64),
    PerCpu(u64),
    PerGpu(u64),
}

impl MemoryOption {
    /// Reads `gres/gpu:8192` or `gres:gpu:3g.20gb:8192`. A list has no spelling in sbatch.
    pub fn from_mem_per_tres(text: &str) -> Option<Self> {
        let (_, amount) = text.rsplit_once([':', '=']).filter(|_| !text.contains(','))?;
        amount.parse().ok().map(Self::PerGpu)
    }

    pub fn amount(self) -> u64 {
        let (Self::PerNode(amount) | Self::PerCpu(amount) | Self::PerGpu(amount)) = self;
        amount
    }

    pub fn with_amount(self, amount: u64) -> Self {
        match self {
            Self::PerNode(_) => Self::PerNode(amount),
            Self::PerCpu(_) => Self::PerCpu(amount),
            Self::PerGpu(_) => Self::PerGpu(amount),
        }
    }

    /// The option that yields `total` on this node and how many times it counts: the `stated`
    /// one if the figures agree, else `--mem`.
    pub fn behind(total: u64, stated: Option<Self>) -> (Self, u64) {
        match stated {
            Some(option @ (Self::PerCpu(each) | Self::PerGpu(each)))
                if each <= total && total.checked_rem(each) == Some(0) =>
            {
                (option, total / each)
            }
            _ => (Self::PerNode(total), 1),
        }
    }
}

impl fmt::Display for MemoryOption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self {
            Self::PerNode(_) => "mem",
            Self::PerCpu(_) => "mem-per-cpu",
            Self::PerGpu(_) => "mem-per-gpu",
        };
        write!(f, "--{name}={}", Memory(self.amount()))
    }
}

#[cfg(test)]
mod tests {
    use super::MemoryOption::{self, PerCpu, PerGpu, PerNode};

    #[test]
    fn reads_mem_per_tres_of_every_release() {
        for text in ["gres:gpu:8192", "gres/gpu:8192", "gres/gpu=8192", "gres/gpu:3g.20gb:8192"] {
            assert_eq!(MemoryOption::from_mem_per_tres(text), Some(PerGpu(8192)), "{text}");
        }
        for text in ["", "gres/gpu", "gres/gpu:a:1,gres/gpu:b:2"] {
            assert_eq!(MemoryOption::from_mem_per_tres(text), None, "{text}");
        }
    }

    #[test]
    fn an_option_that_does_not_explain_the_total_gives_way_to_mem() {
        assert_eq!(MemoryOption::behind(120, Some(PerCpu(30))), (PerCpu(30), 4));
        for stated in [None, Some(PerCpu(50)), Some(PerGpu(0)), Some(PerNode(0))] {
            assert_eq!(MemoryOption::behind(120, stated), (PerNode(120), 1));
        }
    }
}
