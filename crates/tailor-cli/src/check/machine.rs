//! What this machine knows of its cluster and its users, without asking a controller.

use std::process::Command;

use tailor_clients::NEWEST_RELEASE;
use tailor_core::{Release, StatedOrigin, printable};

use crate::output;
use crate::slurm_conf::{self, SlurmConf};

/// The settings that change what a client sends, or how the plugin reads it.
pub struct Cluster {
    pub release: Release,
    pub default_partition: Option<String>,
    pub gres_types: Option<Vec<String>>,
}

impl Cluster {
    /// On a machine that is no part of a cluster, the newest release and nothing else.
    pub fn of_this_machine() -> Self {
        let Some(settings) = slurm_conf::find().and_then(|path| SlurmConf::of_file(&path).ok())
        else {
            return Self { release: NEWEST_RELEASE, default_partition: None, gres_types: None };
        };
        let list = |names: &str| names.split(',').map(str::to_owned).collect();
        Self {
            release: installed_release().unwrap_or(NEWEST_RELEASE),
            default_partition: settings.default_partition().map(str::to_owned),
            gres_types: settings.get("GresTypes").map(list),
        }
    }
}

/// sinfo is the lightest client: unlike sbatch, it loads no SPANK plugin.
fn installed_release() -> Option<Release> {
    let output = Command::new("sinfo").arg("--version").output().ok()?;
    let version = String::from_utf8(output.stdout).ok()?;
    let mut numbers = version.split([' ', '.']).filter_map(|part| part.parse().ok());
    Some(Release::new(numbers.next()?, numbers.next()?))
}

/// The name and groups of `user`, or else of whoever runs this.
pub fn owner(user: Option<&str>) -> StatedOrigin {
    // `id` also turns a uid into its name.
    let user = match user {
        Some(user) => {
            id(&["--user", "--", user]).and_then(|mut names| names.pop()).or(Some(user.to_owned()))
        }
        None => id(&["--user"]).and_then(|mut names| names.pop()),
    };
    let groups = user.as_deref().and_then(groups_of);
    if let (Some(user), None) = (&user, &groups) {
        output::warn(format!(
            "the groups of `{}` cannot be looked up on this machine",
            printable(user)
        ));
    }
    StatedOrigin { user, groups, ..StatedOrigin::default() }
}

/// The names of all the groups of `user`, if this machine knows that user.
pub fn groups_of(user: &str) -> Option<Vec<String>> {
    id(&["--groups", "--", user])
}

/// Names from `id`, which asks LDAP and the like as the controller does.
fn id(arguments: &[&str]) -> Option<Vec<String>> {
    // It fails over a group that has no name, but still prints the others.
    let output = Command::new("id").args(["--name", "--zero"]).args(arguments).output().ok()?;
    let names = String::from_utf8_lossy(&output.stdout);
    Some(names.split_terminator('\0').map(str::to_owned).collect()).filter(|_| !names.is_empty())
}
