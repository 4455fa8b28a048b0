//! The rules that fit a cluster's hardware and settings.

use tailor_core::Inventory;
use tailor_core::cluster::Partition;

use super::draft::{MARK, list};
use crate::doctor::nodes::Nodes;

/// The rules, in the order in which they run.
pub fn for_cluster(inventory: &Inventory, all: &[Nodes]) -> String {
    let partitions = |test: fn(&Partition) -> bool| {
        let found = inventory.partitions.iter().filter(|(_, partition)| test(partition));
        Some(Vec::from_iter(found.map(|(name, _)| name.as_str()))).filter(|names| !names.is_empty())
    };
    let sparing = |setting: &str, test| {
        partitions(test).map_or(String::new(), |names| {
            let names = list(names);
            format!(
                "# These have a {setting} of their own.\nunless = {{ may.partition = {names} }}\n"
            )
        })
    };
    let has_gpus = all.iter().any(|nodes| nodes.gpus().next().is_some())
        || partitions(|partition| partition.has_unknown_nodes).is_some();
    let has_mps = all.iter().any(|nodes| nodes.merged.has_feature("mps"));
    let parameters = &inventory.settings.select_type_parameters;
    let counts_memory = parameters.iter().any(|parameter| parameter.contains("MEMORY"));
    let without_default_memory = partitions(|it| {
        it.def_mem_per_cpu.or(it.def_mem_per_node).or(it.max_mem_per_cpu).is_none()
    });

    let mut text = String::new();
    let mut rule = |id: &str, comment: &str, body: &str| {
        text += &format!("\n# {comment}\n[[rule]]\nid = \"{id}\"\n{body}\n");
    };
    if has_gpus && has_mps {
        rule(
            "mps-exclusive",
            &format!("{MARK} keep this if the feature `mps` asks for CUDA MPS."),
            "when = { constraint = \"mps\" }\n\
             set = { exclusive = true }\n\
             message.en = \"MPS needs the whole node\"\n\
             message.fr = \"MPS exige le nœud entier\"",
        );
    }
    if has_gpus {
        let unless = sparing("DefCpuPerGPU", |it| it.def_cpu_per_gpu.is_some());
        rule(
            "gpu-cpus",
            "A GPU job that states no CPUs gets its GPUs' share of the node's.",
            &format!("when = {{ gpus = true }}\n{unless}default = {{ cpus-per-gpu = \"share\" }}"),
        );
    }
    if has_gpus && counts_memory {
        let unless = sparing("DefMemPerGPU", |it| it.def_mem_per_gpu.is_some());
        rule(
            "gpu-memory",
            "A GPU job that states no memory gets its GPUs' share of the node's RAM.",
            &format!("when = {{ gpus = true }}\n{unless}default = {{ mem-per-gpu = \"share\" }}"),
        );
    }
    if counts_memory && all.iter().any(Nodes::has_slices) {
        rule(
            "low-memory",
            "The memory in a slice's name is the GPU's, and is easily taken for the job's RAM.",
            "when = { mig = true, mem-per-gpu = \"< 25% share\" }\n\
             hint.en = \"this job may be killed for lack of memory: it asks for {mem} of the computer's RAM, which is not GPU memory; cancel it and submit again with --mem={share.mem}\"\n\
             hint.fr = \"ce travail risque d'être tué par manque de mémoire : il demande {mem} de RAM de l'ordinateur, qui n'est pas la mémoire du GPU ; annulez-le et soumettez-le de nouveau avec --mem={share.mem}\"",
        );
    }
    if let Some(names) = without_default_memory.filter(|_| counts_memory) {
        rule(
            "cpu-memory",
            "These partitions have no DefMemPerCPU, so a job that states no memory takes its whole node's.",
            &format!(
                "when = {{ gpus = false, mem = false, exclusive = false, must.partition = {} }}\n\
                 hint.en = \"this job waits for all the RAM of a node; to start sooner, say what it needs, as in --mem=8G\"\n\
                 hint.fr = \"ce travail attend toute la RAM d'un nœud ; pour démarrer plus tôt, indiquez son besoin, par exemple --mem=8G\"",
                list(names)
            ),
        );
    }
    rule(
        "can-run",
        "A job that could never start is told why. With `mode = \"warn\"`, Slurm has the last word.",
        "require = { runnable = true }",
    );
    rule(
        "advice",
        "Hints on common mistakes in scripts. Add \"not-bash\" if /bin/sh on the nodes is not bash.",
        "advise = [\"*\"]",
    );
    text
}
