//! A line of the decision log.

use serde::{Deserialize, Serialize};

use super::decision::{Change, Finding, Verdict};
use crate::vocabulary::JobFields;

/// Which entry point a request came through.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    /// A submission.
    Submit,
    /// `scontrol update`, hold or release.
    Update,
}

/// One request and its decision. It never holds the script or the environment.
///
/// Sites keep these for years: a field may be added with a default, and never renamed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// The version of the format.
    pub version: u32,
    /// Seconds since the Unix epoch.
    pub time: u64,
    /// The entry point.
    pub event: Event,
    /// The job's owner.
    pub uid: u32,
    /// The owner's login name, if it could be looked up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    /// Who sent an update.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sender_uid: Option<u32>,
    /// The sender's login name, if it could be looked up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sender: Option<String>,
    /// The job that an update is for, as its sender wrote it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub job_id: Option<String>,
    /// The stored job that an update was laid over.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub job: Option<Box<JobFields>>,
    /// The controller's default partition at the time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default_partition: Option<String>,
    /// The request before any correction.
    pub request: JobFields,
    /// What became of it.
    pub verdict: Verdict,
    /// The corrections that were made.
    #[serde(default)]
    pub changes: Vec<Change>,
    /// Every rule that had something to do.
    #[serde(default)]
    pub findings: Vec<Finding>,
    /// The ids of the rules that let it pass only because something was not known.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unknown: Vec<String>,
}

impl Record {
    /// The version that this release writes.
    pub const VERSION: u32 = 1;
}
