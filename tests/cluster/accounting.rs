//! The throwaway cluster's accounting.

use std::sync::LazyLock;

use tailor_testkit::{Accounting, Cluster, Job, Node, User};

static CLUSTER: LazyLock<Cluster> = LazyLock::new(|| {
    let accounting = Accounting::default()
        .qos("short", "MaxWall=10")
        .qos("one-a100", "MaxTRES=gres/gpu:a100=1 Flags=DenyOnLimit")
        .account("course", "QOS=short")
        .member(User::Bob, "course", "MaxTRES=gres/gpu=1")
        .default_account(User::Bob, "course");
    Cluster::builder()
        .node(Node::new("n1").gres("gpu:a100:4"))
        .conf("DefMemPerCPU=100")
        .accounting(accounting)
        .without_plugin()
        .start()
});

fn submit(user: User, options: &str) -> Job<'static> {
    CLUSTER.sh(&format!("sbatch {options} --wrap=true")).user(user).submit()
}

#[track_caller]
fn assert_refused(job: &Job<'_>, reason: &str) {
    let submission = &job.submission;
    assert!(!submission.success() && submission.stderr.contains(reason), "{submission}");
}

#[test]
fn limits_hold() {
    assert_eq!(&submit(User::Alice, "-q short -t 10").wait()["JobState"], "COMPLETED");
    submit(User::Alice, "-q short -t 11").wait_for_reason("QOSMaxWallDurationPerJobLimit");
    assert_refused(&submit(User::Alice, "-q one-a100 --gres=gpu:a100:2"), "QOSMaxGRESPerJob");
    submit(User::Bob, "-t 10 --gres=gpu:2").wait_for_reason("AssocMaxGRESPerJob");
}

#[test]
fn users_get_their_default_account_and_no_foreign_one() {
    for (user, account, qos) in [(User::Alice, "physics", "normal"), (User::Bob, "course", "short")]
    {
        let info = submit(user, "--hold").info();
        assert_eq!((&info["Account"], &info["QOS"]), (account, qos));
    }
    assert_refused(&submit(User::Alice, "-A biology"), "Invalid account");
    assert_refused(&submit(User::Bob, "-q normal"), "Invalid qos");
}

#[test]
fn an_operator_manages_every_job_and_a_coordinator_those_of_her_account() {
    for (sender, owner, may) in [
        (User::Olivia, User::Alice, true),
        (User::Olivia, User::Bob, true),
        (User::Carol, User::Alice, true),
        (User::Carol, User::Bob, false),
        (User::Alice, User::Carol, false),
    ] {
        let job = submit(owner, "--hold -t 5");
        let update = format!("scontrol update JobId={} TimeLimit=4", job.id());
        let output = CLUSTER.sh(&update).user(sender).run();
        let time = if may { "00:04:00" } else { "00:05:00" };
        assert_eq!(
            (output.success(), &job.info()["TimeLimit"]),
            (may, time),
            "{sender:?} {output}"
        );
    }
}

#[test]
fn sacct_shows_a_finished_job() {
    let job = CLUSTER.sbatch("-J done --gres=gpu:1", "srun true; exit 3");
    assert_eq!(
        job.sacct("JobName,State,ExitCode"),
        ["done|FAILED|3:0", "batch|FAILED|3:0", "true|COMPLETED|0:0"]
    );
    assert!(job.sacct("AllocTRES")[0].contains("gres/gpu:a100=1"));
}

#[test]
fn jobs_run_while_slurmdbd_is_down_and_changes_hold_once_it_is_back() {
    let cluster = Cluster::builder().accounting(Accounting::default()).without_plugin().start();
    cluster.stop_slurmdbd();
    assert!(!cluster.sh("sacct").run().success());
    assert_eq!(cluster.sh("srun echo ran").ok(), "ran\n");

    cluster.start_slurmdbd();
    cluster
        .sacctmgr("add user alice Account=biology\nmodify user alice set DefaultAccount=biology");
    assert_eq!(&cluster.sbatch("--hold", "true").info()["Account"], "biology");
}
