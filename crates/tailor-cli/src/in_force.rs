//! The policy that the controller goes by while tailor.toml has a mistake.

use std::fs;
use std::path::{Path, PathBuf};

use tailor_core::Policy;

use crate::output;
use crate::policy_file::PolicyFile;
use crate::slurm_conf::{self, SlurmConf};
use crate::status::Result;

/// Where the plugin keeps a copy of the policy in force. Only the Slurm user and root can read it.
pub fn copy_in(state_folder: &Path) -> PathBuf {
    state_folder.join("tailor.last-good.toml")
}

/// The cluster's policy or, with a warning, the last good one. `None` if that cannot be read.
pub fn policy(installed: &PolicyFile) -> Option<Policy> {
    installed.load().ok().or_else(|| {
        let (path, policy) = last_good()?;
        warn(installed, &format!("this goes by the last good policy, {}", path.display()));
        Some(policy)
    })
}

/// Says that `installed` is not in force, and what follows from that.
pub fn warn(installed: &PolicyFile, consequence: &str) {
    output::warn(format_args!(
        "{} has a mistake, which `tailor validate` shows, and is not in force; {consequence}",
        installed.source.name
    ));
}

/// The decision log of the cluster's policy, whatever state that is in.
pub fn decision_log() -> Result<Option<String>> {
    let installed = PolicyFile::find(None)?;
    if let Some(policy) = policy(&installed) {
        return Ok(policy.decision_log);
    }
    warn(&installed, "the last good policy cannot be read here, and may have another decision-log");
    let log_on = |line: &str| {
        Some(line.parse::<toml::Table>().ok()?.get("decision-log")?.as_str()?.to_owned())
    };
    Ok(String::from_utf8_lossy(&installed.source.bytes).lines().find_map(log_on))
}

fn last_good() -> Option<(PathBuf, Policy)> {
    let settings = SlurmConf::of_file(&slurm_conf::find()?).ok()?;
    let path = copy_in(Path::new(settings.get("StateSaveLocation")?));
    read_copy(&path).map(|policy| (path, policy))
}

/// The plugin's copy, with the lists that it keeps beside it.
pub fn read_copy(path: &Path) -> Option<Policy> {
    let lists = fs::read(path.with_extension(Policy::KEPT_LISTS)).unwrap_or_default();
    let lists = serde_json::from_slice(&lists).unwrap_or_default();
    Policy::parse_with(&fs::read(path).ok()?, &Policy::kept(&lists)).ok()
}
