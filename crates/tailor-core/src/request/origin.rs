//! What comes with a request and is costly to fetch, so is asked for only when a rule needs it.
//!
//! `None` always means that the answer cannot be known.

use std::borrow::Cow;
use std::collections::BTreeMap;

/// Whose job it is.
pub trait Submitter {
    /// The owner's login name.
    fn user(&self) -> Option<&str>;
    /// The names of all the owner's groups, the primary one first.
    fn groups(&self) -> Option<&[String]>;
    /// The owner's name in the cluster file, which the controller may know without a lookup.
    fn name_in_accounting(&self) -> Option<&str> {
        self.user()
    }
    /// The controller's number for the association that a job would get, if it can be asked.
    fn association(&self, _account: Option<&str>, _partition: &str) -> Option<u32> {
        None
    }
}

/// What clients pass on of the user's shell, where the SPANK half is loaded in them.
pub const SHELL_VARIABLES: [&str; 5] =
    ["LC_ALL", "LC_MESSAGES", "LANG", "TAILOR_QUIET", "LOADEDMODULES"];

/// What a client sends beside the fields.
pub trait Batch {
    /// The batch script.
    fn script(&self) -> Option<&[u8]>;
    /// One variable of the job's environment.
    fn env(&self, name: &str) -> Option<Cow<'_, str>>;
    /// One of the [`SHELL_VARIABLES`], on the user's word alone.
    fn shell(&self, _name: &str) -> Option<Cow<'_, str>> {
        None
    }
}

/// A [`Submitter`] whose answers are at hand.
#[derive(Debug, Clone, Default)]
#[expect(missing_docs, reason = "each field is the method of the same name")]
pub struct Identity {
    pub user: Option<String>,
    pub groups: Option<Vec<String>>,
}

impl Submitter for Identity {
    fn user(&self) -> Option<&str> {
        self.user.as_deref()
    }

    fn groups(&self) -> Option<&[String]> {
        self.groups.as_deref()
    }
}

/// A script, if there is one, and an environment.
impl Batch for (Option<&[u8]>, &BTreeMap<String, String>) {
    fn script(&self) -> Option<&[u8]> {
        self.0
    }

    fn env(&self, name: &str) -> Option<Cow<'_, str>> {
        self.1.get(name).map(Cow::from)
    }
}

/// The same, and the variables of the user's shell.
impl Batch for (Option<&[u8]>, &BTreeMap<String, String>, &BTreeMap<String, String>) {
    fn script(&self) -> Option<&[u8]> {
        self.0
    }

    fn env(&self, name: &str) -> Option<Cow<'_, str>> {
        self.1.get(name).map(Cow::from)
    }

    fn shell(&self, name: &str) -> Option<Cow<'_, str>> {
        self.2.get(name).map(Cow::from)
    }
}
