//! `config/jean-zay.toml`: a job that asks for MPS gets the whole node.

use std::sync::LazyLock;

use tailor_testkit::{Cluster, Node};

use crate::probe::{self, Client, probe};

/// One node for each kind of hardware that `config/jean-zay.toml` routes to.
pub static JEAN_ZAY: LazyLock<Cluster> = LazyLock::new(|| {
    let node =
        |name, cores, gib| Node::new(name).sockets(2).cores(cores).threads(2).memory_gib(gib);
    probe::builder()
        .node(node("cpu", 40, 156))
        .node(node("volta", 40, 156).gres("gpu:4").features("v100,v100-16g,mps,gmps"))
        .node(node("ampere", 64, 468).gres("gpu:8").features("a100,mps"))
        .node(node("hopper", 96, 468).gres("gpu:4").features("h100,mps"))
        .partition("gpu_p13", "Nodes=volta")
        .partition("gpu_p5", "Nodes=ampere")
        .partition("gpu_p6", "Nodes=hopper")
        .partition("cpu_p1", "Nodes=cpu")
        .conf("DefMemPerCPU=1024")
        .executable("/usr/local/bin/module", "#!/bin/sh\n")
        .policy_file("config/jean-zay.toml")
        .start()
});

const WHOLE_NODE_CPUS: &str = "80";

#[test]
fn mps_in_any_spelling_takes_the_whole_node() {
    for client in Client::COMMANDS {
        for mps in [
            "-C mps",
            "-C 'mps&v100-16g'",
            "-C 'v100-16g,(mps|gmps)'",
            "--prefer=mps",
            "-C mps --exclusive=user",
        ] {
            let seen = probe(&JEAN_ZAY, client, &format!("{mps} --gres=gpu:1 -n2 -c5"));
            let notice =
                seen.output.messages().into_iter().find(|line| line.ends_with("[mps-exclusive]"));
            assert!(
                notice.is_some_and(|line| line.contains("--exclusive") && line.contains("billed")),
                "{seen}"
            );
            assert_eq!((&seen.job()["NumCPUs"], seen.tasks()), (WHOLE_NODE_CPUS, 2), "{seen}");
        }
    }
}

#[test]
fn the_number_of_tasks_never_changes() {
    for client in Client::COMMANDS {
        for (shape, tasks) in [
            ("--gres=gpu:4 --ntasks-per-node=40", 40),
            ("--gres=gpu:4 -n4", 4),
            ("--gres=gpu:1", 1),
        ] {
            let seen = probe(&JEAN_ZAY, client, &format!("-C mps {shape}"));
            assert_eq!((&seen.job()["NumCPUs"], seen.tasks()), (WHOLE_NODE_CPUS, tasks), "{seen}");
        }
    }
}

/// On a whole node, a step that knows `-c` and not `-n` would start a task for every 10 cores.
#[test]
fn cpus_without_a_task_count_run_once_or_are_refused() {
    let options = "-C mps --gres=gpu:1 -c10";
    let batch = probe(&JEAN_ZAY, Client::Sbatch, options);
    assert_eq!((&batch.job()["NumCPUs"], batch.tasks()), (WHOLE_NODE_CPUS, 1), "{batch}");

    for client in [Client::Srun, Client::Salloc] {
        let seen = probe(&JEAN_ZAY, client, options);
        assert_eq!(
            (seen.output.code, seen.output.rules()),
            (Some(1), vec!["mps-exclusive"]),
            "{seen}"
        );
        assert!(seen.output.stderr.contains("--exclusive"), "{seen}");
    }
}

#[test]
fn the_documented_mps_job_gets_no_message() {
    let options = "-C mps --exclusive --gres=gpu:4 --ntasks-per-node=40 --cpus-per-task=1 --hint=nomultithread";
    let job = JEAN_ZAY.sbatch(options, "module purge\nsrun echo task");
    assert_eq!(job.submission.stderr, "");
    assert_eq!(job.output().matches("task\n").count(), 40);
}

#[test]
fn a_feature_that_only_ends_in_mps_shares_the_node() {
    let seen = probe(&JEAN_ZAY, Client::Sbatch, "-C gmps --gres=gpu:1 -c10 --hint=nomultithread");
    assert_eq!((seen.output.rules(), &seen.job()["NumCPUs"]), (vec![], "20"), "{seen}");
}

#[test]
fn mps_cannot_be_added_to_a_queued_job() {
    let job = JEAN_ZAY.sbatch("--hold --gres=gpu:1", "true");
    for change in ["Features=mps", "Prefer=mps", "Features='v100-16g&mps'"] {
        let update = JEAN_ZAY.sh(&format!("scontrol update JobId={} {change}", job.id())).run();
        assert!(!update.success(), "{update}");
    }
    let info = job.cancel();
    assert!(!info.to_string().contains("mps"), "{info}");
}
