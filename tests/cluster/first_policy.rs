//! The path of docs/install.md: from a cluster without the plugin to an enforced policy.

use tailor_testkit::{Cluster, Node, Output, User, wait_for};

fn as_root(cluster: &Cluster, line: &str) -> Output {
    let output = cluster.sh(line).user(User::Root).run();
    assert!(output.success(), "{line}\n{output}");
    output
}

#[test]
fn init_leads_to_an_audit_and_then_to_corrections() {
    let big = |name| Node::new(name).sockets(2).cores(32).threads(2);
    let cluster = Cluster::builder()
        .node(big("m1").memory_gib(500).features("a100,mps").gres("gpu:3g.20gb:2,gpu:1g.5gb:7"))
        .node(big("v1").memory_gib(192).features("v100").gres("gpu:v100:4").without_slurmd())
        .node(Node::new("u1").gres("gpu:2").without_slurmd())
        .node(Node::new("c1").without_slurmd())
        .partition("main", "Nodes=m1,v1,c1")
        .partition("hidden", "Nodes=u1 Hidden=YES MaxMemPerCPU=1000")
        .conf("DefMemPerCPU=500")
        .without_plugin()
        .start();

    as_root(&cluster, "tailor init > /etc/slurm/tailor.toml");
    as_root(&cluster, "tailor validate");
    as_root(
        &cluster,
        "echo JobSubmitPlugins=tailor >> /etc/slurm/slurm.conf && scontrol reconfigure",
    );
    let doctor = as_root(&cluster, "tailor doctor");
    assert!(doctor.stdout.contains("the policy is in force"), "{doctor}");
    insta::assert_snapshot!(cluster.read("tailor.toml"));

    cluster.wait_for_log("tailor: read ", 1);
    let audited = cluster.sbatch("--hold --gres=gpu:3g.20gb:1", "true");
    assert!(audited.submission.messages().is_empty());
    assert_eq!(audited.info().get("MemPerTres"), None);
    let report = wait_for("the decision log", || {
        let report = cluster.sh("tailor report").user(User::Root).run().stdout;
        report.contains("1 job: 1 accepted").then_some(report)
    });
    let row = report.lines().find(|line| line.starts_with("gpu-memory")).unwrap();
    assert_eq!(Vec::from_iter(row.split_whitespace()), ["gpu-memory", "audit", "1", "0", "0", "1"]);

    let enforcing = cluster.read("tailor.toml").replace("default-mode = \"audit\"", "");
    cluster.write("new.toml", &enforcing);
    let replay = cluster
        .sh("cd /etc/slurm; tailor replay --cluster live --policy new.toml --against tailor.toml");
    let replay = replay.user(User::Root).run();
    assert!(replay.stdout.contains("(alice): --gres=gpu:3g.20gb:1\n  old: accepted"), "{replay}");
    assert!(replay.stdout.contains("; --mem-per-gpu=125G [gpu-memory]"), "{replay}");

    cluster.set_policy(&enforcing);
    let corrected = cluster.sbatch("--gres=gpu:3g.20gb:1", "true");
    assert_eq!(corrected.submission.rules(), ["gpu-cpus", "gpu-memory"]);
    corrected.wait();
    assert_eq!(corrected.info().tres("mem"), Some("125G"));
}
