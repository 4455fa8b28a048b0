//! The built-in checks: sbatch shows their hints, and what they foretell happens.

use tailor_testkit::{Cluster, Node, User};

const POLICY: &str =
    "version = 2\nsync = false\n[[rule]]\nid = 'advice'\nadvise = ['*', 'not-bash']\n";

#[test]
fn sbatch_shows_each_hint_and_it_comes_true() {
    let cluster = Cluster::builder()
        .node(Node::new("n1").cores(4).gres("gpu:3g.20gb:2"))
        .partition("all", "Nodes=ALL Default=YES DefMemPerCPU=100")
        .policy(POLICY)
        .start();
    for (options, script, hint, output) in [
        ("", "set -e\n#SBATCH -c 2\necho [$SLURM_CPUS_PER_TASK]", "without `-c 2`", "[]"),
        ("--mem=60", "echo $SLURM_MEM_PER_NODE", "with --mem=60G", "60"),
        ("-n2", "expr $SLURM_CPUS_PER_TASK", "--cpus-per-task=2 --ntasks=1", "missing operand"),
        ("", "conda activate base", "conda shell.bash hook", "conda"),
        ("", "#!/bin/sh\nsource /dev/null", "`source` needs bash", "source: not found"),
        ("--gres=gpu:1", "torchrun --nproc_per_node=4 t.py", "--nproc_per_node=1", "torchrun"),
        ("--gres=gpu:3g.20gb:2", "hostname -V", "--gres=gpu:3g.20gb:1", "hostname"),
    ] {
        let job = cluster.sbatch(options, script);
        let said = job.submission.messages();
        assert!(matches!(said[..], [line] if line.contains(hint)), "{script}: {}", job.submission);
        assert!(job.output().contains(output), "{script}: {}", job.output());
    }
    let mended = cluster.sbatch("--cpus-per-task=2 --ntasks=1", "expr $SLURM_CPUS_PER_TASK");
    assert_eq!((mended.submission.messages(), mended.output()), (vec![], "2\n".into()));

    // Only later releases create the folder of a log.
    let warning = cluster.sh("tailor check -- -o missing/%j.out --wrap=true 2>&1").ok();
    let state = cluster.sbatch("-o missing/%j.out", "true").wait()["JobState"].to_owned();
    assert_eq!(warning.contains("mkdir -p"), state == "FAILED", "{state}: {warning}");
    let warning = cluster.sh("tailor check -- -o /proc/%j.out --wrap=true 2>&1").ok();
    assert!(warning.contains("you cannot write in /proc"), "{warning}");
    assert_eq!(&cluster.sbatch("-o /proc/%j.out", "true").wait()["JobState"], "FAILED");

    let reserve = "scontrol create reservation ReservationName=upgrade StartTime=now+330minutes \
        Duration=240 Nodes=ALL Users=root Flags=MAINT";
    cluster.sh(reserve).user(User::Root).ok();
    cluster.sync();
    let long = cluster.sbatch("--time=1-0", "true");
    let said = long.submission.messages();
    assert!(matches!(said[..], [line] if line.contains("--time=05:00:00")), "{}", long.submission);
    let short = cluster.sbatch("--time=05:00:00", "true");
    assert_eq!((short.submission.messages(), &short.wait()["JobState"]), (vec![], "COMPLETED"));
    assert_eq!(&long.info()["JobState"], "PENDING");
}
