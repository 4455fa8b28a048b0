//! Whether tailor.toml is the policy in force and, if not, which is.

use std::fs;

use tailor_core::Policy;

use super::findings::Findings;
use super::installation::{Installation, is_open_to_us, quoted, soon};
use crate::in_force;
use crate::output::counted;
use crate::policy_file::PolicyFile;

/// The policy to compare with the cluster: tailor.toml, or the last good one in its place.
pub fn installed(installation: &Installation, findings: &mut Findings) -> Option<Policy> {
    let path = installation.policy_path();
    let file = PolicyFile::find(Some(&path));
    let loaded = match &file {
        Ok(file) => file.load().map(|policy| (file, policy)).map_err(|errors| {
            for error in errors {
                let fix =
                    format!("correct it; `tailor validate {}` shows the place", quoted(&path));
                findings.problem(format!("{}:{error}", path.display()), fix);
            }
        }),
        Err(error) if path.exists() => {
            findings.problem(error, "run this as root");
            return None;
        }
        Err(_) => Err(()),
    };
    if !installation.is_loaded() {
        return loaded.ok().map(|(_, policy)| policy);
    }
    let copy =
        installation.state_folder().map(in_force::copy_in).filter(|copy| is_open_to_us(copy));
    let Some(copy) = copy else {
        findings
            .note("only root or the Slurm user on the controller can see which policy is in force");
        return loaded.ok().map(|(_, policy)| policy);
    };
    if let Ok((file, policy)) = &loaded {
        if soon(|| fs::read(&copy).is_ok_and(|in_force| in_force == file.source.bytes)) {
            findings.fine("the policy is in force");
            return Some(policy.clone());
        }
        findings.problem(
            "slurmctld has not taken this policy",
            "its log says why, on a line that holds `tailor:`",
        );
    }
    let last_good = in_force::read_copy(&copy);
    match last_good.as_ref().zip(copy.metadata().and_then(|file| file.modified()).ok()) {
        Some((policy, saved)) => findings.note(format!(
            "the last good policy is in force: {}, with {}, taken at {}",
            copy.display(),
            counted(policy.active_rules().count(), "rule"),
            humantime::format_rfc3339_seconds(saved.max(std::time::UNIX_EPOCH)),
        )),
        None => findings.note("no policy is in force, so jobs pass unchanged"),
    }
    loaded.ok().map(|(_, policy)| policy).or(last_good)
}
