//! Every word of the policy language, each defined once with its meaning.

/// Declares an enum whose variants are words that a policy may use.
///
/// A line `+ Variant(Type)` is for words that a site coins, which [`Word::all`] leaves out.
/// A last line `..Field if PREDICATE` takes in the plain options of one type.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident {
        $($variant:ident = $key:literal: $meaning:literal,)*
        $(+ $open:ident($payload:ty): $about:literal,)?
        $(..$plain:ident if $belongs:path)?
    }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        $(#[$meta])*
        pub enum $name {
            $(#[doc = "A plain option."] $plain(Field),)?
            $(#[doc = $meaning] $variant,)*
            $(#[doc = $about] $open($payload),)?
        }

        impl Word for $name {
            fn all() -> impl Iterator<Item = Self> + Clone {
                std::iter::empty()
                    $(.chain(Field::all().filter(|&field| $belongs(field)).map(Self::$plain)))?
                    .chain([$(Self::$variant,)*])
            }

            fn key(self) -> &'static str {
                match self {
                    $(Self::$plain(field) => field.key(),)?
                    $(Self::$open(word) => word.key(),)?
                    $(Self::$variant => $key,)*
                }
            }

            fn meaning(self) -> &'static str {
                match self {
                    $(Self::$plain(field) => field.meaning(),)?
                    $(Self::$open(_) => $about,)?
                    $(Self::$variant => $meaning,)*
                }
            }
        }
    };
}

mod amount;
mod fact;
mod field;
mod job_fields;
mod key;
mod license;
pub mod mail;
mod name;
mod tables;

pub use amount::{Amount, Quantity, Resource, Unit};
pub(crate) use fact::Fact;
pub(crate) use field::Reach;
pub use field::{Field, Kind, Value};
pub use job_fields::{Client, JobFields, Sharing};
pub use key::{Key, Variant};
pub use license::License;
pub use name::Name;
pub use tables::{PolicyKey, PoolKey, RuleKey};

use crate::base::language::{Language, languages};

/// The largest value of [`Unit::Signed`], on either side of zero.
pub(crate) const MAX_SIGNED: u32 = i32::MAX as u32 - 2;
/// The RAM of a node of unknown size, which exceeds any bound.
pub(crate) const UNBOUNDED: u64 = u64::MAX;

/// A closed set of words of the policy language.
pub trait Word: Copy + 'static {
    /// The whole set.
    fn all() -> impl Iterator<Item = Self> + Clone;
    /// The word as a policy spells it.
    fn key(self) -> &'static str;
    /// One line for editors and manuals.
    fn meaning(self) -> &'static str;

    /// The whole set, as a policy spells it.
    fn keys() -> impl Iterator<Item = &'static str> + Clone {
        Self::all().map(Self::key)
    }

    /// The word spelled `key`.
    fn from_key(key: &str) -> Option<Self> {
        Self::all().find(|word| word.key() == key)
    }
}

words! {
    /// A fact or option that is true or false.
    Flag {
        Mig = "mig": "The job asks for a MIG slice",
        Exclusive = "exclusive": "The job has its nodes to itself",
        Interactive = "interactive": "The request comes from srun or salloc",
        Multithread = "multithread": "The job may use several threads of a core",
        Hetjob = "hetjob": "The request is a component of a heterogeneous job",
        ArchModule = "arch-module": "The pool's module is in effect before other modules are loaded",
        Runnable = "runnable": "Slurm would accept the job, and start it on an idle cluster",
        MpsDaemon = "mps-daemon": "Each of the job's nodes starts a CUDA MPS daemon",
        ..Field if Field::is_switch
    }
}

impl Flag {
    /// Whether any selector may test it. `runnable` is for `require` alone.
    pub fn is_fact(self) -> bool {
        !matches!(self, Self::MpsDaemon | Self::Runnable)
    }

    /// Whether `default` and `set` may write it.
    pub fn is_option(self) -> bool {
        matches!(self, Self::Field(_) | Self::Exclusive | Self::Multithread | Self::MpsDaemon)
    }
}

words! {
    /// The key that says what a rule does.
    VerbName {
        Default = "default": "Fills in what the user gave in no spelling",
        Set = "set": "Forces a value",
        Add = "add": "Extends a list and keeps the meaning of what was there",
        Choose = "choose": "Picks the listed values that suit the job, and rejects those that do not",
        Limit = "limit": "Rejects, or clamps, an amount outside its bounds",
        Require = "require": "Rejects unless the selector holds",
        Reject = "reject": "Rejects with this text",
        Hint = "hint": "Shows this text and changes nothing",
        Advise = "advise": "Gives the hints of the built-in checks that these globs name; ! excepts",
    }
}

