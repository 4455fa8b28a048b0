//! The plugin knows the cluster through `tailor sync`.

use tailor_testkit::{Accounting, Cluster, Node, User, wait_for};

#[test]
fn first_light() {
    let cluster = Cluster::builder()
        .node(Node::new("n1").gres("gpu:a100:4"))
        .accounting(Accounting::default().qos("short", "MaxWall=10 MaxTRES=mem=1536M"))
        .policy("version = 2\n[[rule]]\nid = 'one'\nwhen = { account = 'physics' }\nlimit.gpus.max = 1\n")
        .start();
    assert!(cluster.sbatch("--gres=gpu:2", "true").submission.stderr.contains("[one]"));
    cluster.sh("rm /var/spool/slurmctld/tailor.cluster.json").user(User::Root).ok();
    cluster.restart_slurmctld();
    wait_for("the file", || cluster.try_read(Cluster::CLUSTER_FILE));
}
