//! Each finding of `tailor doctor`, made and then cured on a real cluster.

mod known_cluster;

use std::sync::LazyLock;

use tailor_testkit::{Builder, Cluster, Node, Output, User};

const PLUGIN: &str = "/usr/local/lib/slurm/job_submit_tailor.so";

const POLICY: &str = r#"version = 1
sync = true
default-partition = "gpu"
decision-log = "/var/log/slurm/tailor.jsonl"

[[pool]]
name = "a100"
partitions = ["gpu", "capped"]
features = ["a100"]
gpu-types = ["3g.20gb", "1g.5gb"]
cores = 32
threads = 2
mem = "500G"
cards = 2
vram = "40G"

[[rule]]
id = "mig-memory"
when = { mig = true }
unless = { partition = "capped" }
default = { mem-per-gpu = "share" }
"#;

fn builder() -> Builder {
    let node = Node::new("n1").cores(32).threads(2).memory_gib(500).features("a100");
    Cluster::builder()
        .node(node.gres("gpu:3g.20gb:2,gpu:1g.5gb:7").without_slurmd())
        .node(Node::new("c1").features("small").without_slurmd())
        .partition("gpu", "Nodes=n1,c1")
        .partition("capped", "Nodes=n1 MaxMemPerCPU=4000")
        .file("plugstack.conf", "optional spank_tailor.so\n")
        .policy(POLICY)
}

/// For the tests that only read.
static HEALTHY: LazyLock<Cluster> = LazyLock::new(|| builder().start());

fn as_root(cluster: &Cluster, line: &str) -> Output {
    cluster.sh(line).user(User::Root).run()
}

fn lines<'a>(output: &'a Output, label: &str) -> Vec<&'a str> {
    output
        .stdout
        .lines()
        .filter_map(|line| line.trim_start().strip_prefix(label))
        .map(str::trim)
        .collect()
}

#[track_caller]
fn assert_finds(output: &Output, problem: &str) {
    assert_eq!(output.code, Some(1), "{output}");
    assert!(
        lines(output, "problem").iter().any(|line| line.contains(problem)),
        "no {problem:?}: {output}"
    );
    assert_eq!(lines(output, "problem").len(), lines(output, "fix").len(), "{output}");
}

#[track_caller]
fn assert_healthy(cluster: &Cluster) {
    let output = as_root(cluster, "tailor doctor");
    assert!(output.success() && lines(&output, "note").is_empty(), "{output}");
}

#[test]
fn a_sound_installation_has_no_problem_whoever_asks() {
    assert_healthy(&HEALTHY);
    assert!(HEALTHY.sh("tailor doctor").ok().ends_with("No problem found\n"));
}

#[test]
fn finds_where_a_policy_differs_from_the_cluster() {
    let rule = |text| format!("[[rule]]\nid = \"r\"\n{text}\n[[rule]]");
    for (right, wrong, problem) in [
        ("[\"gpu\", ", "[\"gpu\", \"gpus\", ".into(), "pool a100 names the partition gpus"),
        ("[\"a100\"]", "[\"a100\", \"A100\"]".into(), "names the feature A100"),
        (
            "[\"a100\"]",
            "[\"small\"]".into(),
            "no node has the partitions, features and GPUs of pool a100",
        ),
        ("\"1g.5gb\"", "\"1g.10gb\"".into(), "names the GPU type 1g.10gb"),
        (", \"1g.5gb\"", String::new(), "does not list the GPU type 1g.5gb of n1"),
        ("cores = 32", "cores = 64".into(), "has cores = 64, but Slurm has 32 for n1"),
        ("threads = 2", String::new(), "has threads = 1, but Slurm has 2"),
        ("\"500G\"", "\"512G\"".into(), "has mem = \"512G\", but Slurm has \"500G\""),
        ("cards = 2", "cards = 1".into(), "has cards = 1, but Slurm has 2"),
        (
            "cards = 2",
            "cards = 2\nshare.\"1g.5gb\".mem = \"40G\"".into(),
            "add up to 530G, but a node has 500G",
        ),
        (
            "default-partition = \"gpu\"",
            "default-partition = \"capped\"".into(),
            "the cluster's is gpu",
        ),
        (", \"capped\"]", "]".into(), "pool a100 does not list the partition capped of n1"),
        ("[[rule]]", rule("set = { partition = \"long\" }"), "rule r names the partition long"),
        (
            "[[rule]]",
            rule("set = { mps-daemon = true }\nwhen.constraint = \"mps\""),
            "names the feature mps",
        ),
        ("/var/log/slurm/", "/var/log/".into(), "slurm cannot write the decision log"),
        ("/var/log/slurm/", "/var/log/none/".into(), "/var/log/none, does not exist"),
    ] {
        let doctor = HEALTHY.sh("tailor doctor --policy -").user(User::Root);
        assert_finds(&doctor.stdin(POLICY.replacen(right, &wrong, 1)).run(), problem);
    }
}

