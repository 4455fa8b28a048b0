//! The translation between Slurm's spellings and typed options.

mod leftovers;
mod nested;
mod read;
mod release;
mod update;
mod write;

use std::borrow::Cow;

pub use release::Release;
pub(crate) use update::{by_subject, changeable};
pub use write::Rewrite;

use crate::request::{Batch, Per, Request};
use crate::vocabulary::{JobFields, Reach};

impl<'a> Request<'a> {
    /// A submission. Every field is parsed once, here.
    pub fn new(fields: &'a JobFields) -> Self {
        read::request(Cow::Borrowed(fields))
    }

    /// The same request with its environment, and its script, which is read only if need be.
    pub fn with_batch(self, batch: &'a dyn Batch) -> Self {
        let has_variables = self.is_within(Reach::BatchScript);
        let inherited = has_variables.then(|| nested::inherited(&self.fields, batch));
        Self { batch: Some(batch), inherited: inherited.unwrap_or_default(), ..self }
    }

    /// An `scontrol update` that changes these fields of the stored `job`, if that is known.
    pub fn update(changed: &'a JobFields, job: Option<&JobFields>) -> Self {
        Self { update: Some(Box::new(update::versions(job, changed))), ..Self::new(changed) }
    }
}

impl JobFields {
    /// Each field of generic resources, with what its counts are per.
    pub(crate) fn tres(&self) -> impl Iterator<Item = (Per, Option<&str>)> {
        let Self { tres_per_job, tres_per_node, tres_per_socket, tres_per_task, .. } = self;
        let fields = [tres_per_job, tres_per_node, tres_per_socket, tres_per_task];
        Per::ALL.into_iter().zip(fields.map(Option::as_deref))
    }

    fn tres_mut(&mut self) -> impl Iterator<Item = (Per, &mut Option<String>)> {
        let Self { tres_per_job, tres_per_node, tres_per_socket, tres_per_task, .. } = self;
        Per::ALL.into_iter().zip([tres_per_job, tres_per_node, tres_per_socket, tres_per_task])
    }
}
