//! The live cluster, as scontrol describes it.

mod node;
mod partition;
mod record;

use std::process::{Command, Stdio};

pub use node::{Node, named};
pub use partition::{MemoryCap, Partition};
use record::records;

use crate::output::reason;
use crate::slurm_conf::SlurmConf;
use crate::status::{Error, Result};

/// What the controller knows of its configuration, nodes and partitions.
#[derive(Debug)]
pub struct Cluster {
    pub settings: SlurmConf,
    pub nodes: Vec<Node>,
    pub partitions: Vec<Partition>,
}

impl Cluster {
    /// Asks the controller.
    pub fn read() -> Result<Self> {
        let show = |what| run("scontrol", &["--all", "show", what]);
        Ok(Self::parse(&show("config")?, &show("nodes")?, &show("partitions")?))
    }

    pub fn parse(config: &str, nodes: &str, partitions: &str) -> Self {
        let settings = SlurmConf::of_controller(config);
        Self {
            nodes: records(nodes, "NodeName").iter().filter_map(Node::of).collect(),
            partitions: (records(partitions, "PartitionName").iter())
                .filter_map(|record| Partition::of(record, &settings))
                .collect(),
            settings,
        }
    }

    pub fn nodes_in(&self, partition: &Partition) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|node| node.partitions.contains(&partition.name))
    }

    pub fn default_partition(&self) -> Option<&str> {
        self.partitions.iter().find(|partition| partition.is_default).map(|p| p.name.as_str())
    }
}

/// The standard output of a command that must succeed.
pub fn run(program: &str, args: &[&str]) -> Result<String> {
    let output = Command::new(program).args(args).stdin(Stdio::null()).output().map_err(|e| {
        Error::new(format!("cannot run {program}: {}", reason(&e)))
            .help("this needs a machine of the cluster, with Slurm's commands on the PATH")
    })?;
    if !output.status.success() {
        let said = if output.stderr.is_empty() { output.stdout } else { output.stderr };
        let said = String::from_utf8_lossy(&said);
        let cause = said.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("no message");
        return Err(Error::new(format!("`{program} {}` failed: {}", args.join(" "), cause.trim())));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
