//! Whether the plugin knows the cluster.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use tailor_core::{Inventory, Policy};

use super::findings::Findings;
use super::installation::{Installation, is_open_to_us, quoted, soon};
use crate::slurm_conf;

/// Says whether the plugin has a cluster file under `policy`, or will have once that is in force.
pub fn check(
    installation: &Installation,
    policy: &Policy,
    is_draft: bool,
    findings: &mut Findings,
) -> bool {
    let can_sync = policy.sync && check_program(installation, findings);
    let Some(path) = installation.state_folder().map(|folder| folder.join(Inventory::FILE_NAME))
    else {
        return can_sync;
    };
    if policy.sync && (is_draft || !installation.is_loaded()) {
        return can_sync;
    }
    if !is_open_to_us(&path) {
        findings.note("only root or the Slurm user on the controller can see the cluster file");
        return true;
    }
    let age = || Some(path.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default());
    let is_fresh = || age().is_some_and(|age| age <= policy.cluster_file_lifetime());
    if can_sync {
        soon(is_fresh);
    }
    let fix = match policy.sync {
        true => "slurmctld's log says why, on a line that holds `tailor sync`".to_owned(),
        false => format!(
            "write sync = true, or run `tailor sync` every {} s",
            policy.sync_interval.as_secs()
        ),
    };
    let shown = path.display();
    let Some(age) = age() else {
        let what = "there is no cluster file, so rules go by the pools alone, and a default may \
                    push a job over one of Slurm's limits";
        findings.problem_if(
            policy.sync || (policy.version >= 2 && policy.pools.is_empty()),
            what,
            fix,
        );
        return false;
    };
    let age = humantime::format_duration(Duration::from_secs(age.as_secs()));
    let before = findings.problems();
    installation.check_rights(&path, findings);
    match read(&path) {
        Err(why) => findings.problem(format!("{shown} is of no use: {why}"), "tailor sync"),
        Ok(()) if !is_fresh() => findings.problem(
            format!(
                "{shown} is {age} old: it still gives shares, but no job is told that it cannot run"
            ),
            fix,
        ),
        Ok(()) if findings.problems() == before => findings.fine(format!("{shown} is {age} old")),
        Ok(()) => {}
    }
    true
}

fn read(path: &Path) -> Result<(), String> {
    let bytes = fs::read(path).map_err(|error| crate::output::reason(&error))?;
    Inventory::parse(&bytes).map(drop)
}

/// Whether the plugin finds a `tailor` that it trusts.
fn check_program(installation: &Installation, findings: &mut Findings) -> bool {
    let path = installation.controller_path().unwrap_or_default();
    let slurms_own = slurm_conf::install_prefix().map(|prefix| prefix.join("bin"));
    let folders = env::split_paths(&path)
        .chain(slurms_own)
        .chain(Inventory::WRITER_FOLDERS.map(PathBuf::from));
    let mut programs = folders.filter(|it| it.is_absolute()).map(|folder| folder.join("tailor"));
    let Some(program) = programs.find(|program| program.is_file()) else {
        let [folder, ..] = Inventory::WRITER_FOLDERS;
        let own = env::current_exe().unwrap_or_else(|_| "tailor".into());
        findings.problem(
            "the plugin cannot start `tailor sync`: it is neither on slurmctld's PATH nor installed",
            format!("install {} {folder}/tailor", quoted(&own)),
        );
        return false;
    };
    let before = findings.problems();
    findings.group(format!("the plugin can start {} sync", program.display()), |findings| {
        installation.check_program(&program, findings);
    });
    findings.problems() == before
}
