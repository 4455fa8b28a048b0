//! What this machine knows of its cluster and its users, without asking a controller.

use tailor_clients::NEWEST_RELEASE;
use tailor_core::{Identity, Release, printable};
use tailor_users::{group_names, own_uid, uid_of, user_name};

use crate::slurm_conf::{self, SlurmConf};
use crate::{output, release};

/// The settings that change what a client sends, or how the plugin reads it.
pub struct Machine {
    pub release: Release,
    pub default_partition: Option<String>,
    pub gres_types: Option<Vec<String>>,
}

impl Machine {
    /// On a machine that is no part of a cluster, the newest release and nothing else.
    pub fn read() -> Self {
        let Some(settings) = slurm_conf::find().and_then(|path| SlurmConf::of_file(&path).ok())
        else {
            return Self { release: NEWEST_RELEASE, default_partition: None, gres_types: None };
        };
        let list = |names: &str| names.split(',').map(str::to_owned).collect();
        Self {
            release: release::of_clients().unwrap_or(NEWEST_RELEASE),
            default_partition: settings.default_partition().map(str::to_owned),
            gres_types: settings.get("GresTypes").map(list),
        }
    }
}

/// The name and groups of `user`, or else of whoever runs this.
pub fn owner(user: Option<&str>) -> Identity {
    let uid = user.map_or(Some(own_uid()), uid_of);
    let user = uid.and_then(|uid| user_name(uid).ok()?).or(user.map(str::to_owned));
    let groups = uid.and_then(|uid| group_names(uid).ok()?);
    if let (Some(user), None) = (user.as_deref().map(printable), &groups) {
        output::warn(format!("the groups of `{user}` cannot be looked up on this machine"));
    }
    Identity { user, groups }
}
