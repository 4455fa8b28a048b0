//! A job request as typed values: the only form that rules see.

mod constraint;
mod gres;
mod lists;
mod options;
mod shape;
mod spelling;

use std::borrow::Cow;

pub(crate) use constraint::Constraint;
pub use gres::MigProfile;
pub(crate) use gres::{Gres, Per};
pub(crate) use lists::{any_host, array_size, host_count, items, license_names, share_a_host};
pub(crate) use options::{MemoryRequest, NodeRange, Options, Threads};
pub(crate) use shape::{Capacity, Shape};
pub(crate) use spelling::{Edit, Spelled};

use crate::origin::Origin;
use crate::script::{Script, ScriptCache};
use crate::wire::{self, Client, JobFields, Unreadable};

/// One job, or one component of a heterogeneous job, ready to be evaluated.
pub struct Request<'a> {
    pub(crate) fields: &'a JobFields,
    pub(crate) origin: &'a dyn Origin,
    pub(crate) options: Options,
    /// Fields that could not be parsed, which `options` takes as not given.
    pub(crate) unreadable: Vec<Unreadable>,
    script: ScriptCache,
}

impl<'a> Request<'a> {
    /// Parses every field once. The script is read only if a rule looks at it.
    pub fn new(fields: &'a JobFields, origin: &'a dyn Origin) -> Self {
        let (options, unreadable) = wire::read(fields);
        Self { fields, origin, options, unreadable, script: ScriptCache::default() }
    }

    pub(crate) fn script(&self) -> Option<Script<'_>> {
        self.origin.script().map(|source| self.script.script(source))
    }

    pub(crate) fn is_interactive(&self) -> bool {
        self.fields.client == Client::Interactive
    }

    pub(crate) fn env(&self, name: &str) -> Option<Cow<'a, str>> {
        if self.is_interactive() { None } else { self.origin.env(name) }
    }

    /// Whether it is a component of a heterogeneous job other than the first.
    pub(crate) fn is_later_component(&self) -> bool {
        self.fields.het_job_offset.is_some_and(|offset| offset > 0)
    }

    /// Whether a batch script will run with this request's environment and output files.
    pub(crate) fn has_batch_step(&self) -> bool {
        !self.is_interactive() && !self.is_later_component()
    }

    /// Whether a correction can reach the variables from which srun builds the job's steps.
    ///
    /// srun and salloc keep their own, and so does each component of a heterogeneous job.
    pub(crate) fn steps_follow(&self) -> bool {
        !self.is_interactive() && self.fields.het_job_offset.is_none()
    }
}
