//! The verdicts follow the cluster, with no edit of the policy.

use tailor_testkit::{Accounting, Builder, Cluster, Node, User, wait_for};

use super::{HEAD, ONE_GPU_IN_PHYSICS, as_root, count_in_log, file_with, said, wait_until_said};

const MEMORY: &str = "[[rule]]\nid = 'ram'\ndefault.mem-per-gpu = 'share'\n";

fn site(policy: &str) -> Builder {
    let node = |name| Node::new(name).cores(32).memory_gib(256).without_slurmd();
    Cluster::builder()
        .node(node("g1").gres("gpu:a100:4"))
        .node(node("g2").gres("gpu:a100:2"))
        .partition("gpu", "Nodes=g1")
        .conf("DefMemPerCPU=1000")
        .accounting(Accounting::default().member(User::Alice, "biology", "").qos("small", ""))
        .policy(policy)
}

#[test]
fn new_partitions_hardware_and_limits_change_the_verdicts() {
    let brief = "[[rule]]\nid = 'brief'\nwhen = { time = '< 0:06:00' }\nreject = 'too brief'\n";
    let cluster = site(&format!("{HEAD}{MEMORY}{brief}")).start();
    wait_until_said(&cluster, "--gres=gpu:1", "--mem-per-gpu=64G");

    as_root(&cluster, "scontrol create PartitionName=new Nodes=g2");
    wait_until_said(&cluster, "-p new --gres=gpu:1", "--mem-per-gpu=128G");

    for (gres, options, share) in [
        ("gpu:h100:8", "--gres=gpu:h100:1", "32G"),
        ("gpu:a100_3g.20gb:4", "--gres=gpu:a100_3g.20gb:1", "64G"),
    ] {
        cluster.stop_slurmctld();
        let edit = format!("/^NodeName=g1 /s/Gres=[^ ]*/Gres={gres}/");
        as_root(&cluster, &format!("sed -i '{edit}' /etc/slurm/slurm.conf"));
        as_root(&cluster, "rm /var/spool/slurmctld/node_state*");
        cluster.start_slurmctld(&[]);
        wait_until_said(&cluster, options, &format!("--mem-per-gpu={share}"));
    }

    as_root(&cluster, "sed -i '/^PartitionName=gpu/s/$/ MaxTime=7/' /etc/slurm/slurm.conf");
    as_root(&cluster, "scontrol reconfigure");
    file_with(&cluster, |file| file["partitions"]["gpu"]["max-time"] == 7);

    assert_eq!(said(&cluster, "-q small"), "");
    cluster.sacctmgr("modify qos small set MaxWall=5");
    wait_until_said(&cluster, "-q small", "[brief]");
    assert_eq!(count_in_log(&cluster, "error: tailor"), 0, "{}", cluster.slurmctld_log());
}

#[test]
fn what_a_job_depends_on_does_not_wait_for_the_interval() {
    let policy = format!("version = 2\nsync-seconds = 3600\n{ONE_GPU_IN_PHYSICS}{MEMORY}");
    let cluster = site(&policy).start();
    cluster.sync();
    for (account, is_refused) in [("biology", false), ("physics", true), ("biology", false)] {
        cluster.sacctmgr(&format!("modify user alice set DefaultAccount={account}"));
        let job = cluster.sbatch("--hold --gres=gpu:2", "true");
        assert_eq!(job.submission.rules().contains(&"one-gpu"), is_refused, "{}", job.submission);
        assert!(is_refused || &job.info()["Account"] == account);
    }

    // A name that the file lacks brings one refresh forward, and no second.
    as_root(&cluster, "scontrol create PartitionName=new Nodes=g2");
    wait_until_said(&cluster, "-p new --gres=gpu:1", "--mem-per-gpu=128G");
    as_root(&cluster, "scontrol create PartitionName=newer Nodes=g2");
    let reads = count_in_log(&cluster, "tailor: read ");
    cluster.sh("for _ in {1..20}; do sbatch -H -p newer -G1 --wrap=true; sleep 0.1; done").ok();
    assert_eq!(count_in_log(&cluster, "tailor: read "), reads);
}

