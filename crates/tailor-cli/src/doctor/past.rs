//! Whether the checks of past runs have any to read.

use tailor_core::cluster::past::Past;
use tailor_core::{Check, Policy};

use super::findings::Findings;
use super::installation::{Installation, is_open_to_us, soon};
use crate::live::past::{is_recorded, sampling};
use crate::slurm_conf::SlurmConf;
use crate::{check, sync};

/// `is_in_force` says whether the plugin goes by `policy`, and so should have their file by now.
pub fn check(
    installation: &Installation,
    conf: &SlurmConf,
    policy: &Policy,
    is_in_force: bool,
    findings: &mut Findings,
) {
    let names = |is_meant: fn(&Check) -> bool| {
        let checks = policy.checks_of_the_past().filter(|check| is_meant(check));
        Vec::from_iter(checks.map(|check| check.name)).join(", ")
    };
    let (all, of_usage) = (names(Check::reads_past), names(Check::reads_usage));
    if all.is_empty() {
        return;
    }
    if !is_recorded(conf) {
        let what = format!("the cluster has no accounting, so these checks are silent: {all}");
        return findings.problem_if(false, what, "run slurmdbd, or take them out of `advise`");
    }
    if sampling(conf).is_none() && !of_usage.is_empty() {
        findings.problem_if(
            false,
            format!("Slurm does not measure what jobs use, so these checks are silent: {of_usage}"),
            "set JobAcctGatherType in slurm.conf, with a JobAcctGatherFrequency above 0",
        );
    }
    let path = installation.state_folder().map(|folder| folder.join(Past::FILE_NAME));
    let Some(path) = path.filter(|path| is_in_force && is_open_to_us(path)) else { return };
    let fresh = || {
        let past = Past::default().refilled(sync::bytes_of(&path)).ok()?;
        let age = check::now()?.abs_diff(past.until);
        (age <= policy.cluster_file_lifetime().as_secs()).then_some(past)
    };
    if policy.sync {
        soon(|| fresh().is_some());
    }
    let shown = path.display();
    match fresh() {
        Some(past) => findings.group(
            format!("{shown} holds the runs of {}", crate::output::counted(past.jobs(), "job")),
            |findings| {
                installation.check_rights(&path, findings);
            },
        ),
        None => findings.problem(
            format!("{shown} is missing or out of date, so these checks are silent: {all}"),
            match policy.sync {
                true => "run `tailor sync`, which says why",
                false => "write sync = true, or run `tailor sync` at the interval of sync-seconds",
            },
        ),
    }
}
