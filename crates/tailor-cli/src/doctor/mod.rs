//! `tailor doctor`: checks the installation, and the policy against the live cluster.

pub mod access;
mod findings;
mod installation;
mod library;
mod names;
mod pools;
pub mod shares;

use std::path::Path;

use tailor_core::policy::{Assignment, Verb};
use tailor_core::vocabulary::Flag;
use tailor_core::{Mode, Policy};

use self::findings::Findings;
use self::installation::Installation;
use self::pools::Placement;
use crate::live::Cluster;
use crate::output::{Output, counted};
use crate::policy_file::{PolicyArg, PolicyFile};
use crate::slurm_conf::{self, SlurmConf};
use crate::source;
use crate::status::{Error, Result, Status};

const EXAMPLES: &str = "\
Examples:
  tailor doctor                     After installing, and before restarting an upgraded Slurm
  tailor doctor --policy new.toml   Compare a draft with the cluster's nodes

Exit status:
  0  no problem
  1  some problem, shown with its fix
  2  bad usage, or a bad policy";

/// Check the installation, and the policy against the live cluster
///
/// Run it as root on the controller. It changes nothing. The libraries are compared with the Slurm
/// that is installed, and slurm.conf is read as a file, so it also works while slurmctld is down.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    policy: PolicyArg,
}

pub fn run(args: &Args, out: &mut Output) -> Result<Status> {
    let slurm_conf = slurm_conf::find().ok_or_else(|| {
        Error::new("this machine has no slurm.conf")
            .help("run this on the controller, or set SLURM_CONF")
    })?;
    let settings =
        SlurmConf::of_file(&slurm_conf).map_err(|e| source::unreadable(&slurm_conf, &e))?;
    let named = args.policy.policy.as_deref();
    let installed = slurm_conf::policy_beside(&slurm_conf);
    let file = match PolicyFile::find(Some(named.unwrap_or(&installed))) {
        Err(_) if named.is_none() && !installed.exists() => None,
        found => Some(found?),
    };
    let policy = file.as_ref().map(PolicyFile::parse).transpose();
    let cluster = Cluster::read();

    let mut findings = Findings::new(out);
    let installation =
        Installation::new(&slurm_conf, &settings, cluster.as_ref().ok().map(|c| &c.settings));
    let good_policy = policy.as_ref().ok().and_then(Option::as_ref);
    installation.check_controller(&mut findings);
    installation.check_node_side(good_policy.is_some_and(starts_mps), &mut findings);
    installation.check_policy_file(&mut findings);
    if let Some((policy, file)) = good_policy.zip(file.as_ref()) {
        if named.is_none() {
            installation.check_in_force(&file.source.bytes, &mut findings);
        }
        if let Some(log) = &policy.decision_log {
            installation.check_decision_log(Path::new(log), &mut findings);
        }
        policy
            .warnings()
            .iter()
            .for_each(|warning| findings.note(format!("{}:{warning}", file.source.name)));
    }
    match (&cluster, good_policy) {
        (Ok(cluster), Some(policy)) => compare(policy, cluster, &mut findings),
        (Ok(_), None) => {}
        (Err(error), _) => findings.problem(
            format!("the policy could not be compared with the cluster: {error}"),
            "start slurmctld once any problem above is solved, then run this again",
        ),
    }

    let problems = findings.problems();
    policy?;
    writeln!(
        out,
        "\n{}",
        if problems == 0 { "No problem found".to_owned() } else { counted(problems, "problem") }
    );
    Ok(Status::finding_if(problems > 0))
}

fn compare(policy: &Policy, cluster: &Cluster, findings: &mut Findings) {
    findings.group("the policy's partitions, features and GPU types all exist", |findings| {
        names::check(policy, cluster, findings);
    });
    if !policy.pools.is_empty() {
        let placement = Placement::new(policy, cluster);
        findings
            .group("the pools agree with the nodes", |f| placement.check_sizes(policy, cluster, f));
        findings.group("the shares of a node's GPUs fit in it", |f| placement.check_shares(f));
    }
    findings.group("no default escapes MaxMemPerCPU or MaxMemPerNode", |findings| {
        pools::check_caps(policy, cluster, findings);
    });
}

fn starts_mps(policy: &Policy) -> bool {
    policy.rules.iter().filter(|rule| rule.mode == Mode::Enforce).any(|rule| {
        matches!(&rule.verb, Verb::Default(all) | Verb::Set(all) if all.contains(&Assignment::Flag(Flag::MpsDaemon, true)))
    })
}