#[test]
fn accounts_outlast_slurmdbd_and_a_restart() {
    let cluster = site(&format!("{HEAD}{ONE_GPU_IN_PHYSICS}")).start();
    cluster.sync();
    cluster.stop_slurmdbd();
    cluster.wait_for_log("accounts and QoS stay as they were", 1);
    for name in ["new", "newer"] {
        as_root(&cluster, &format!("scontrol create PartitionName={name} Nodes=g2"));
        file_with(&cluster, |file| file["partitions"][name].is_object());
        wait_until_said(&cluster, &format!("-p {name} --gres=gpu:2"), "[one-gpu]");
    }
    assert_eq!(count_in_log(&cluster, "error: tailor"), 1);

    let check = cluster.sh("tailor check -- --gres=gpu:2").run();
    assert!(check.success() && check.stderr.contains("accounts and QoS are left out"), "{check}");

    cluster.start_slurmdbd();
    cluster.wait_for_log("`tailor sync` works again", 1);

    // The very first job meets the file of before.
    as_root(&cluster, "rm /usr/local/bin/tailor");
    cluster.restart_slurmctld();
    assert!(said(&cluster, "--gres=gpu:2").contains("[one-gpu]"));
}

#[test]
fn a_slurmdbd_that_hangs_holds_up_no_partition() {
    let cluster = site(&format!("{HEAD}{ONE_GPU_IN_PHYSICS}")).start();
    cluster.sync();
    as_root(&cluster, "scontrol create PartitionName=new Nodes=g2");
    let hanging = "mkdir /tmp/bin && echo 'sleep 60' >/tmp/bin/sacctmgr && chmod +x /tmp/bin/*";
    let sync = "PATH=/tmp/bin:$PATH setsid -f tailor sync --output /tmp/copy &>/dev/null";
    as_root(&cluster, &format!("{hanging} && tailor sync --output /tmp/copy"));
    as_root(&cluster, &format!("scontrol create PartitionName=newer Nodes=g2 && {sync}"));
    let copy =
        wait_for("the copy", || cluster.try_read("/tmp/copy").filter(|it| it.contains("newer")));
    assert!(copy.contains("alice"), "{copy}");
}

#[test]
fn the_backup_takes_over() {
    let cluster = site(&format!("{HEAD}{ONE_GPU_IN_PHYSICS}"))
        .conf("SlurmctldHost=head(127.0.0.1)\nSlurmctldHost=spare(127.0.0.2)")
        .conf("CommunicationParameters=NoCtldInAddrAny\nMessageTimeout=4")
        .start();
    let backup = "echo 127.0.0.2 spare >>/etc/hosts
        sed 's,slurmctld/pid,&2,' /etc/slurm/slurm.conf >/etc/slurm/spare.conf
        setsid -f unshare --uts sh -c 'hostname spare && exec setpriv --reuid=slurm --regid=slurm \
            --clear-groups slurmctld -D -i -f /etc/slurm/spare.conf' &>/dev/null </dev/null";
    as_root(&cluster, backup);
    cluster.wait_for_log("tailor: loaded ", 2);
    wait_for("the backup", || {
        (cluster.sh("scontrol ping").run().stdout.matches("is UP").count() == 2).then_some(())
    });

    // Both save the last good policy, and both write the cluster file.
    cluster.write("tailor.toml", format!("{HEAD}{ONE_GPU_IN_PHYSICS}{MEMORY}"));
    cluster.wait_for_log("tailor: loaded ", 4);
    wait_until_said(&cluster, "--gres=gpu:2", "[one-gpu]");
    assert_eq!(count_in_log(&cluster, "error: tailor"), 0, "{}", cluster.slurmctld_log());

    as_root(&cluster, "scontrol takeover");
    cluster.wait_for_log("Running as primary controller", 2);
    cluster.stop_slurmctld();
    assert!(said(&cluster, "--gres=gpu:2").contains("[one-gpu]"));
    as_root(&cluster, "scontrol create PartitionName=new Nodes=g2");
    wait_until_said(&cluster, "-p new --gres=gpu:1", "--mem-per-gpu=128G");
}
