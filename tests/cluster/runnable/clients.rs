//! What each client shows of a job that cannot run, under IFB's policy.

use tailor_testkit::{Cluster, Node, Output};

#[track_caller]
fn assert_hears_only(output: &Output, text: &str) {
    assert_eq!(output.rules(), ["can-run"], "{output}");
    assert!(output.messages()[0].contains(text), "{output}");
}

#[test]
fn each_client_shows_the_cause_and_nothing_else() {
    let mig = Node::new("g1").cores(31).threads(2).memory_gib(500);
    let cluster = Cluster::builder()
        .node(Node::new("c1"))
        .node(mig.gres("gpu:3g.20gb:2,gpu:7g.40gb:1"))
        .partition("fast", "Nodes=c1 MaxTime=1-0")
        .partition("long", "Nodes=c1 MaxTime=30-0")
        .partition("gpu", "Nodes=g1")
        .conf("DefMemPerCPU=2000")
        .policy_file("config/ifb.toml")
        .start();
    cluster.sync();

    for (options, text) in [
        ("--gres=gpu:3g.20gb:1", "partition fast has no GPU; use --partition=gpu ["),
        ("-p gpu --gres=gpu:3g.20G:1", "no GPU type 3g.20G; use --gres=gpu:3g.20gb:1 ["),
        ("-p GPU --gres=gpu:3g.20gb:1", "no partition GPU open to it; use --partition=gpu ["),
        ("-p gpu --gres=gpu:3g.20gb:1 --mem=1500G", "asks for 1500G of RAM; use --mem=500G ["),
        ("-p gpu --gres=gpu:3g.20gb:4", "; use --gres=gpu:3g.20gb:2 ["),
    ] {
        let refused = cluster.sbatch(options, "true").submission;
        assert!(!refused.success(), "{refused}");
        assert_hears_only(&refused, text);
    }
    assert_hears_only(&cluster.sbatch("-a 1-3 -c 9", "true").submission, "--cpus-per-task=8");
    assert_hears_only(&cluster.sh("srun --gres=gpu:1 true").run(), "use --partition=gpu");
    assert_hears_only(&cluster.sh("sbatch -n1 : -c9 --wrap true").run(), "--cpus-per-task=8");

    let too_long = "fast allows 1-00:00:00 and it asks for 2-00:00:00";
    let waiting = cluster.sbatch("-t 2-0", "true");
    assert_hears_only(&waiting.submission, "use --partition=long, or --time=1-00:00:00");
    waiting.wait_for_reason("PartitionTimeLimit");
    let checked = cluster.sh("tailor check -v -- -t 2-0 --wrap true").run();
    assert_eq!(checked.to_string().matches(too_long).count(), 2, "{checked}");

    let enforced = "[[rule]]\nid = 'can-run'\nrequire = { runnable = true }";
    cluster.set_policy(&format!("version = 1\nsync = true\n{enforced}"));
    cluster.sync();
    let refused = cluster.sbatch("-t 2-0", "true").submission;
    assert!(!refused.success(), "{refused}");
    assert_hears_only(&refused, "refused: this job can never start");

    let held = cluster.sbatch("--hold -p long -t 2-0", "true").id();
    let moved = cluster.sh(&format!("scontrol update JobId={held} Partition=fast")).run();
    assert!(!moved.success(), "{moved}");
    assert_eq!(&cluster.job(held)["Partition"], "long");
}
