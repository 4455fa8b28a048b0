//! Reasons that come from Slurm or from the plugin, and not from a rule.

pub(crate) use crate::engine::Obstacle::{self, *};

pub enum Refusal<'a> {
    /// Why the plugin does not make a correction itself.
    Blocked(Obstacle),
    Misspelt { option: &'a str, text: &'a str },
    TooLong { option: &'a str },
    InternalError,
    /// An update is refused. `keys` is a key of `scontrol update`, or one of the groups below.
    Locked { keys: String },
    FeatureKeys,
    CpuKeys,
    MemoryKeys,
    TaskKeys,
    ArrayKeys,
}
