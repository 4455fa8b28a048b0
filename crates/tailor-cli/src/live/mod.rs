//! The live cluster, as scontrol and sacctmgr describe it.

mod accounting;
mod nodes;
mod partitions;
pub mod past;
mod record;

use std::process::{Command, Stdio};

pub use accounting::Accounting;
use record::{Record, records};
use tailor_core::cluster::{Reservation, Settings};
use tailor_core::{Inventory, hosts};

use crate::output::{self, reason};
use crate::slurm_conf::SlurmConf;
use crate::status::{Error, Result};

/// Whose accounts to ask for.
pub enum Whose {
    Everyone,
    Only(String),
}

/// The controller's settings, which the questions below start from.
pub fn settings() -> Result<SlurmConf> {
    Ok(SlurmConf::of_controller(&show("config")?))
}

/// All that Slurm tells. If slurmdbd does not answer, it warns and leaves accounting out.
pub fn inventory(conf: &SlurmConf, whose: &Whose) -> Result<Inventory> {
    let hardware = hardware(conf)?;
    let accounting = accounting(conf, whose)
        .inspect_err(|error| output::warn(format!("accounts and QoS are left out: {error}")));
    Ok(accounting.unwrap_or_default().added_to(hardware))
}

/// All but accounting.
pub fn hardware(conf: &SlurmConf) -> Result<Inventory> {
    let nodes = nodes::kinds(&show("nodes")?);
    let licence = |it: &Record<'_>| Some((it.get("LicenseName")?.to_owned(), it.number("Total")?));
    let (reservations, licenses) = (show("reservations")?, show("licenses")?);
    Ok(Inventory {
        version: Inventory::VERSION,
        settings: Settings { federated: show("federation")?.contains("Sibling:"), ..stated(conf) },
        partitions: partitions::all(&show("partitions")?, conf, &nodes),
        nodes,
        reservations: records(&reservations, "ReservationName")
            .iter()
            .filter_map(reservation)
            .collect(),
        licenses: records(&licenses, "LicenseName").iter().filter_map(licence).collect(),
        ..Inventory::default()
    })
}

/// Empty on a cluster without slurmdbd.
pub fn accounting(conf: &SlurmConf, whose: &Whose) -> Result<Accounting> {
    match conf.get("ClusterName").filter(|_| past::is_recorded(conf)) {
        Some(cluster) => Accounting::ask(cluster, whose),
        None => Ok(Accounting::default()),
    }
}

fn stated(conf: &SlurmConf) -> Settings {
    let words = |key| {
        let words = conf.get(key).into_iter().flat_map(|list| list.split(','));
        words.filter(|word| !["none", "no"].iter().any(|off| word.eq_ignore_ascii_case(off)))
    };
    Settings {
        select_type: conf.get("SelectType").map(|name| name.trim_start_matches("select/").into()),
        select_type_parameters: words("SelectTypeParameters").map(str::to_uppercase).collect(),
        enforce_part_limits: words("EnforcePartLimits").next().map(str::to_uppercase),
        accounting_storage_enforce: words("AccountingStorageEnforce")
            .map(str::to_lowercase)
            .collect(),
        allow_spec_resources_usage: words("AllowSpecResourcesUsage").next().is_some(),
        slurm_user: conf
            .get("SlurmUser")
            .and_then(|user| user.split('(').next())
            .map(str::to_owned),
        slurm_version: conf.get("SLURM_VERSION").map(str::to_owned),
        federated: false,
    }
}

fn reservation(record: &Record<'_>) -> Option<(String, Reservation)> {
    let count = |ids| hosts::expand(&format!("core[{ids}]")).map_or(0, |all| all.len() as u64);
    // Slurm lists a reservation's cores only once it has saved its state, some seconds later.
    let average = || record.number::<u64>("CoreCnt")?.checked_div(record.number("NodeCnt")?);
    let reservation = Reservation {
        start: record.number("StartTime")?,
        end: record.number("EndTime")?,
        nodes: record.get("Nodes").unwrap_or_default().to_owned(),
        cores_per_node: record.all("CoreIDs").map(count).chain(average()).min(),
        partition: record.get("PartitionName").map(str::to_owned),
        flags: record.list("Flags"),
        users: record.list("Users"),
        accounts: record.list("Accounts"),
        groups: record.list("Groups"),
    };
    Some((record.get("ReservationName")?.to_owned(), reservation))
}

fn show(what: &str) -> Result<String> {
    run("scontrol", &["--local", "--all", "--future", "show", what])
}

/// The standard output of a command that must succeed.
pub fn run(program: &str, args: &[&str]) -> Result<String> {
    let mut command = Command::new(program);
    command.args(args).env("SLURM_TIME_FORMAT", "%s").stdin(Stdio::null());
    let output = command.output().map_err(|e| {
        Error::new(format!("cannot run {program}: {}", reason(&e)))
            .help("this needs a machine of the cluster, with Slurm's commands on the PATH")
    })?;
    if !output.status.success() {
        let said = if output.stderr.is_empty() { output.stdout } else { output.stderr };
        let said = String::from_utf8_lossy(&said);
        let cause = said.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("no message");
        let is_long = |arg: &str| {
            ["format=", "--format=", "--delimiter=", "--jobs="].iter().any(|it| arg.starts_with(it))
        };
        let args = Vec::from_iter(args.iter().copied().filter(|arg| !is_long(arg)));
        return Err(Error::new(format!("`{program} {}` failed: {}", args.join(" "), cause.trim())));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reservations_cores_are_known_before_slurm_lists_them() {
        let cores = |counts: &str| {
            let text = format!("ReservationName=r StartTime=1 EndTime=2\n   {counts}\n");
            reservation(&records(&text, "ReservationName")[0]).unwrap().1.cores_per_node
        };
        let listed = "\n  NodeName=a CoreIDs=0-4,7\n  NodeName=b CoreIDs=2-3";
        assert_eq!(cores("NodeCnt=2 CoreCnt=8"), Some(4));
        assert_eq!(cores(&format!("NodeCnt=2 CoreCnt=8{listed}")), Some(2));
        assert_eq!(cores("NodeCnt=0 CoreCnt=0"), None);
    }
}
