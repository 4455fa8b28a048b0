//! A job request as typed values: the only form that rules see.

mod constraint;
pub(crate) mod given;
mod gres;
mod lists;
mod options;
mod origin;
mod shape;
mod spelling;
mod update;

use std::borrow::Cow;

pub(crate) use constraint::Constraint;
pub use gres::MigProfile;
pub(crate) use gres::{Gres, Per};
pub(crate) use lists::{
    array_size, array_throttle, license_count, license_counts, license_names, with_license,
};
pub(crate) use options::{MemoryRequest, NodeRange, Options, Threads};
pub use origin::{Batch, Identity, SHELL_VARIABLES, Submitter};
pub(crate) use shape::{Capacity, Shape};
pub(crate) use spelling::{Edit, Spelled};
pub(crate) use update::{Stage, Update};

use crate::script::{Script, ScriptCache, ScriptText, Step};
use crate::vocabulary::{Client, JobFields, Reach, Subject};

/// A field that could not be parsed.
#[derive(Debug, Clone)]
pub(crate) struct Unreadable {
    pub subject: Subject,
    pub option: &'static str,
    /// The start of the text, or `None` if the field is refused for its length.
    pub text: Option<String>,
}

/// A job, one component of a heterogeneous job, or an update, ready to be evaluated.
pub struct Request<'a> {
    pub(crate) fields: Cow<'a, JobFields>,
    pub(crate) batch: Option<&'a dyn Batch>,
    pub(crate) options: Options,
    /// Fields that could not be parsed, which `options` takes as not given.
    pub(crate) unreadable: Vec<Unreadable>,
    /// For an update, the versions of the job on which it is judged.
    pub(crate) update: Option<Box<Update<'a>>>,
    pub(crate) stage: Stage,
    /// sbatch's names for the options that an update has changed in this version of the job.
    pub(crate) changes: Vec<String>,
    pub(crate) script: ScriptCache,
    /// The variables that the plugin gave the job's parent, which count as absent.
    pub(crate) inherited: Vec<String>,
}

impl<'a> Request<'a> {
    pub(crate) fn script(&self) -> Option<Script<'_>> {
        Some(self.script.script(self.batch?.script()?))
    }

    pub(crate) fn script_text(&self) -> Option<ScriptText<'_>> {
        self.script.text(self.batch?.script()?)
    }

    /// Each kind of step that the job will run.
    pub(crate) fn steps(&self) -> Vec<Step> {
        if self.fields.bare_allocation || (self.is_later_component() && !self.is_interactive()) {
            vec![Step::unknown()]
        } else if self.is_interactive() {
            vec![Step::default()]
        } else {
            self.script().map(|script| script.steps()).unwrap_or_default()
        }
    }

    /// Whether Slurm heeds an option of that reach in this request.
    pub(crate) fn is_within(&self, reach: Reach) -> bool {
        match reach {
            Reach::Everywhere => true,
            Reach::FirstComponent => !self.is_later_component(),
            Reach::BatchJob => !self.is_interactive(),
            Reach::BatchScript => !self.is_interactive() && !self.is_later_component(),
        }
    }

    pub(crate) fn is_interactive(&self) -> bool {
        self.fields.client == Client::Interactive
    }

    pub(crate) fn env(&self, name: &str) -> Option<Cow<'a, str>> {
        let is_absent = self.is_interactive() || self.inherited.iter().any(|it| it == name);
        if is_absent { None } else { self.batch?.env(name) }
    }

    /// A variable of the job or, failing that, of the shell from which it was submitted.
    pub(crate) fn env_or_shell(&self, name: &str) -> Option<Cow<'a, str>> {
        self.env(name).or_else(|| self.batch?.shell(name))
    }

    /// Whether it is a component of a heterogeneous job other than the first.
    pub(crate) fn is_later_component(&self) -> bool {
        self.fields.het_job_offset.is_some_and(|offset| offset > 0)
    }

    /// Whether a correction can reach the variables from which srun builds the job's steps.
    ///
    /// srun and salloc keep their own, and so does each component of a heterogeneous job.
    pub(crate) fn steps_follow(&self) -> bool {
        !self.is_interactive() && self.fields.het_job_offset.is_none()
    }
}
