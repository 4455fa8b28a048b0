//! The plugin as an administrator meets it: reloads, restarts, faults and logs of a real slurmctld.

use serde_json::Value;
use tailor_testkit::{Builder, Cluster, Node, User, wait_for};

const ERROR: &str = "error: tailor: ";
const DECISIONS: &str = "/var/log/slurm/decisions.jsonl";
const BROKEN: &str = "version = 1\n\n[[rule]]\nid = \"r\"\nhnit = \"oops\"\n";

/// A policy whose one rule, `id`, has something to say to every job.
fn greeting(id: &str) -> String {
    format!("version = 1\n\n[[rule]]\nid = \"{id}\"\nhint = \"hello\"\n")
}

fn logging_to(path: &str) -> String {
    format!("decision-log = \"{path}\"\n{}", greeting("logged"))
}

fn controller_only() -> Builder {
    Cluster::builder().node(Node::new("n1").without_slurmd())
}

/// The rules that speak to a job, which has to be accepted.
#[track_caller]
fn rules(cluster: &Cluster) -> String {
    let submission = cluster.sbatch("--hold", "true").submission;
    assert!(submission.success(), "{submission}");
    submission.rules().join(" ")
}

fn as_root(cluster: &Cluster, line: &str) {
    cluster.sh(line).user(User::Root).ok();
}

fn count_in_log(cluster: &Cluster, text: &str) -> usize {
    cluster.slurmctld_log().matches(text).count()
}

#[test]
fn edits_take_effect_and_the_last_good_policy_outlives_faults_and_restarts() {
    let cluster = controller_only().policy(greeting("first")).start();
    assert_eq!(rules(&cluster), "first");
    as_root(&cluster, "sed -i s/first/second/ /etc/slurm/tailor.toml");
    cluster.wait_for_log("tailor: loaded /etc/slurm/tailor.toml: 1 rule in force", 2);
    assert_eq!(rules(&cluster), "second");

    as_root(&cluster, "chmod 600 /etc/slurm/tailor.toml");
    assert!(cluster.wait_for_log(ERROR, 1).contains("tailor.toml: Permission denied"));
    cluster.write("tailor.toml", BROKEN);
    let line = cluster.wait_for_log(ERROR, 2);
    assert!(line.contains("/etc/slurm/tailor.toml:5:1: ") && line.contains("hnit"), "{line}");
    assert_eq!(rules(&cluster), "second");
    assert_eq!(count_in_log(&cluster, ERROR), 2);

    as_root(&cluster, "scontrol reconfigure");
    assert_eq!(rules(&cluster), "second");
    cluster.restart_slurmctld();
    assert_eq!(rules(&cluster), "second");

    cluster.set_policy(&greeting("third"));
    assert_eq!(rules(&cluster), "third");
}

#[test]
fn a_policy_outlives_its_truncation_and_deletion_and_is_replaced_through_a_link() {
    let cluster = controller_only().policy(greeting("first")).start();
    let faults = [
        ("truncate -s -4", "tailor.toml:5:12: "),
        ("truncate -s 0", "empty"),
        ("rm", "No such file"),
    ];
    for ((command, cause), count) in faults.into_iter().zip(1..) {
        as_root(&cluster, &format!("{command} /etc/slurm/tailor.toml"));
        let line = cluster.wait_for_log(ERROR, count);
        assert!(line.contains(cause), "{line}");
        assert_eq!(rules(&cluster), "first");
    }

    cluster.write("target.toml", greeting("linked"));
    as_root(&cluster, "ln -s target.toml /etc/slurm/tailor.toml");
    cluster.wait_for_log("tailor: loaded ", 2);
    assert_eq!(rules(&cluster), "linked");
    assert_eq!(count_in_log(&cluster, ERROR), faults.len());
}

#[test]
fn the_policy_is_watched_in_a_slurmctld_that_forks_into_the_background() {
    let cluster = controller_only().policy(greeting("first")).start();
    cluster.stop_slurmctld();
    cluster.start_slurmctld(&["sh", "-c", "slurmctld -i && exec sleep infinity"]);
    cluster.set_policy(&greeting("second"));
    assert_eq!(rules(&cluster), "second");

    as_root(&cluster, "scontrol reconfigure");
    cluster.write("tailor.toml", greeting("third"));
    wait_for("the third policy", || (rules(&cluster) == "third").then_some(()));
}

/// Unlike in the mock, the file and its writer belong to another user than slurmctld.
#[test]
fn a_policy_that_root_is_still_writing_is_not_taken() {
    let cluster = controller_only().policy(greeting("old")).start();
    let writer = "exec >/etc/slurm/tailor.toml; cat; until [ -e /tmp/done ]; do sleep 0.1; done";
    std::thread::scope(|scope| {
        scope.spawn(|| cluster.sh(writer).user(User::Root).stdin(greeting("new")).ok());
        cluster.wait_for_log("tailor.toml is still being written", 1);
        assert_eq!(rules(&cluster), "old");
        as_root(&cluster, "touch /tmp/done");
    });
    cluster.wait_for_log("tailor: loaded ", 2);
    assert_eq!(rules(&cluster), "new");
}

