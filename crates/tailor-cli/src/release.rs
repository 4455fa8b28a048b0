//! Which release of Slurm this machine has.

use tailor_core::Release;

use crate::{live, slurm_conf};

/// The series of `24.11.5`.
pub fn parse(version: &str) -> Option<Release> {
    let mut numbers = version.split('.');
    Some(Release::new(numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

/// sinfo is the lightest client: unlike sbatch, it loads no SPANK plugin.
pub fn of_clients() -> Option<Release> {
    of_program("sinfo")
}

/// The series that a restart would run, which after an upgrade is not the one that is running.
pub fn of_controller() -> Option<Release> {
    let beside = slurm_conf::install_prefix().map(|prefix| prefix.join("sbin/slurmctld"));
    let beside = beside.iter().filter_map(|path| path.to_str());
    beside.chain(["slurmctld"]).find_map(of_program).or_else(of_clients)
}

fn of_program(program: &str) -> Option<Release> {
    parse(live::run(program, &["-V"]).ok()?.split_whitespace().nth(1)?)
}
