//! `tailor init`: a first policy for the live cluster.

mod draft;
mod pools;
mod rules;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tailor_core::Inventory;

use self::draft::{MARK, parse, quoted};
use crate::doctor::access::{Right, SlurmUser};
use crate::doctor::nodes::Nodes;
use crate::live;
use crate::output::{Output, counted};
use crate::slurm_conf::SlurmConf;
use crate::status::{Error, Result, Status};

const EXAMPLES: &str = "\
Examples:
  tailor init > tailor.toml      Then read the lines marked CHECK, and run `tailor validate tailor.toml`";

/// Print a first policy, in audit mode, for the live cluster
///
/// It has the rules that fit the cluster, and none of its hardware, which the plugin learns from
/// Slurm. What Slurm does not know is marked CHECK.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {}

pub fn run(_: &Args, out: &mut Output) -> Result<Status> {
    let settings = live::settings()?;
    let name = settings.get("ClusterName").unwrap_or("this cluster");
    let text = policy(name, live::hardware(&settings)?, decision_log(&settings).as_deref())?;
    write!(out, "{text}");
    let marks = text.matches(MARK).count();
    if marks > 0 {
        writeln!(Output::stderr(), "tailor: {} to confirm, marked CHECK", counted(marks, "line"));
    }
    Ok(Status::Fine)
}

fn policy(name: &str, inventory: Inventory, log: Option<&Path>) -> Result<String> {
    if inventory.partitions.is_empty() {
        return Err(Error::new("scontrol shows no partition")
            .help("if PrivateData hides them, run this as root"));
    }
    let (head, inventory) = (head(name, log), Arc::new(inventory));
    let bare = parse(&head)?;
    let site = bare.site(Some(Arc::clone(&inventory)));
    let nodes = Nodes::all(&bare, &site);
    let text = head + &pools::describe(&nodes) + &rules::for_cluster(&inventory, &nodes);
    parse(&text).map(|_| text)
}

fn head(name: &str, log: Option<&Path>) -> String {
    let log = match log {
        Some(log) => format!("decision-log = {}", quoted(&log.to_string_lossy())),
        None => format!(
            "# {MARK} choose a file that the Slurm user can create.\n\
             # decision-log = \"/var/log/slurm/tailor.jsonl\""
        ),
    };
    format!(
        "# The slurm-tailor policy of {name}, first written by `tailor init`.\n\
         # Nodes, partitions and limits come from Slurm, so a change there needs no edit here.\n\
         version = 2\n\
         language = \"en\" # or \"fr\", or \"auto\" for each batch job's locale\n\n\
         # In audit mode no job is touched, and `tailor report` shows what the rules would do.\n\
         # To enforce one rule, give it `mode = \"enforce\"`; to enforce all, remove this line.\n\
         default-mode = \"audit\"\n\
         {log}\n"
    )
}

/// Beside slurmctld's own log if the Slurm user may create a file there, else with its state.
fn decision_log(settings: &SlurmConf) -> Option<PathBuf> {
    let user = SlurmUser::of(settings);
    let is_writable = |folder: &&Path| {
        folder.is_dir()
            && user.as_ref().is_some_and(|user| user.obstacle(folder, Right::Write).is_none())
    };
    let setting = |key| settings.get(key).map(Path::new).filter(|path| path.is_absolute());
    let logs = setting("SlurmctldLogFile").and_then(Path::parent).filter(is_writable);
    Some(logs.or(setting("StateSaveLocation"))?.join("tailor.jsonl"))
}

#[cfg(test)]
mod tests;
