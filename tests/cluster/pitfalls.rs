//! Mistakes that public job_submit plugins make, each tried with what real sbatch sends.

use std::sync::LazyLock;

use tailor_testkit::{Cluster, Job, Node, User};

const POLICY: &str = r#"
version = 1

[[pool]]
name = "any"
cores = 16
mem = "256G"
cards = 4

[[rule]]
id = "gpu-required"
when = { partition = "gpu" }
require = { gpus = true }

[[rule]]
id = "count-gpus"
when = { gpus = true }
hint = "gpus={gpus} type={gpu-type}"

[[rule]]
id = "count-cpus"
when = { comment = "count-cpus" }
hint = "cpus={cpus} partition={partition} time={time}"

[[rule]]
id = "memory-required"
when = { comment = "memory-required" }
require = { mem = true }

[[rule]]
id = "memory-floor"
limit = { mem = { min = "200M" } }

[[rule]]
id = "default-memory"
when = { comment = "default-memory" }
default = { mem = "1G" }

[[rule]]
id = "forced-memory"
when = { comment = "forced-memory" }
set = { mem = "1G" }

[[rule]]
id = "max-time"
limit = { time = { max = "1-00:00:00" } }

[[rule]]
id = "interactive-time"
when = { interactive = true }
require = { time = true }

[[rule]]
id = "mig-one-node"
when = { constraint = "mig_on" }
limit = { nodes = { max = 1 } }

[[rule]]
id = "add-feature"
when = { comment = "add-feature" }
add = { constraint = "fast" }

[[rule]]
id = "by-name"
when = { user = "alice", group = "physics", account = "physics" }
hint = "hello"
"#;

fn start() -> Cluster {
    let node = |name, features| {
        let gres = "gpu:a100:4,gpu:1g.10gb:2,gpu:l40s.2:2";
        Node::new(name).cores(16).memory_gib(256).features(features).gres(gres).without_slurmd()
    };
    Cluster::builder()
        .node(node("n1", "a100,mig_on,fast"))
        .node(node("n2", "a100,mig_on,old"))
        .partition("cpu", "Nodes=ALL")
        .partition("gpu", "Nodes=ALL")
        .policy(POLICY)
        .start()
}

static CLUSTER: LazyLock<Cluster> = LazyLock::new(start);

#[track_caller]
fn accepted(options: &str) -> Job<'static> {
    let job = CLUSTER.sbatch(&format!("--hold {options}"), "true");
    assert!(job.submission.success(), "{}", job.submission);
    job
}

#[track_caller]
fn assert_says(options: &str, text: &str) {
    let submission = accepted(options).submission;
    assert!(submission.stderr.contains(text), "{submission}");
}

#[track_caller]
fn assert_refused(options: &str, rule: &str) {
    let submission = CLUSTER.sbatch(&format!("--hold {options}"), "true").submission;
    assert!(!submission.success() && submission.rules() == [rule], "{submission}");
}

#[test]
fn gpus_count_per_job_node_socket_and_task() {
    for gpus in [
        "--gpus=1",
        "--gpus-per-node=1",
        "--gpus-per-socket=1 --sockets-per-node=1",
        "--gpus-per-task=1 -n 1",
    ] {
        assert_says(&format!("-p gpu {gpus}"), "gpus=1 ");
    }
}

#[test]
fn gres_alone_makes_a_gpu_job() {
    assert_says("--gres=gpu:1", "gpus=1 ");
}

/// The prefix is `gres:` on the oldest generation that runs these tests, and `gres/` on the others.
#[test]
fn the_releases_own_prefix_is_understood() {
    let job = accepted("-p gpu --gres=gpu:a100:3");
    assert!(job.info()["TresPerNode"].starts_with("gres"), "{}", job.info());
    assert!(job.submission.stderr.contains("gpus=3 type=a100 "), "{}", job.submission);
}

#[test]
fn digits_in_a_type_are_no_count() {
    assert_says("--gpus=a100:2", "gpus=2 type=a100 ");
    assert_says("--gpus=a100", "gpus=1 type=a100 ");
}

#[test]
fn a_type_may_start_with_a_digit_and_hold_a_dot() {
    assert_says("-p gpu --gres=gpu:1g.10gb:1", "gpus=1 type=1g.10gb ");
}