#[test]
fn slurmctld_starts_and_passes_jobs_without_a_good_policy() {
    for (builder, cause) in
        [(controller_only(), "No such file"), (controller_only().policy(BROKEN), "tailor.toml:5:1")]
    {
        let cluster = builder.start();
        assert_eq!(rules(&cluster), "");
        let line = cluster.wait_for_log(ERROR, 1);
        assert!(line.contains(cause) && line.ends_with("jobs pass unchanged"), "{line}");
        assert_eq!(count_in_log(&cluster, ERROR), 1);
    }
}

#[test]
fn it_lives_beside_a_lua_plugin() {
    let lua = r#"
        function slurm_job_submit(job)
            job.admin_comment = "from Lua"
            job.time_limit = 600
            slurm.log_user("Lua says hello")
            return slurm.SUCCESS
        end
        function slurm_job_modify() return slurm.SUCCESS end
    "#;
    let policy =
        "version = 1\n[[rule]]\nid = \"cap\"\nlimit.time.max = \"1:00:00\"\nclamp = true\n";
    let cluster = controller_only()
        .conf("JobSubmitPlugins=lua,tailor")
        .file("job_submit.lua", lua)
        .policy(policy)
        .start();

    let job = cluster.sbatch("--hold", "true");
    let said = &job.submission.stderr;
    assert!(said.starts_with("sbatch: Lua says hello\nsbatch: tailor: changed --time"), "{said}");
    assert_eq!(&job.info()["TimeLimit"], "01:00:00");
    let shown = cluster.sh(&format!("scontrol show job {}", job.id())).ok();
    assert!(shown.contains("AdminComment=from Lua"), "{shown}");
    let line = cluster.wait_for_log("tailor: changed job \"sbatch\" of uid 2001: time=", 1);
    assert!(line.ends_with("[cap]"), "{line}");
}

#[test]
fn names_come_from_the_user_database_and_updates_spare_administrators() {
    let policy = r#"
        version = 1
        [[rule]]
        id = "physicist"
        when = { user = "alice", group = "gpu-users", partition = "main" }
        hint = "hello"
        [[rule]]
        id = "one-day"
        limit.time.max = "1-00:00:00"
    "#;
    let cluster = controller_only().policy(policy).start();
    wait_for("alice's names", || (rules(&cluster) == "physicist").then_some(()));
    let bobs = cluster.sh("sbatch --hold --wrap true").user(User::Bob).run();
    assert!(bobs.success() && bobs.messages().is_empty(), "{bobs}");

    let extend = cluster.sh("scontrol update JobId=1 TimeLimit=2-0");
    let refused = extend.clone().run();
    assert!(refused.stderr.contains("time limit is invalid"), "{refused}");
    assert_eq!(refused.rules().len(), usize::from(cluster.release() >= (23, 2)), "{refused}");
    assert!(cluster.wait_for_log("tailor: rejected update of job ", 1).ends_with("[one-day]"));
    extend.clone().user(User::Slurm).ok();
    extend.user(User::Root).ok();
}

#[test]
fn jobs_flow_while_the_user_database_hangs() {
    let folder = tempfile::tempdir().unwrap();
    let cluster = controller_only()
        .copy(
            tailor_mock::compile("hung_users", folder.path(), &[]),
            "/usr/local/lib/hung_users.so",
        )
        .policy(greeting("named") + "when.user = \"alice\"\n")
        .start();
    cluster.stop_slurmctld();
    as_root(&cluster, "touch /tmp/hung");
    cluster.start_slurmctld(&["env", "LD_PRELOAD=/usr/local/lib/hung_users.so"]);
    assert_eq!([rules(&cluster), rules(&cluster)], [""; 2]);
    assert!(cluster.wait_for_log(ERROR, 1).contains("cannot look up users"));

    as_root(&cluster, "rm /tmp/hung");
    wait_for("alice's name", || (rules(&cluster) == "named").then_some(()));
    assert_eq!(count_in_log(&cluster, ERROR), 1);
}

#[test]
fn a_request_that_cannot_be_parsed_is_refused_with_the_fields_name() {
    let policy = "version = 1\n[[rule]]\nid = \"r\"\nwhen.constraint = \"mps\"\nreject = \"no\"\n";
    let cluster = controller_only().policy(policy).start();
    let submission = cluster.sbatch("--hold -C '((mps'", "true").submission;
    assert!(!submission.success(), "{submission}");
    let [message] = submission.messages()[..] else { panic!("{submission}") };
    assert!(message.starts_with("tailor: refused") && message.contains("constraint"), "{message}");
}

