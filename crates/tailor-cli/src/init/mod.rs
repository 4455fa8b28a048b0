//! `tailor init`: a first policy for the live cluster.

mod draft;
mod pools;
mod rules;

use std::path::{Path, PathBuf};

use self::draft::{MARK, parse, quoted};
use self::pools::Kind;
use self::rules::Rules;
use crate::doctor::access::{Right, SlurmUser};
use crate::doctor::shares;
use crate::live::Cluster;
use crate::output::{Output, counted};
use crate::status::{Error, Result, Status};

const EXAMPLES: &str = "\
Examples:
  tailor init > tailor.toml      Then read the lines marked CHECK, and run `tailor validate tailor.toml`";

/// Print a first policy, in audit mode, for the live cluster
///
/// It has a pool for each kind of node that scontrol shows, and the rules that fit that hardware.
/// What Slurm does not know is marked CHECK.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {}

pub fn run(_: &Args, out: &mut Output) -> Result<Status> {
    let cluster = Cluster::read()?;
    let text = policy(&cluster, decision_log(&cluster).as_deref())?;
    write!(out, "{text}");
    let marks = text.matches(MARK).count();
    if marks > 0 {
        writeln!(Output::stderr(), "tailor: {} to confirm, marked CHECK", counted(marks, "line"));
    }
    Ok(Status::Fine)
}

fn policy(cluster: &Cluster, log: Option<&Path>) -> Result<String> {
    let kinds = Kind::all(cluster);
    if kinds.is_empty() {
        return Err(Error::new("scontrol shows no node in any partition")
            .help("if PrivateData hides them, run this as root"));
    }
    let head = head(cluster, log) + &kinds.iter().map(Kind::to_string).collect::<String>();
    let mut rules = Rules::for_cluster(cluster);
    let draft = parse(&format!("{head}{rules}"))?;
    rules.spare(shares::escapes(&draft, cluster));
    Ok(format!("{head}{rules}"))
}

fn head(cluster: &Cluster, log: Option<&Path>) -> String {
    let name = cluster.settings.get("ClusterName").unwrap_or("this cluster");
    let log = match log {
        Some(log) => format!("decision-log = {}", quoted(&log.to_string_lossy())),
        None => format!(
            "# {MARK} choose a file that the Slurm user can create.\n\
             # decision-log = \"/var/log/slurm/tailor.jsonl\""
        ),
    };
    let default_partition = cluster.default_partition().map_or(String::new(), |name| {
        let name = quoted(name);
        format!("\n# For `tailor check` and `tailor test`; the controller uses its own.\ndefault-partition = {name}\n")
    });
    format!(
        "# The slurm-tailor policy of {name}, first written by `tailor init`.\n\
         version = 1\n\
         language = \"en\" # or \"fr\", or \"auto\" for each batch job's locale\n\n\
         # In audit mode no job is touched, and `tailor report` shows what the rules would do.\n\
         # To enforce one rule, give it `mode = \"enforce\"`; to enforce all, remove this line.\n\
         default-mode = \"audit\"\n\
         {log}\n{default_partition}"
    )
}

/// Beside slurmctld's own log if the Slurm user may create a file there, else with its state.
fn decision_log(cluster: &Cluster) -> Option<PathBuf> {
    let user = SlurmUser::of(&cluster.settings);
    let is_writable = |folder: &&Path| {
        folder.is_dir()
            && user.as_ref().is_some_and(|user| user.obstacle(folder, Right::Write).is_none())
    };
    let setting = |key| cluster.settings.get(key).map(Path::new).filter(|path| path.is_absolute());
    let logs = setting("SlurmctldLogFile").and_then(Path::parent).filter(is_writable);
    Some(logs.or(setting("StateSaveLocation"))?.join("tailor.jsonl"))
}

#[cfg(test)]
mod tests;
