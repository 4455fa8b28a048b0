//! What a rule may ask about a job beyond its fields, fetched only if one does.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::Arc;

use tailor_core::{Batch, Site, Submitter};

use super::Controller;
use crate::slurm::daemon::Locked;
use crate::slurm::job::JobDesc;

/// The surroundings of one request. Each answer is kept, so that all rules get the same one.
pub struct JobOrigin<'a> {
    controller: &'a Controller,
    locked: &'a Locked,
    job: &'a JobDesc,
    uid: u32,
    user: OnceCell<Option<Arc<String>>>,
    groups: OnceCell<Option<Arc<Vec<String>>>>,
    site: OnceCell<Option<Arc<Site>>>,
    script: OnceCell<Option<&'a [u8]>>,
}

impl<'a> JobOrigin<'a> {
    /// Fetches nothing yet.
    pub fn new(controller: &'a Controller, locked: &'a Locked, job: &'a JobDesc) -> Self {
        Self::of_user(controller, locked, job, job.owner())
    }

    /// The same, with the names of the user `uid` in place of the owner's.
    pub fn of_user(
        controller: &'a Controller,
        locked: &'a Locked,
        job: &'a JobDesc,
        uid: u32,
    ) -> Self {
        let (user, groups, site, script) = Default::default();
        Self { controller, locked, job, uid, user, groups, site, script }
    }
}

impl Submitter for JobOrigin<'_> {
    fn user(&self) -> Option<&str> {
        let user = self.user.get_or_init(|| self.controller.users.get(self.uid));
        user.as_deref().map(String::as_str)
    }

    fn groups(&self) -> Option<&[String]> {
        let groups = self.groups.get_or_init(|| self.controller.groups.get(self.uid));
        groups.as_deref().map(Vec::as_slice)
    }

    fn name_in_accounting(&self) -> Option<&str> {
        let site = self.site.get_or_init(|| Some(self.controller.in_force.get()?.site));
        site.as_ref()?.user_with(self.uid).or_else(|| self.user())
    }

    fn association(&self, account: Option<&str>, partition: &str) -> Option<u32> {
        self.locked.association(self.job.owner(), account, partition)
    }
}

impl Batch for JobOrigin<'_> {
    fn script(&self) -> Option<&[u8]> {
        *self.script.get_or_init(|| self.job.script())
    }

    fn env(&self, name: &str) -> Option<Cow<'_, str>> {
        self.job.variables().get(name).map(String::from_utf8_lossy)
    }

    fn shell(&self, name: &str) -> Option<Cow<'_, str>> {
        self.job.shell_variable(name).map(String::from_utf8_lossy)
    }
}