#[test]
fn a_rule_may_catch_a_retired_name() {
    for (partition, verb) in [
        ("'old'", "set.partition = 'gpu'"),
        ("'old'", "set.partition = false"),
        ("{ file = 'names' }", "limit.nodes.max = 1"),
    ] {
        let policy = format!("{POLICY}[[rule]]\nid = 'old'\nwhen.partition = {partition}\n{verb}");
        let said =
            HEALTHY.sh("cd /tmp; echo old > names; tailor doctor --policy -").stdin(policy).ok();
        assert!(said.contains("note     rule old names the partition old"), "{said}");
    }
}

#[test]
fn the_fix_for_wrong_rights_can_be_pasted() {
    let cluster = builder().start();
    for (fault, problem) in [
        (
            "chmod 600 /etc/slurm/tailor.toml",
            "the Slurm user, slurm, cannot read /etc/slurm/tailor.toml",
        ),
        ("chmod 666 /etc/slurm/tailor.toml", "anyone can change /etc/slurm/tailor.toml"),
        ("chown alice /etc/slurm/tailor.toml", "user 2001 can change"),
        ("chgrp physics /etc/slurm; chmod g+w /etc/slurm", "group 2001 can change"),
        ("chmod 744 /usr/local/lib/slurm", "cannot read /usr/local/lib/slurm/job_submit_tailor.so"),
        ("chmod g+w /usr/local/bin", "so the plugin will not start `tailor sync`"),
        ("mv /etc/slurm/tailor.toml /tmp", "/etc/slurm/tailor.toml does not exist"),
    ] {
        let output = as_root(&cluster, &format!("{fault}; tailor doctor"));
        assert_finds(&output, problem);
        assert!(as_root(&cluster, lines(&output, "fix")[0]).success());
        assert_healthy(&cluster);
    }
}

#[test]
fn finds_what_is_wrong_with_the_configuration() {
    let cluster = builder().start();
    let with = |edit: &str| {
        as_root(
            &cluster,
            &format!(
                "cp -r /etc/slurm /tmp/c; cd /tmp/c; {edit}; SLURM_CONF=$PWD/slurm.conf tailor doctor; s=$?; rm -r /tmp/c; exit $s"
            ),
        )
    };
    let plugins =
        |list| with(&format!("sed -i s/^JobSubmitPlugins=.*/JobSubmitPlugins={list}/ slurm.conf"));
    assert_finds(&plugins("lua"), "does not list tailor");
    assert_finds(&plugins("lua,tailor"), "has not read the JobSubmitPlugins");
    let misordered = plugins("tailor,lua");
    assert_finds(&misordered, "lists tailor before lua");
    assert!(misordered.stdout.contains("write JobSubmitPlugins=lua,tailor"));

    let mps = "printf '[[rule]]\\nid = \"m\"\\nset.mps-daemon = true' >> tailor.toml";
    let output = with(&format!("{mps}; rm plugstack.conf"));
    assert_finds(&output, "a rule sets mps-daemon, but");
    assert_finds(&output, "slurmctld has not taken this policy");
    assert_finds(
        &with("echo optional /opt/spank_tailor.so > plugstack.conf"),
        "/opt/spank_tailor.so does not exist",
    );

    let broken = with("echo 'version = 0' > tailor.toml");
    assert_finds(&broken, "tailor.toml:1:11");
    for said in ["JobSubmitPlugins=tailor", "last-good.toml, with 1 rule", "the pools agree"] {
        assert!(broken.stdout.contains(said), "{broken}");
    }
}

#[test]
fn names_a_library_that_would_stop_a_restart_even_once_it_has() {
    let cluster = builder().start();
    let (year, month) = cluster.release();
    let relabel =
        format!("LC_ALL=C sed -i 's/for Slurm {year}.{month:02}/for Slurm 21.08/' {PLUGIN}");
    let mismatch = format!("built for Slurm 21.08, but {year}.{month:02} is installed");
    assert_finds(&as_root(&cluster, &format!("{relabel}; tailor doctor")), &mismatch);

    // scontrol retries for MessageTimeout, and the fallback for PluginDir is Slurm's own folder.
    cluster.stop_slurmctld();
    let quick = "sed -i s/^MessageTimeout=.*/MessageTimeout=1/ /etc/slurm/slurm.conf";
    let output = as_root(&cluster, &format!("{quick}; tailor doctor"));
    assert_finds(&output, &mismatch);
    assert_finds(&output, "could not be compared with the cluster");

    assert_finds(
        &as_root(&cluster, &format!("echo > {PLUGIN}; tailor doctor")),
        "is not a build of slurm-tailor",
    );
    let output = as_root(&cluster, "sed -i /^PluginDir=/d /etc/slurm/slurm.conf; tailor doctor");
    let prefix = cluster.sh("realpath /usr/bin/scontrol").ok().replace("/bin/scontrol\n", "");
    assert_finds(&output, &format!("job_submit_tailor.so is missing from PluginDir ({prefix}/lib"));
}
