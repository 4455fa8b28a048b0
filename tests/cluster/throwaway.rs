//! The throwaway cluster itself, which every other test relies on.

use std::fs;

use tailor_testkit::{Cluster, Generation, Node, User, wait_for};

#[test]
fn ordinary_users_run_jobs_under_an_unprivileged_controller() {
    let cluster = Cluster::builder()
        .node(
            Node::new("n1").cores(4).threads(2).features("a100").gres("gpu:3g.20gb:2,gpu:1g.5gb:1"),
        )
        .node(Node::new("n2").gres("gpu:2"))
        .node(Node::new("n3").without_slurmd())
        .without_plugin()
        .start();

    let job =
        cluster.sbatch("-J 'two words' -C a100 --gres=gpu:1g.5gb:1 --mem=2G", "srun -n1 id -Gn");
    assert_eq!(job.output(), "physics gpu-users\n");
    let info = job.info();
    assert_eq!(
        (&info["JobName"], &info["NodeList"], info.tres("mem")),
        ("two words", "n1", Some("2G"))
    );

    cluster.restart_slurmctld();
    assert_eq!(&job.info()["JobState"], "COMPLETED");
    assert_eq!(cluster.sh("stat -c %U /proc/$(</run/slurmctld.pid)").ok(), "slurm\n");
    let step =
        cluster.sh("srun -w n2 -G2 sh -c 'echo $(id -un) $CUDA_VISIBLE_DEVICES'").user(User::Bob);
    assert_eq!(step.ok(), "bob 0,1\n");
}

#[test]
fn nothing_outlives_a_cluster() {
    let cluster = Cluster::builder().without_plugin().start();
    cluster.write("/usr/left-by-a-test", "");
    let marker = format!("left-by-test-{}", std::process::id());
    cluster.sh(r#"(exec -a "$0" sleep 600) &>/dev/null &"#).arg(&marker).ok();
    let is_running = || {
        let mut commands = fs::read_dir("/proc")
            .unwrap()
            .flat_map(|entry| fs::read(entry?.path().join("cmdline")));
        commands.any(|command| command.starts_with(marker.as_bytes()))
    };
    wait_for("the process to start", || is_running().then_some(()));

    drop(cluster);
    assert!(!is_running());
    assert!(!Generation::current().root().join("usr/left-by-a-test").exists());
}