#[test]
fn gpus_per_task_are_read_beside_the_cpus_in_their_field() {
    assert_says("-p gpu --gpus-per-task=l40s.2:1 -n 2 -c 4", "gpus=2 type=l40s.2 ");
}

#[test]
fn zero_gpus_of_a_type_are_no_gpu() {
    assert_refused("-p gpu --gres=gpu:a100:0", "gpu-required");
}

#[test]
fn a_rule_holds_for_each_partition_of_a_list() {
    assert_refused("-p gpu,cpu", "gpu-required");
    assert_refused("-p cpu,gpu", "gpu-required");
}

#[test]
fn a_job_without_partition_account_or_qos_is_judged_in_the_default_partition() {
    assert_says("--comment=count-cpus", "partition=cpu ");
}

#[test]
fn memory_per_cpu_is_not_taken_for_unset() {
    let job = accepted("--comment=default-memory --mem-per-cpu=8G");
    assert_eq!((&job.info()["MinMemoryCPU"], &*job.submission.stderr), ("8G", ""));
}

#[test]
fn memory_per_gpu_counts_as_given() {
    accepted("--comment=memory-required --gpus=1 --mem-per-gpu=16G");
    assert_refused("--comment=memory-required --gpus=1", "memory-required");
}

#[test]
fn a_floor_on_memory_sees_every_form() {
    accepted("--mem=0");
    accepted("--mem-per-cpu=100 -c 2");
    assert_refused("--mem-per-cpu=1", "memory-floor");
    assert_refused("--gpus=1 --mem-per-gpu=1", "memory-floor");
}

#[test]
fn an_unset_time_is_no_number() {
    assert_says("--comment=count-cpus", "time=(none) ");
    assert_refused("-t 0", "max-time");
}

#[test]
fn a_default_keeps_a_stated_value_and_an_override_says_so() {
    let kept = accepted("--comment=default-memory --mem=64G --switches=2");
    assert_eq!((&kept.info()["MinMemoryNode"], &*kept.submission.stderr), ("64G", ""));
    assert!(kept.info()["Switches"].starts_with("2@"), "{}", kept.info());
    assert_says("--comment=forced-memory --mem=64G", "changed --mem=64G to --mem=1G");
}

#[test]
fn an_update_is_neither_a_new_job_nor_a_way_round() {
    let job = accepted("");
    let update = |field| CLUSTER.sh(&format!("scontrol update JobId={} {field}", job.id())).run();
    let renamed = update("JobName=x");
    assert!(renamed.success(), "{renamed}");
    assert!(!update("Partition=gpu").success());
    assert_eq!((&job.info()["JobName"], &job.info()["Partition"]), ("x", "cpu"));
}

#[test]
fn a_constraint_is_an_expression() {
    for constraint in ["a100&mig_on", "a100,mig_on", "(old|mig_on)&a100", "[mig_on*1&old*1]"] {
        assert_refused(&format!("-N 2 -C '{constraint}'"), "mig-one-node");
    }
    // Slurm reads from left to right, so this is (old|a100)&fast.
    assert_eq!(
        &accepted("--comment=add-feature -C 'old|a100'").info()["Features"],
        "old|a100&fast"
    );
}

#[test]
fn a_misspelt_fact_fails_at_load_and_the_right_one_reads_sbatchs_value() {
    let misspelt = POLICY.replace("{ gpus = true }", "{ cpus_per_tsk = 4 }");
    let output = CLUSTER.sh("tailor validate -").stdin(misspelt).run();
    assert!(output.code == Some(2) && output.stderr.contains("`cpus-per-task`"), "{output}");
    assert_says("--comment=count-cpus -n 3 -c 4", "cpus=12 ");
}

#[test]
fn judging_a_job_starts_no_process() {
    let cluster = start();
    // Its children, and the page faults of all those that have ended.
    let offspring = r#"pid=$(</run/slurmctld.pid)
        grep -ls "^PPid:.$pid$" /proc/[0-9]*/status; cut -d' ' -f11 /proc/$pid/stat"#;
    let before = cluster.sh(offspring).user(User::Root).ok();
    let submission = cluster.sbatch("--hold -A physics", "true").submission;
    assert_eq!(submission.rules(), ["by-name"], "{submission}");
    assert_eq!(cluster.sh(offspring).user(User::Root).ok(), before);
}
