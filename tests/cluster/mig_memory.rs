//! `config/ifb.toml`: a job on a MIG slice gets the slice's share of node RAM.

use std::sync::LazyLock;

use tailor_testkit::{Cluster, Node};

use crate::probe::{self, Client, Probe};

static CLUSTER: LazyLock<Cluster> = LazyLock::new(|| {
    let node = |name, gres| Node::new(name).sockets(2).cores(62).memory_gib(500).gres(gres);
    probe::builder()
        .node(Node::new("cpu1"))
        .node(node("gpu1", "gpu:1g.5gb:14"))
        .node(node("gpu2", "gpu:3g.20gb:2,gpu:7g.40gb:1"))
        .node(node("gpu3", "gpu:3g.20gb:2,gpu:7g.40gb:1"))
        .partition("fast", "Nodes=cpu1")
        .partition("gpu", "Nodes=gpu[1-3]")
        .conf("DefMemPerCPU=2048")
        .policy_file("config/ifb.toml")
        .start()
});

fn on_gpu(client: Client, options: &str) -> Probe {
    probe::probe(&CLUSTER, client, &format!("-p gpu {options}"))
}

/// Through every client, the job and its step get `memory`, and the user hears from `rules` alone.
#[track_caller]
fn assert_gets(options: &str, memory: &str, rules: &[&str]) {
    for client in Client::COMMANDS {
        let seen = on_gpu(client, options);
        assert_eq!(seen.output.rules(), rules, "{seen}");
        assert_eq!(seen.job().tres("mem"), Some(memory), "{seen}");
        assert_eq!(seen.step_tres("mem"), Some(memory), "{seen}");
    }
}

#[test]
fn each_slice_gets_its_share() {
    for (slice, share) in [("1g.5gb", "35G"), ("3g.20gb", "125G"), ("7g.40gb", "250G")] {
        assert_gets(&format!("--gres=gpu:{slice}:1"), share, &["mig-memory"]);
    }
}

#[test]
fn every_spelling_gets_a_share_for_each_slice() {
    for two_slices in [
        "--gres=gpu:3g.20gb:2",
        "--gpus=3g.20gb:2 -N1",
        "--gpus-per-node=3g.20gb:2",
        "--gpus-per-task=3g.20gb:1 -n2",
        "--gpus-per-socket=3g.20gb:2 --sockets-per-node=1",
        "--gpus=3g.20gb:2 --ntasks-per-gpu=2",
        "--gres=gpu:3g.20gb:1 -N2",
    ] {
        assert_gets(two_slices, "250G", &["mig-memory"]);
    }
}

#[test]
fn mixed_slices_add_up() {
    assert_gets("--gres=gpu:3g.20gb:1,gpu:7g.40gb:1", "375G", &["mig-memory"]);
}

#[test]
fn an_exclusive_job_gets_the_whole_node() {
    for client in Client::COMMANDS {
        let seen = on_gpu(client, "--gres=gpu:7g.40gb:1 --exclusive");
        assert_eq!(seen.output.rules(), ["mig-memory"], "{seen}");
        assert_eq!((seen.job().tres("mem"), seen.tasks()), (Some("500G"), 1), "{seen}");
    }
}

#[test]
fn stated_memory_is_kept_without_a_word() {
    for stated in ["--mem=64G", "--mem-per-cpu=16G -c4", "--mem-per-gpu=64G"] {
        assert_gets(&format!("--gres=gpu:3g.20gb:1 {stated}"), "64G", &[]);
    }
}

#[test]
fn a_job_without_gpus_is_left_alone() {
    let seen = probe::probe(&CLUSTER, Client::Sbatch, "-c2");
    assert_eq!((seen.output.stderr.as_str(), seen.job().tres("mem")), ("", Some("4G")), "{seen}");
}

#[test]
fn steps_on_separate_slices_still_run_side_by_side() {
    // Each step ends only once the other has started.
    let script = r#"
        meet() { srun --exact -n1 --gres=gpu:1g.5gb:1 sh -c "touch $1; until [ -e $2 ]; do sleep 0.1; done; echo met"; }
        meet left right & meet right left & wait"#;
    let job = CLUSTER.sbatch("-p gpu -n2 --gres=gpu:1g.5gb:2", script);
    assert_eq!(job.output(), "met\nmet\n");
    assert_eq!(job.info().tres("mem"), Some("70G"));
}

#[test]
fn the_dorado_job_learns_that_mem_is_not_gpu_memory() {
    let script = "#!/bin/sh\n\
        #SBATCH -p gpu\n\
        #SBATCH --gres=gpu:3g.20gb:1\n\
        #SBATCH --cpus-per-task=1\n\
        #SBATCH --mem=16GB\n\
        #SBATCH -A nanopore\n\
        module load dorado\n\
        dorado duplex sup pod5/ > duplex.bam";
    let job = CLUSTER.sbatch("", script);
    let said = &job.submission;
    assert_eq!(said.rules(), ["low-memory"], "{said}");
    for words in ["sbatch: tailor: hint: ", "125G", "--mem", "may be killed", "not GPU memory"] {
        assert!(said.stderr.contains(words), "no {words:?} in\n{said}");
    }
    assert_eq!(said.stdout, format!("Submitted batch job {}\n", job.id()));
    assert_eq!(job.wait().tres("mem"), Some("16G"));
}
