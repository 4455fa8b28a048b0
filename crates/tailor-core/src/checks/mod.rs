//! The built-in checks that `advise` runs. Each file holds one: its name, its explanation, its
//! examples, its test and what it finds. `wording/advice.rs` turns that into a hint.
//!
//! A check speaks only on evidence, and is silent in doubt. One that reads the script first looks
//! for a word in the raw text, so that other jobs do not pay for cutting it up.

mod evidence;
mod rerun;

use std::fmt;

use crate::base::language::Language;
use crate::base::units::Memory;
use crate::cluster::past::Ending;
use crate::placement::Job;

pub(crate) const MEMORY_WITHOUT_UNIT: &str = "memory-without-unit";

/// Lists the checks: each one's file, and the type in it that it finds.
macro_rules! checks {
    ($($file:ident::$found:ident,)*) => {
        $(pub(crate) mod $file;)*

        /// What a check has found in a job.
        pub(crate) enum Found {
            $($found($file::$found),)*
        }

        impl Found {
            pub fn check(&self) -> &'static Check {
                match self { $(Self::$found(_) => &$file::CHECK,)* }
            }
        }

        impl Check {
            /// Every check, in the order in which they speak.
            pub const ALL: &[&Self] = &[$(&$file::CHECK,)*];
        }
    };
}

checks! {
    ignored_directive::IgnoredDirective,
    memory_without_unit::MemoryWithoutUnit,
    more_processes_than_gpus::MoreProcessesThanGpus,
    tasks_for_threads::TasksForThreads,
    several_slices::SeveralSlices,
    conda_not_initialised::CondaNotInitialised,
    not_bash::NotBash,
    maintenance_ahead::MaintenanceAhead,
    repeat_out_of_memory::RepeatOutOfMemory,
    repeat_timeout::RepeatTimeout,
    unused_memory::UnusedMemory,
    unused_cpus::UnusedCpus,
}

/// What a check of past runs expects of a job, which `tailor replay` compares with how it ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Forecast {
    /// It will end so.
    Ends(Ending),
    /// This much memory would do.
    NeedsMemory(Memory),
    /// This many CPUs would do.
    NeedsCpus(u64),
}

impl Found {
    pub fn forecast(&self) -> Option<Forecast> {
        match self {
            Self::RepeatOutOfMemory(_) => Some(Forecast::Ends(Ending::OutOfMemory)),
            Self::RepeatTimeout(_) => Some(Forecast::Ends(Ending::TimedOut)),
            Self::UnusedMemory(it) => Some(Forecast::NeedsMemory(it.enough)),
            Self::UnusedCpus(it) => Some(Forecast::NeedsCpus(it.enough)),
            _ => None,
        }
    }
}

/// A common mistake that the plugin can see at submission.
pub struct Check {
    /// What a policy calls it.
    pub name: &'static str,
    /// Whether a bare `*` leaves it out, so that a site has to name it.
    pub is_named_only: bool,
    /// What it sees, why that matters and when it is silent, in Markdown.
    pub explanation: fn(Language) -> &'static str,
    /// Batch scripts on which it speaks, the manual's first. They are its tests, and start with
    /// `#!/bin/bash` unless they say otherwise.
    pub mistakes: &'static [&'static str],
    /// Scripts on which it is silent. The first is the first mistake, mended.
    pub sound: &'static [&'static str],
    test: fn(&Job<'_>) -> Option<Found>,
}

impl Check {
    /// The check of that name.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().copied().find(|check| check.name == name)
    }

    /// Whether it reads past runs.
    pub fn reads_past(&self) -> bool {
        [&repeat_out_of_memory::CHECK, &repeat_timeout::CHECK].contains(&self) || self.reads_usage()
    }

    /// Whether it reads what past runs used, beyond how they ended.
    pub fn reads_usage(&self) -> bool {
        [&unused_memory::CHECK, &unused_cpus::CHECK].contains(&self)
    }

    pub(crate) fn run(&self, job: &Job<'_>) -> Option<Found> {
        // An unreadable field looks as if it was not given, which is no evidence.
        job.request.unreadable.is_empty().then(|| (self.test)(job))?
    }
}

impl PartialEq for Check {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
