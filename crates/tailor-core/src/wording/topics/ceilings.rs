//! A limit of Slurm's that a correction ran into.

pub use crate::engine::LimitOwner::{self, *};
pub use crate::vocabulary::Amount::{self, Gpus, Nodes};

pub enum Bar {
    Time {
        time: String,
    },
    Ram {
        size: String,
        per_cpu: bool,
    },
    Count {
        amount: Amount,
        count: u64,
    },
    Limit {
        figure: Option<String>,
        is_shared: bool,
    },
    SetBy {
        limit: String,
        owner: LimitOwner,
    },
    /// The reason for a default that was lowered.
    Lowered {
        limit: String,
    },
    /// A forced correction, with which the job would not run.
    Stopped {
        reason: String,
        wanted: String,
        why: String,
    },
}
