//! `scontrol update`, laid over the job that a real slurmctld holds.

use serde_json::Value;
use tailor_testkit::{Accounting, Cluster, Node, Output, User, wait_for};

const LOG: &str = "/var/log/slurm/decisions.jsonl";

const POLICY: &str = r#"
    version = 2
    decision-log = "/var/log/slurm/decisions.jsonl"
    exempt = { user = "bob" }
    [[rule]]
    id = "sessions"
    when = { interactive = true }
    limit = { time.max = "4:00:00" }
    [[rule]]
    id = "gpus"
    limit = { gpus.max = 2 }
    [[rule]]
    id = "one-node"
    when = { job-name = "single" }
    limit = { nodes.max = 1 }
    [[rule]]
    id = "memory"
    limit = { mem.max = "130G" }
    [[rule]]
    id = "per-gpu"
    limit = { mem-per-gpu.max = "40G", cpus-per-gpu.max = 8 }
    [[rule]]
    id = "per-task"
    limit = { cpus-per-task.max = 8 }
    [[rule]]
    id = "needs-gpu"
    when = { partition = "strict" }
    require = { gpus = true }
    [[rule]]
    id = "day"
    limit = { time.max = "12:00:00" }
    [[rule]]
    id = "frozen"
    when = { changes = ["account", "dependency", "switches"] }
    reject = "no"
    [[rule]]
    id = "rehearsed"
    limit = { ntasks.max = 4 }
    mode = "audit"
    [[rule]]
    id = "advised"
    limit = { time.min = "0:05:00" }
    mode = "warn"
"#;

fn start(policy: &str) -> Cluster {
    let gpu = |name| {
        Node::new(name).cores(40).memory_gib(187).features("a100").gres("gpu:a100:4,gpu:v100:2")
    };
    let accounting = Accounting::default()
        .member(User::Alice, "biology", "")
        .sacctmgr("add coordinator Account=physics Names=bob");
    let cluster = Cluster::builder()
        .node(Node::new("c1").cores(16).memory_gib(64))
        .node(gpu("g1").without_slurmd())
        .node(gpu("g2").without_slurmd())
        .node(gpu("g3").without_slurmd())
        .partition("cpu", "Nodes=c1")
        .partition("gpu", "Nodes=g[1-3]")
        .partition("strict", "Nodes=g[1-3]")
        .conf("DefMemPerCPU=1024")
        .accounting(accounting)
        .policy(policy)
        .start();
    cluster.wait_for_log("tailor: loaded ", 1);
    cluster
}

fn held(cluster: &Cluster, options: &str) -> u32 {
    cluster.sbatch(&format!("--hold --time=8:00:00 {options}"), "true").id()
}

/// An allocation from salloc, which goes on running.
fn allocated(cluster: &Cluster) -> u32 {
    let said = cluster.sh("salloc --no-shell --time=1:00:00 2>&1").ok();
    said.split_whitespace().find_map(|word| word.parse().ok()).expect("a job id")
}

fn send(cluster: &Cluster, sender: User, id: impl ToString, fields: &str) -> Output {
    cluster.sh(&format!("scontrol update JobId={} {fields}", id.to_string())).user(sender).run()
}

/// What slurmctld logs of an update: its refusal, or nothing if it went through.
#[track_caller]
fn refusal(cluster: &Cluster, sender: User, id: impl ToString, fields: &str) -> String {
    let logged = cluster.slurmctld_log().len();
    let output = send(cluster, sender, id, fields);
    let log = cluster.slurmctld_log().split_off(logged);
    let line =
        log.lines().find(|line| line.contains("tailor: rejected update")).unwrap_or_default();
    assert_eq!(output.success(), line.is_empty(), "{output}\n{log}");
    line.to_owned()
}

fn rules(line: &str) -> String {
    Vec::from_iter(line.split(" [").skip(1).filter_map(|rest| Some(rest.split_once(']')?.0)))
        .join(" ")
}

fn logged(cluster: &Cluster, id: u32, count: usize) -> Vec<Value> {
    let id = id.to_string();
    wait_for("the decision log", || {
        let log = cluster.try_read(LOG)?;
        let lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        Some(Vec::from_iter(lines.filter(|line| line["job_id"] == id)))
            .filter(|lines| lines.len() >= count)
    })
}

