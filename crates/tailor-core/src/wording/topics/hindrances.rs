//! Why a job cannot run.

pub(crate) use crate::placement::{Named, Scope, Setter};

pub(crate) enum Why<'a> {
    /// Slurm refuses it.
    CannotRun {
        cause: String,
    },
    /// Slurm may well accept it.
    NeverStarts {
        cause: String,
    },
    /// Between two remedies.
    Either {
        first: String,
        second: String,
    },
    NoSuch(Named, &'a str),
    /// For a name that the user did not type, and may not know of.
    NotOpen(Named),
    NoAccount,
    Whom(Setter<'a>),
    /// A partition that the user did not type, and may not know of.
    ItsPartition,
    ClosedToYou {
        partition: &'a str,
    },
    ClosedTo {
        partition: &'a str,
        whom: &'a str,
    },
    NeedsReservation {
        whom: &'a str,
    },
    Outside {
        partition: &'a str,
        node: &'a str,
    },
    NoGpu {
        partition: &'a str,
    },
    NoneOf {
        partition: &'a str,
        what: &'a str,
        is_narrowed: bool,
    },
    GpuOfType(Option<&'a str>),
    Resource(&'a str),
    Features {
        constraint: &'a str,
        is_one: bool,
    },
    NodeHas {
        partition: &'a str,
        has: &'a str,
        is_narrowed: bool,
    },
    NodesHave {
        partition: &'a str,
        has: &'a str,
        nodes: u64,
    },
    PartitionHas {
        partition: &'a str,
        has: &'a str,
        is_narrowed: bool,
    },
    NoNodeLeft {
        partition: &'a str,
    },
    ClusterHas {
        has: &'a str,
    },
    Allows {
        whom: &'a str,
        figure: &'a str,
        scope: Scope,
    },
    /// `is_typed` unless Slurm's defaults or rounding make the figure.
    And {
        bound: String,
        asked: &'a str,
        is_typed: bool,
    },
    Ram(&'a str),
    Disk(&'a str),
    AnyDisk,
    GpusOfType(u64, &'a str),
    Resources(u64, &'a str),
    Licences(u64, &'a str),
    Jobs(u64),
}
