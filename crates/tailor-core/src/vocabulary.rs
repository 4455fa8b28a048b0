//! Every word of the policy language, each defined once with its meaning.

/// Declares an enum whose variants are words that a policy may use.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($variant:ident = $key:literal: $meaning:literal,)* }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $(#[doc = $meaning] #[serde(rename = $key)] $variant,)*
        }

        impl Word for $name {
            const ALL: &[Self] = &[$(Self::$variant,)*];

            fn key(self) -> &'static str {
                match self { $(Self::$variant => $key,)* }
            }

            fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning,)* }
            }
        }
    };
}

/// A closed set of words of the policy language.
pub trait Word: Copy + 'static {
    /// The whole set.
    const ALL: &[Self];
    /// The word as a policy spells it.
    fn key(self) -> &'static str;
    /// One line for editors and manuals.
    fn meaning(self) -> &'static str;

    /// The word spelled `key`.
    fn from_key(key: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|word| word.key() == key)
    }
}

words! {
    /// A fact or option whose value is text.
    Name {
        Partition = "partition": "The partitions asked for, or else the default one",
        Pool = "pool": "The job's candidate pools",
        Qos = "qos": "The quality of service",
        Account = "account": "The account",
        User = "user": "The owner's login name",
        Group = "group": "Each of the owner's groups",
        Constraint = "constraint": "Each feature in --constraint and --prefer",
        GpuType = "gpu-type": "Each GPU type named",
        Gres = "gres": "Each generic resource, as name and as name:type",
        Licenses = "licenses": "Each licence",
        Reservation = "reservation": "The reservation",
        Nodelist = "nodelist": "Each node asked for by name",
        Exclude = "exclude": "Each node excluded",
        JobName = "job-name": "The job's name",
        Comment = "comment": "The user's comment",
        Wckey = "wckey": "The workload characterization key",
        Chdir = "chdir": "The working directory",
        Runs = "runs": "Each simple command of the batch script",
        Loads = "loads": "Each module that the batch script loads",
        Output = "output": "The file for a batch job's standard output",
        Error = "error": "The file for a batch job's standard error",
        AdminComment = "admin-comment": "The comment that only administrators can write",
    }
}

impl Name {
    /// Whether a selector may test it.
    pub fn is_fact(self) -> bool {
        !matches!(self, Self::Output | Self::Error | Self::AdminComment)
    }

    /// Whether `default` and `set` may write it.
    pub fn is_option(self) -> bool {
        !matches!(self, Self::Pool | Self::User | Self::Group | Self::Runs | Self::Loads)
    }

    /// Whether `add` may extend it.
    pub fn is_extensible(self) -> bool {
        matches!(self, Self::Constraint | Self::Licenses | Self::Partition | Self::Exclude)
    }

    /// Whether a text may hold it as a placeholder.
    pub fn is_placeholder(self) -> bool {
        self.is_fact() && !matches!(self, Self::Runs | Self::Loads)
    }

    /// Whether any text will do as its value, commas included.
    pub(crate) fn is_free_text(self) -> bool {
        !self.is_fact() || matches!(self, Self::JobName | Self::Comment | Self::Wckey | Self::Chdir)
    }

    /// Slurm lower-cases these, so another case must not be a way round a rule.
    pub(crate) fn ignores_case(self) -> bool {
        matches!(self, Self::Qos | Self::Account | Self::Wckey)
    }
}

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
}

/// What a node has that a GPU gets a share of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Resource {
    /// RAM.
    Memory,
    /// CPUs.
    Cpus,
}

impl Amount {
    /// Whether `default` and `set` may write it.
    pub fn is_option(self) -> bool {
        !matches!(self, Self::Cpus | Self::ArraySize)
    }

    /// What it is counted in.
    pub fn unit(self) -> Unit {
        match self.subject() {
            Subject::Memory => Unit::Memory,
            Subject::Time => Unit::Time,
            _ => Unit::Count,
        }
    }

    /// The resource that `"share"` stands for here, if it may be used.
    pub fn resource(self) -> Option<Resource> {
        match self.subject() {
            Subject::Memory => Some(Resource::Memory),
            Subject::Cpus => Some(Resource::Cpus),
            _ => None,
        }
    }

    /// The part of the request that states it.
    pub fn subject(self) -> Subject {
        match self {
            Self::Gpus | Self::GpusPerNode => Subject::Gres,
            Self::Cpus | Self::CpusPerTask | Self::CpusPerGpu => Subject::Cpus,
            Self::Mem | Self::MemPerCpu | Self::MemPerGpu => Subject::Memory,
            Self::Nodes => Subject::Nodes,
            Self::Ntasks | Self::NtasksPerNode => Subject::Tasks,
            Self::Time => Subject::Time,
            Self::ArraySize => Subject::Array,
        }
    }
}

words! {
    /// A fact or option that is true or false.
    Flag {
        Mig = "mig": "The job asks for a MIG slice",
        Exclusive = "exclusive": "The job has its nodes to itself",
        Interactive = "interactive": "The request comes from srun or salloc",
        Multithread = "multithread": "The job may use several threads of a core",
        Requeue = "requeue": "The job may be requeued",
        Hetjob = "hetjob": "The request is a component of a heterogeneous job",
        ArchModule = "arch-module": "The pool's module is in effect before other modules are loaded",
        MpsDaemon = "mps-daemon": "Each of the job's nodes starts a CUDA MPS daemon",
    }
}

impl Flag {
    /// Whether a selector may test it.
    pub fn is_fact(self) -> bool {
        self != Self::MpsDaemon
    }

    /// Whether `default` and `set` may write it.
    pub fn is_option(self) -> bool {
        matches!(self, Self::Exclusive | Self::Multithread | Self::Requeue | Self::MpsDaemon)
    }
}

words! {
    /// The key that says what a rule does.
    VerbName {
        Default = "default": "Fills in what the user gave in no spelling",
        Set = "set": "Forces a value",
        Add = "add": "Extends a list and keeps the meaning of what was there",
        Limit = "limit": "Rejects, or clamps, an amount outside its bounds",
        Require = "require": "Rejects unless the selector holds",
        Reject = "reject": "Rejects with this text",
        Hint = "hint": "Shows this text and changes nothing",
    }
}

words! {
    /// How far a rule acts.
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

words! {
    /// The language of messages.
    LanguageChoice {
        English = "en": "English",
        French = "fr": "French",
        Auto = "auto": "A batch job's locale, else English",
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
    /// Which fraction of a card a MIG slice's share follows.
    MigShare {
        Compute = "compute": "Its compute slices",
        Memory = "memory": "Its GPU memory",
        Larger = "larger": "The larger of the two",
    }
}

/// One part of a request, whichever options spell it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// An option that is kept as text, such as the partition.
    Name(Name),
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
    /// Requeueing.
    Requeue,
    /// The nice value.
    Nice,
}