#[test]
fn an_update_is_judged_as_the_job_that_it_leaves() {
    let cluster = start(POLICY);
    cluster.wait_for_log("tailor: read /var/spool/slurmctld/tailor.cluster.json", 1);
    let mut wrong = Vec::new();
    for (options, fields, expected) in [
        ("-p gpu --gres=gpu:2", "Features=a100*3", "gpus"),
        ("-p gpu --gres=gpu:2", "Features=a100", ""),
        ("-p gpu --gres=gpu:2", "NumNodes=2", "gpus"),
        ("-p gpu --gres=gpu:a100:2", "Gres=gpu:a100:1", ""),
        ("-p gpu --gres=gpu:1", "NumNodes=2", ""),
        ("-p gpu --gres=gpu:1 --cpus-per-gpu=8", "Gres=gpu:2", "per-task"),
        ("-p gpu --gres=gpu:2 --cpus-per-gpu=4", "Gres=gpu:1", ""),
        ("-p gpu --gres=gpu:2 --cpus-per-gpu=8 -n2", "Gres=gpu:1", ""),
        ("-p gpu --gres=gpu:2 --mem=80G", "Gres=gpu:1", "per-gpu"),
        ("-p gpu --gres=gpu:1", "MinMemoryNode=64000", "per-gpu"),
        ("-p gpu --gres=gpu:1 --mem-per-gpu=30G", "Gres=gpu:2", ""),
        ("-p gpu -J single -N1", "NumNodes=1-3", "one-node"),
        ("-p gpu -N2", "JobName=single", "one-node"),
        ("-p gpu -J single -N1", "NumNodes=1-1", ""),
        ("--mem=0", "Partition=gpu", "memory"),
        ("--mem=60G", "Partition=gpu", ""),
        ("", "MinMemoryNode=4000", ""),
        ("-c8", "CPUsPerTask=2", ""),
        ("-c2", "CPUsPerTask=12", "per-task"),
        ("-n2 -c8", "NumTasks=1", ""),
        ("", "TimeLimit=6:00:00", ""),
        ("", "TimeLimit=13:00:00", "day"),
        ("-p strict --gres=gpu:1", "Partition=strict", ""),
        ("-p gpu --gres=gpu:1", "Partition=strict", ""),
        ("-p gpu", "Partition=strict", "needs-gpu"),
        ("", "Account=biology", "frozen"),
        ("", "Account=PHYSICS", ""),
        ("", "Dependency=singleton", "frozen"),
        ("", "Switches=1", "frozen"),
        ("--switches=1", "Switches=0", "frozen"),
        ("--switches=1", "Wait-For-Switch=60", "frozen"),
        ("--array=1-3", "TimeLimit=6:00:00", ""),
        ("--array=1-3", "TimeLimit=13:00:00", "day"),
        ("-n1 : -n1 --time=8:00:00", "TimeLimit=6:00:00", ""),
        ("-n1 : -n1 --time=8:00:00", "TimeLimit=13:00:00", "day"),
    ] {
        let line = refusal(&cluster, User::Alice, held(&cluster, options), fields);
        if rules(&line) != expected {
            wrong.push(format!("{options}, then {fields}: {line}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));

    // A second task could take the job to a second node, so it gets the cap that sbatch's would.
    let job = held(&cluster, "-p gpu --gres=gpu:2");
    assert_eq!(refusal(&cluster, User::Alice, job, "NumTasks=2"), "");
    assert_eq!(&cluster.job(job)["NumNodes"], "1-1");

    // Slurm 26.05 stores the task count as the most nodes, and raises both in spite of a cap.
    let job = held(&cluster, "-p gpu --gres=gpu:2 -n1");
    if cluster.release() >= (26, 5) {
        assert_eq!(rules(&refusal(&cluster, User::Alice, job, "NumTasks=2")), "gpus");
        let both = refusal(&cluster, User::Alice, job, "NumTasks=2 NumNodes=1-1");
        assert!(both.contains("one field per command"), "{both}");
        assert_eq!(refusal(&cluster, User::Alice, job, "NumNodes=1-1"), "");
    }
    assert_eq!(refusal(&cluster, User::Alice, job, "NumTasks=2"), "");
    assert_eq!(&cluster.job(job)["NumNodes"], "1-1");

    // Slurm 22.05 adds GPUs of another type to those that the job had, and shows only the new.
    let job = held(&cluster, "-p gpu --gres=gpu:a100:1");
    assert_eq!(refusal(&cluster, User::Alice, job, "Gres=gpu:v100:1"), "");
    let expected = if cluster.release() < (23, 2) { "gpus" } else { "" };
    assert_eq!(rules(&refusal(&cluster, User::Alice, job, "Gres=gpu:v100:2")), expected);
    for fields in ["Gres=gpu:0", "Gres=gpu:v100:2"] {
        assert_eq!(refusal(&cluster, User::Alice, job, fields), "");
    }
    assert_eq!(cluster.job(job).tres("gres/gpu"), Some("2"));

    let job = held(&cluster, "-p gpu");
    let line = refusal(&cluster, User::Alice, job, "Partition=strict Gres=gpu:1");
    assert!(line.contains("send one field per command"), "{line}");
    for fields in ["Gres=gpu:1", "Partition=strict"] {
        assert_eq!(refusal(&cluster, User::Alice, job, fields), "");
    }
}

#[test]
fn owners_and_coordinators_are_judged_and_operators_are_not() {
    let cluster = start(POLICY);
    let job = held(&cluster, "");
    let tell =
        |sender, hours| rules(&refusal(&cluster, sender, job, &format!("TimeLimit={hours}:00:00")));
    assert_eq!([tell(User::Alice, 13), tell(User::Carol, 13)], ["day"; 2]);
    // Bob is a coordinator too, but exempt.
    assert_eq!([tell(User::Bob, 14), tell(User::Olivia, 20)], [""; 2]);
    // The job now breaks the rule. Its owner may bring it nearer, and no further.
    assert_eq!([tell(User::Alice, 18), tell(User::Alice, 19)], ["", "day"]);

    let lines = logged(&cluster, job, 3);
    let coordinators = &lines[1];
    assert_eq!([&coordinators["user"], &coordinators["sender"]], ["alice", "carol"]);
    assert_eq!(
        [&coordinators["job"]["time_limit"], &coordinators["request"]["time_limit"]],
        [480, 780]
    );

    let running = cluster.sbatch("--time=2:00:00", "sleep 600");
    running.wait_for_state("RUNNING");
    for sender in [User::Alice, User::Carol] {
        assert_eq!(rules(&refusal(&cluster, sender, running.id(), "EndTime=now+20hours")), "day");
    }
    assert_eq!(refusal(&cluster, User::Alice, running.id(), "EndTime=now+1hours"), "");
    assert_eq!(refusal(&cluster, User::Olivia, running.id(), "TimeLimit=20:00:00"), "");

    // A change that no rule reads needs no copy, which Slurm would log for salloc's job.
    let session = allocated(&cluster);
    let copies = || cluster.slurmctld_log().matches("Could not open environment file").count();
    cluster.sh(&format!("scontrol hold {session} && scontrol release {session}")).run();
    assert_eq!(copies(), 0);
    assert_eq!(rules(&refusal(&cluster, User::Alice, session, "TimeLimit=6:00:00")), "sessions");
    assert_eq!(copies(), 1);

    let observed = held(&cluster, "");
    assert_eq!(refusal(&cluster, User::Alice, observed, "NumTasks=8"), "");
    let output = send(&cluster, User::Alice, observed, "TimeLimit=1");
    let hints = if cluster.release() < (23, 2) { &[][..] } else { &["advised"] };
    assert_eq!((output.success(), &output.rules()[..]), (true, hints), "{output}");
    let found =
        logged(&cluster, observed, 2).into_iter().map(|line| line["findings"][0]["rule"].clone());
    assert_eq!(Vec::from_iter(found), ["rehearsed", "advised"]);

    // Replayed, each logged update gets the verdict that it had.
    let totals = |verb: &str| {
        let json = cluster.sh(&format!("tailor {verb} --json {LOG}")).user(User::Root).run().stdout;
        serde_json::from_str::<Value>(&json).expect("a summary")["updates"].clone()
    };
    assert_eq!(totals("replay"), totals("report"));
    assert_eq!(totals("replay")["rejected"], 6);
}

#[test]
fn the_freeze_of_version_1_still_holds() {
    let cluster = start(
        "version = 1\n[[rule]]\nid = 'frozen'\nwhen = { account = true, chdir = false }\nreject = 'no'",
    );
    let job = held(&cluster, "");
    let tell = |fields| rules(&refusal(&cluster, User::Alice, job, fields));
    assert_eq!([tell("Account=biology"), tell("TimeLimit=5")], ["frozen", ""]);
}

#[test]
fn an_array_keeps_a_throttle_that_a_rule_bounds() {
    let cluster = start("version = 2\n[[rule]]\nid = 'few'\nlimit.array-throttle.max = 9");
    let id = held(&cluster, "--array=1-99%5");
    for fields in ["ArrayTaskThrottle=50", "ArrayTaskThrottle=0"] {
        assert_eq!(rules(&refusal(&cluster, User::Alice, id, fields)), "few");
    }
    assert!(send(&cluster, User::Alice, id, "ArrayTaskThrottle=9").success());
    let shown = cluster.sh(&format!("scontrol show job {id}")).ok();
    assert!(shown.contains("ArrayTaskThrottle=9 "), "{shown}");
}

#[test]
fn the_copies_of_a_job_leave_nothing_in_slurmctld() {
    let cluster = start("version = 1\n[[rule]]\nid = 'day'\nlimit.time.max = '12:00:00'\n");
    // One heap to watch. The whole process grows for a long while, as each thread has its turn.
    cluster.stop_slurmctld();
    cluster.start_slurmctld(&["env", "MALLOC_ARENA_MAX=1"]);
    let preference = "a100|".repeat(200) + "a100";
    let id = held(&cluster, &format!("--array=0-199 --time=60 --prefer='{preference}'"));
    // Each task gets a record of its own, which is copied at each update.
    send(&cluster, User::Root, format!("{id}_[0-198]"), "Comment=apart");
    let kib_after = |updates| {
        for _ in 0..updates {
            send(&cluster, User::Alice, id, "TimeLimit=13:00:00");
        }
        let heap = r"grep -A5 '\[heap]' /proc/$(</run/slurmctld.pid)/smaps | grep ^Rss:";
        let sizes = cluster.sh(heap).user(User::Root).ok();
        sizes.split_whitespace().flat_map(str::parse::<i64>).sum::<i64>()
    };
    let (before, after) = (kib_after(5), kib_after(20));
    assert_eq!(cluster.slurmctld_log().matches("rejected update").count(), 25 * 200);
    assert!(after - before < 2000, "from {before} to {after} KiB");
}
