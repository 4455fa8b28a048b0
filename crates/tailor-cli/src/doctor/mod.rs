//! `tailor doctor`: checks the installation, and the policy against the live cluster.

pub mod access;
mod cluster_file;
mod findings;
mod installation;
mod library;
mod limits;
mod names;
pub mod nodes;
mod past;
mod policy;
mod pools;
mod probes;
mod shares;

use std::path::Path;
use std::sync::Arc;

use tailor_core::policy::{Assignment, Verb};
use tailor_core::vocabulary::Flag;
use tailor_core::{Inventory, Mode, Policy};

use self::findings::{Findings, Subject};
use self::installation::Installation;
use self::nodes::Nodes;
use crate::live::{self, Whose};
use crate::output::Output;
use crate::policy_file::PolicyArg;
use crate::slurm_conf::{self, SlurmConf};
use crate::source;
use crate::status::{Error, Result, Status};

const EXAMPLES: &str = "\
Examples:
  tailor doctor                     After installing, and before restarting an upgraded Slurm
  tailor doctor --policy new.toml   Compare a draft with the cluster
  tailor doctor --json              For monitoring

Exit status:
  0  no problem
  1  some problem, shown with its fix
  2  bad usage, or a bad --policy";

/// Check the installation, and the policy against the live cluster
///
/// Run it as root on the controller. It changes nothing. The libraries are compared with the Slurm
/// that is installed, and slurm.conf is read as a file, so it also works while slurmctld is down.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    policy: PolicyArg,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// How much of the cluster is seen.
#[derive(Clone, Copy)]
struct Sight {
    /// By the plugin.
    has_cluster_file: bool,
    /// By whoever runs this.
    is_partial: bool,
}

pub fn run(args: &Args, out: &mut Output) -> Result<Status> {
    let slurm_conf = slurm_conf::find().ok_or_else(|| {
        Error::new("this machine has no slurm.conf")
            .help("run this on the controller, or set SLURM_CONF")
    })?;
    let settings =
        SlurmConf::of_file(&slurm_conf).map_err(|e| source::unreadable(&slurm_conf, &e))?;
    let draft = args.policy.policy.as_ref().map(|_| args.policy.load()).transpose()?;
    let running = live::settings();
    let installation = Installation::new(&slurm_conf, &settings, running.as_ref().ok());

    let mut findings = Findings::default();
    installation.check_controller(findings.about(Subject::Controller));
    installation.check_policy_file(findings.about(Subject::Policy));
    let is_draft = draft.is_some();
    let policy = draft.or_else(|| policy::installed(&installation, &mut findings));
    let mut has_cluster_file = false;
    if let Some(policy) = &policy {
        policy.warnings().iter().for_each(|warning| findings.note(format!("line {warning}")));
        if let Some(log) = &policy.decision_log {
            installation.check_decision_log(Path::new(log), findings.about(Subject::DecisionLog));
        }
    }
    installation
        .check_node_side(policy.as_ref().is_some_and(starts_mps), findings.about(Subject::Nodes));
    findings.about(Subject::Cluster);
    if let Some(policy) = &policy {
        has_cluster_file = cluster_file::check(&installation, policy, is_draft, &mut findings);
        let is_in_force = !is_draft && running.is_ok() && installation.is_loaded();
        let conf = running.as_ref().unwrap_or(&settings);
        past::check(&installation, conf, policy, is_in_force, &mut findings);
    }
    let private = running.as_ref().ok().and_then(|running| running.get("PrivateData"));
    let is_partial = tailor_users::own_uid() != 0 && private.is_some_and(|it| it != "none");
    let inventory = (running.as_ref().map_err(ToString::to_string))
        .and_then(|running| ask(running, &mut findings).map_err(|error| error.to_string()));
    match (inventory, &policy) {
        (Ok(inventory), Some(policy)) => compare(
            policy,
            &inventory.into(),
            Sight { has_cluster_file, is_partial },
            &mut findings,
        ),
        (Ok(_), None) => {}
        (Err(error), _) => findings.problem(
            format!("the policy could not be compared with the cluster: {error}"),
            "start slurmctld once any problem above is solved, then run this again",
        ),
    }

    if args.json {
        out.json(&findings)
    } else {
        findings.write(out)
    }
    Ok(Status::finding_if(findings.problems() > 0))
}

fn ask(running: &SlurmConf, findings: &mut Findings) -> Result<Inventory> {
    let hardware = live::hardware(running)?;
    let accounting = live::accounting(running, &Whose::Everyone).inspect_err(|error| {
        findings.problem(
            format!("accounts and QoS could not be checked: {error}"),
            "start slurmdbd, then run this again",
        );
    });
    Ok(accounting.unwrap_or_default().added_to(hardware))
}

fn compare(policy: &Policy, inventory: &Arc<Inventory>, sight: Sight, findings: &mut Findings) {
    let site = policy.site(Some(Arc::clone(inventory)));
    let nodes = Nodes::all(policy, &site);
    findings.about(Subject::Names).group("every name in the policy exists", |findings| {
        names::check(policy, inventory, sight.is_partial, findings);
    });
    if !policy.pools.is_empty() {
        findings.about(Subject::Pools).group("the pools agree with the nodes", |findings| {
            pools::check(policy, inventory, &nodes, findings);
        });
    }
    if !shares::users(policy).is_empty() {
        findings.about(Subject::Shares).group(
            "every GPU has a share, and those of a node fit in it",
            |findings| {
                shares::check_coverage(policy, inventory, &nodes, findings);
                shares::check_fit(policy, &nodes, findings);
            },
        );
    }
    findings.about(Subject::Limits).group("Slurm's limits cut no correction", |findings| {
        limits::check(policy, inventory, sight.has_cluster_file, findings);
    });
}

fn starts_mps(policy: &Policy) -> bool {
    policy.rules.iter().filter(|rule| rule.mode == Mode::Enforce).any(|rule| {
        matches!(&rule.verb, Verb::Default(all) | Verb::Set(all) if all.contains(&Assignment::Flag(Flag::MpsDaemon, true)))
    })
}