#[test]
fn the_decision_log_survives_a_kill_and_is_complete_after_a_stop() {
    let cluster = controller_only().policy(logging_to(DECISIONS)).start();
    let flood = "while [ ! -e /tmp/done ]; do timeout 2 sbatch --hold --wrap true; done; true";
    std::thread::scope(|scope| {
        scope.spawn(|| cluster.sh(flood).ok());
        wait_for("lines", || cluster.try_read(DECISIONS).filter(|log| log.lines().count() > 10));
        as_root(&cluster, "kill -KILL $(</run/slurmctld.pid); touch /tmp/done");
    });
    // A kill seldom lands inside a write, so this leaves what one would.
    as_root(&cluster, &format!("truncate --size=-20 {DECISIONS}"));

    cluster.restart_slurmctld();
    cluster.sbatch("--hold --job-name=last", "true").id();
    cluster.stop_slurmctld();

    let log = cluster.read(DECISIONS);
    let records: Vec<Value> = log.lines().filter_map(|l| serde_json::from_str(l).ok()).collect();
    assert_eq!(records.len(), log.lines().count() - 1);
    let last = records.last().unwrap();
    assert_eq!([&last["request"]["name"], &last["user"]], ["last", "alice"]);
    assert_eq!(cluster.sh(&format!("stat -c '%U %a' {DECISIONS}")).ok(), "slurm 600\n");
}

#[test]
fn the_decision_log_is_rotated_without_a_signal() {
    let cluster = controller_only().policy(logging_to(DECISIONS)).start();
    let rotations =
        [("first", "true"), ("second", "mv $log $log.1"), ("third", "truncate -s 0 $log")];
    for (name, rotate) in rotations {
        as_root(&cluster, &format!("log={DECISIONS}; {rotate}"));
        cluster.sbatch(&format!("--hold --job-name={name}"), "true").id();
        let log = wait_for(name, || cluster.try_read(DECISIONS).filter(|log| log.ends_with('\n')));
        assert_eq!(serde_json::from_str::<Value>(&log).unwrap()["request"]["name"], name);
    }
    assert_eq!(count_in_log(&cluster, ERROR), 0);
}

#[test]
fn jobs_flow_while_the_logs_disk_is_full_and_slurmctld_stops_while_it_hangs() {
    let cluster = controller_only().policy(logging_to("/tmp/disk/log")).start();
    as_root(&cluster, "mkdir /tmp/disk && mount -t tmpfs -o size=4k tmpfs /tmp/disk");
    cluster.sh("for _ in {1..30}; do sbatch --hold --wrap true || exit; done").ok();
    assert!(cluster.wait_for_log(ERROR, 1).contains("No space left on device"));

    as_root(&cluster, "mount -o remount,size=1m /tmp/disk");
    assert_eq!(rules(&cluster), "logged");
    cluster.wait_for_log("tailor: decision log /tmp/disk/log works again; lines dropped: ", 1);
    assert_eq!(count_in_log(&cluster, ERROR), 1);

    as_root(&cluster, "mkfifo -m 666 /tmp/disk/fifo && mv /tmp/disk/fifo /tmp/disk/log");
    assert_eq!([rules(&cluster), rules(&cluster)], ["logged"; 2]);
    cluster.stop_slurmctld();
}

#[cfg(debug_assertions)]
#[test]
fn a_panic_does_not_reach_slurmctld() {
    let cluster = controller_only().policy(greeting("fine")).start();
    let panicking = || cluster.sbatch("--hold --comment=tailor-test-panic", "true").submission;
    assert!(panicking().success());
    cluster.set_policy(&format!("on-error = \"reject\"\n{}", greeting("fine")));
    let refused = panicking();
    assert!(!refused.success() && refused.messages().len() == 1, "{refused}");

    assert_eq!(rules(&cluster), "fine");
    assert_eq!(count_in_log(&cluster, "error: tailor: internal error at "), 1);
}

#[test]
fn only_slurmctld_does_the_controllers_work() {
    let cluster = Cluster::builder().spank("").policy(greeting("hello")).start();
    let threads = "for t in /proc/[0-9]*/task/*; do \
        if grep -qs ^tailor-policy $t/comm; then cat ${t%/task/*}/comm; fi; done";
    let in_a_step = cluster.sh(&format!("srun -vv bash -c '{threads}'")).run();
    assert_eq!(in_a_step.stdout, "slurmctld\n", "{in_a_step}");
    assert!(!in_a_step.stderr.contains("tailor.toml"), "{in_a_step}");
    assert!(!cluster.slurmd_log("n1").contains("tailor.toml"));
}
