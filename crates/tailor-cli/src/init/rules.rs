//! The rules that fit a cluster's hardware and settings.

use std::collections::BTreeSet;
use std::fmt;

use tailor_core::Memory;

use super::draft::{MARK, list};
use crate::doctor::shares::Escape;
use crate::live::{Cluster, MemoryCap, Node, Partition};

struct Draft {
    id: &'static str,
    comment: String,
    when: String,
    /// The partitions that it leaves alone, each with the reason.
    spared: BTreeSet<(String, String)>,
    verb: String,
}

/// The rules, in the order in which they run.
pub struct Rules(Vec<Draft>);

impl Draft {
    fn new(id: &'static str, comment: &str, when: &str, verb: &str) -> Self {
        let (comment, when, verb) = (comment.to_owned(), when.to_owned(), verb.to_owned());
        Self { id, comment, when, spared: BTreeSet::new(), verb }
    }

    fn sparing(
        mut self,
        cluster: &Cluster,
        setting: &str,
        has: impl Fn(&Partition) -> bool,
    ) -> Self {
        let partitions = cluster.partitions.iter().filter(|partition| has(partition));
        self.spared.extend(partitions.map(|p| (p.name.clone(), format!("it has a {setting}"))));
        self
    }
}

impl Rules {
    pub fn for_cluster(cluster: &Cluster) -> Self {
        let any_node = |test: fn(&Node) -> bool| cluster.nodes.iter().any(test);
        let has_gpus = any_node(|node| !node.gpus.is_empty());
        let counts_memory = (cluster.settings.get("SelectTypeParameters"))
            .is_some_and(|parameters| parameters.to_uppercase().contains("MEMORY"));

        let mut rules = Vec::new();
        if has_gpus && any_node(|node| node.features.iter().any(|feature| feature == "mps")) {
            rules.push(Draft::new(
                "mps-exclusive",
                &format!("{MARK} keep this if the feature `mps` asks for CUDA MPS."),
                "constraint = \"mps\"",
                "set = { exclusive = true }\n\
                 message.en = \"MPS needs the whole node\"\n\
                 message.fr = \"MPS exige le nœud entier\"",
            ));
        }
        if has_gpus {
            let comment = "A GPU job that states no CPUs gets its GPUs' share of the node's.";
            let rule = Draft::new(
                "gpu-cpus",
                comment,
                "gpus = true",
                "default = { cpus-per-gpu = \"share\" }",
            );
            rules.push(rule.sparing(cluster, "DefCpuPerGPU", |p| p.default_cpus_per_gpu.is_some()));
        }
        if has_gpus && counts_memory {
            let comment = "A GPU job that states no memory gets its GPUs' share of the node's RAM.";
            let rule = Draft::new(
                "gpu-memory",
                comment,
                "gpus = true",
                "default = { mem-per-gpu = \"share\" }",
            );
            rules.push(rule.sparing(cluster, "DefMemPerGPU", |p| p.default_mem_per_gpu.is_some()));
        }
        if counts_memory && any_node(|node| node.slices().next().is_some()) {
            rules.push(Draft::new(
                "low-memory",
                "The memory in a slice's name is the GPU's, and is easily taken for the job's RAM.",
                "mig = true, mem-per-gpu = \"< 25% share\"",
                "hint.en = \"this is little node RAM for a MIG slice, whose GPU memory is separate; its share is {share.mem}\"\n\
                 hint.fr = \"c'est peu de RAM pour une tranche MIG, dont la mémoire GPU est à part ; sa part est de {share.mem}\"",
            ));
        }
        rules.extend(cpu_memory(cluster).filter(|_| counts_memory));
        if rules.is_empty() {
            rules.push(Draft::new(
                "time-limit",
                "The scheduler can fit a job into a gap only if it knows how long the job is.",
                "time = false, interactive = false",
                "hint.en = \"with --time, the job may start sooner\"\n\
                 hint.fr = \"avec --time, le travail peut démarrer plus tôt\"",
            ));
        }
        Self(rules)
    }

    /// Keeps the memory default out of the partitions whose cap it would get round.
    pub fn spare(&mut self, escapes: Vec<Escape>) {
        for Escape { rule, partition, cap, .. } in escapes {
            let Some(draft) = self.0.iter_mut().find(|draft| draft.id == rule) else { continue };
            draft
                .spared
                .insert((partition, format!("{MARK} the share is more than its {cap} allows")));
        }
    }
}

/// For partitions where Slurm gives a job that states no memory all of its node's.
fn cpu_memory(cluster: &Cluster) -> Option<Draft> {
    let partitions: Vec<_> = cluster.partitions.iter().filter(|p| !p.has_default_memory).collect();
    let per_cpu = |node: &Node, partition: &Partition| {
        let cpus = node.cores * node.threads;
        let cap = partition.memory_cap.map_or(u64::MAX, |cap: MemoryCap| cap.for_cpus(cpus));
        node.mem_mib.min(cap) / cpus
    };
    let places =
        partitions.iter().flat_map(|p| cluster.nodes_in(p).map(move |node| per_cpu(node, p)));
    let least = Memory(places.min().filter(|mib| *mib > 0)?);
    let names = list(partitions.iter().map(|partition| partition.name.as_str()));
    Some(Draft::new(
        "cpu-memory",
        "These partitions have no DefMemPerCPU, so a job that states no memory takes its whole node's.",
        &format!("gpus = false, exclusive = false, must = {{ partition = {names} }}"),
        &format!("default = {{ mem-per-cpu = \"{least}\" }}"),
    ))
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Draft { id, comment, when, spared, verb } in &self.0 {
            writeln!(f, "\n# {comment}\n[[rule]]\nid = \"{id}\"\nwhen = {{ {when} }}")?;
            for (partition, why) in spared {
                writeln!(f, "# Not in {partition}: {why}.")?;
            }
            if !spared.is_empty() {
                let names: BTreeSet<_> = spared.iter().map(|(name, _)| name.as_str()).collect();
                writeln!(f, "unless = {{ may = {{ partition = {} }} }}", list(names))?;
            }
            writeln!(f, "{verb}")?;
        }
        Ok(())
    }
}