words! {
    /// How an amount has to relate to a quantity. No symbol comes after one that it starts with.
    Comparison {
        AtMost = "<=": "At most",
        AtLeast = ">=": "At least",
        Differs = "!=": "Other than",
        Below = "<": "Less than",
        Above = ">": "More than",
        Equals = "=": "Exactly",
    }
}

impl Comparison {
    pub(crate) fn accepts(self, ordering: std::cmp::Ordering) -> bool {
        match self {
            Self::AtMost => ordering.is_le(),
            Self::AtLeast => ordering.is_ge(),
            Self::Differs => ordering.is_ne(),
            Self::Below => ordering.is_lt(),
            Self::Above => ordering.is_gt(),
            Self::Equals => ordering.is_eq(),
        }
    }
}

words! {
    /// What may follow a placeholder, after `|`.
    Filter {
        Lower = "lower": "In lower case",
        Upper = "upper": "In capitals",
    }
}

words! {
    /// A placeholder for a figure of the cluster, where the job may run.
    ClusterFigure {
        PartitionMaxTime = "partition.max-time": "The partition's MaxTime",
        PartitionDefMemPerCpu = "partition.def-mem-per-cpu": "The partition's DefMemPerCPU",
        QosMaxTime = "qos.max-time": "The QoS's MaxWall",
        NodeMem = "node.mem": "A node's RAM",
        NodeMemPerCore = "node.mem-per-core": "A node's RAM for each of its cores",
        NodeCpus = "node.cpus": "A node's CPUs",
        NodeGpus = "node.gpus": "A node's GPUs",
        ShareCores = "share.cores": "The job's share of a node, in whole cores",
    }
}

impl ClusterFigure {
    /// The amount that it would bound.
    pub fn amount(self) -> Amount {
        match self {
            Self::PartitionMaxTime | Self::QosMaxTime => Amount::Time,
            Self::PartitionDefMemPerCpu | Self::NodeMemPerCore => Amount::MemPerCpu,
            Self::NodeMem => Amount::Mem,
            Self::NodeCpus | Self::ShareCores => Amount::Cpus,
            Self::NodeGpus => Amount::Gpus,
        }
    }
}

words! {
    /// How far a rule acts.
    #[derive(serde::Serialize, serde::Deserialize)]
    #[serde(rename_all = "lowercase")]
    Mode {
        Enforce = "enforce": "Changes or rejects the job",
        Warn = "warn": "Only tells the user what would be better",
        Audit = "audit": "Only logs what enforcing would do",
        Off = "off": "Does nothing",
    }
}

words! {
    /// How a selector reads a job that has alternatives, such as two partitions.
    Stance {
        May = "may": "Holds if it holds for one place where the job may land",
        Must = "must": "Holds only if it holds wherever the job lands",
    }
}

macro_rules! language_choices {
    ($($variant:ident in $folder:ident = $code:literal: $name:literal,)*) => {
        words! {
            /// The language of messages.
            LanguageChoice {
                $($variant = $code: $name,)*
                Auto = "auto": "A batch job's locale, else English",
            }
        }
    };
}
languages!(language_choices);

impl LanguageChoice {
    /// The language, unless it is left to each user's locale.
    pub fn fixed(self) -> Option<Language> {
        Language::from_code(self.key())
    }
}

words! {
    /// What a job gets if the plugin itself fails.
    OnError {
        Accept = "accept": "The job passes unchanged",
        Reject = "reject": "The job is refused",
    }
}

words! {
    /// What a rule does with a job when something that it needs cannot be known.
    OnUnknown {
        Accept = "accept": "The job passes, and the decision log says so",
        Reject = "reject": "The job is refused",
    }
}

words! {
    /// Which fraction of a card a MIG slice's share follows.
    MigShare {
        Compute = "compute": "Its compute slices",
        Memory = "memory": "Its GPU memory",
        Larger = "larger": "The larger of the two",
    }
}

#[expect(clippy::derivable_impls, reason = "its variants come from a macro")]
impl Default for MigShare {
    fn default() -> Self {
        Self::Larger
    }
}

/// One part of a request, whichever options spell it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// A plain option, such as the partition.
    Field(Field),
    /// `--constraint` and `--prefer`.
    Constraint,
    /// GPUs and other generic resources.
    Gres,
    /// CPUs, per task, GPU or node.
    Cpus,
    /// RAM, per node, CPU or GPU.
    Memory,
    /// The node count.
    Nodes,
    /// The task count.
    Tasks,
    /// The time limit.
    Time,
    /// The job array.
    Array,
    /// Node sharing.
    Exclusive,
    /// Threads per core.
    Multithread,
}
