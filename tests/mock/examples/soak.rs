//! Long runs that show the plugin's memory and concurrency: `make soak`.
//!
//! Each prints what it measured, and fails if that is not good enough.

#![allow(clippy::unwrap_used, reason = "a run that cannot go on fails, as a test does")]

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use tailor_mock::Slurmctld;
use tailor_testkit::{Accounting, Cluster, Generation, Node, User, checkout, wait_for};

const POLICY: &str = include_str!("../tests/mock/policy.toml");
const JOBS: [&str; 5] = [
    "sbatch",
    "sbatch --gres=gpu:3g.20gb:1",
    "sbatch -C mps --gres=gpu:4 --ntasks-per-node=40",
    "srun --gres=gpu:3g.20gb:1 true",
    "sbatch -t 0",
];

fn main() -> ExitCode {
    match std::env::args().nth(1).as_deref() {
        Some("memory") => memory(std::env::args_os().nth(2).map(PathBuf::from)),
        Some("valgrind") => valgrind(),
        Some("updates") => updates(),
        Some("concurrency") => concurrency(),
        _ => {
            eprintln!("usage: soak memory [LIBRARY] | valgrind | updates | concurrency");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}

/// [`POLICY`] and two rules that leave the number `edition` on a job, with names and a variable.
fn policy(edition: usize) -> String {
    format!(
        "{POLICY}\n\
         [[rule]]\nid = \"first-mark\"\nwhen.user = \"*\"\nhint = \"hello\"\n\n\
         [[rule]]\nid = \"comment\"\nset = {{ comment = \"{edition}\", env.MARK = \"x\" }}\n\n\
         [[rule]]\nid = \"script\"\nwhen = {{ group = \"*\", runs = \"srun *\" }}\nhint = \"hello\"\n\n\
         [[rule]]\nid = \"name\"\nset.job-name = \"{edition}\"\n"
    )
}

/// A million calls and a thousand reloads in the mock, from 5,000 users in turn.
fn memory(library: Option<PathBuf>) {
    const RELOADS: usize = 1000;
    const CALLS_PER_RELOAD: usize = 1000;
    const ALLOWED_GROWTH_KIB: u64 = 512;

    let mut slurmctld = Slurmctld::stopped();
    slurmctld.write_policy(&policy(0));
    slurmctld.start_library(&library.unwrap_or_else(|| Generation::current().library()));
    let mut samples = Vec::new();
    for edition in 1..=RELOADS {
        slurmctld.write_policy(&policy(edition));
        for (call, command) in JOBS.iter().cycle().take(CALLS_PER_RELOAD).enumerate() {
            let uid = 1000 + (edition * CALLS_PER_RELOAD + call) / 20 % 5000;
            slurmctld.submit(slurmctld.job(command).set_number("user_id", uid as u64));
        }
        wait_for("the reload", || {
            let mut job = slurmctld.job(JOBS[0]);
            slurmctld.submit(&mut job);
            (job.text("comment") == Some(&edition.to_string())).then_some(())
        });
        let _ = fs::remove_file(slurmctld.path("decisions.jsonl"));
        if edition % 100 == 0 {
            let resident = resident_kib(&fs::read_to_string("/proc/self/status").unwrap());
            println!(
                "{:>7} calls, {edition:>4} reloads: {resident} KiB",
                edition * CALLS_PER_RELOAD
            );
            samples.push(resident);
        }
    }
    assert!(samples[samples.len() - 1] <= samples[0] + ALLOWED_GROWTH_KIB, "memory grows");
}

fn resident_kib(status: &str) -> u64 {
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim_end_matches("kB").trim().parse().unwrap()
}

fn cluster_policy(edition: usize) -> String {
    policy(edition).replace("{folder}", Cluster::LOG_DIR)
}

fn start_cluster() -> Cluster {
    let node = Node::new("n1").cores(40).memory_gib(500).features("mps").gres("gpu:3g.20gb:4");
    let cluster = Cluster::builder().node(node.without_slurmd()).conf("MaxJobCount=100000");
    cluster.policy(cluster_policy(0)).start()
}

/// Runs `work` with slurmctld under valgrind. Slurm's own leaks are many, so only ours are counted.
fn under_valgrind(cluster: &Cluster, work: impl FnOnce()) {
    const REPORT: &str = "/var/log/slurm/valgrind.xml";

    cluster.stop_slurmctld();
    cluster.start_slurmctld(&[
        "valgrind",
        "--leak-check=full",
        "--show-leak-kinds=definite,indirect",
        "--num-callers=60",
        "--child-silent-after-fork=yes",
        "--xml=yes",
        &format!("--xml-file={REPORT}"),
    ]);
    work();
    cluster.stop_slurmctld();

    let report = cluster.read(REPORT);
    assert!(report.contains("<state>FINISHED</state>"), "valgrind did not finish");
    let findings: Vec<_> = report.split("<error>").skip(1).collect();
    let ours: Vec<_> = findings.iter().filter(|f| f.contains("job_submit_tailor.so")).collect();
    println!(
        "Slurm {:?}: {} decisions logged, {} findings, {} with a frame of the plugin",
        cluster.release(),
        cluster.read(&format!("{}/decisions.jsonl", Cluster::LOG_DIR)).lines().count(),
        findings.len(),
        ours.len()
    );
    assert!(ours.is_empty(), "{ours:#?}");
}

/// Submissions, reloads and a broken policy in this machine's slurmctld.
fn valgrind() {
    let cluster = start_cluster();
    under_valgrind(&cluster, || {
        let corpus =
            fs::read_to_string(checkout().join("tests/mock/recordings/22.05.txt")).unwrap();
        let commands = corpus.lines().filter_map(|line| line.strip_prefix("$ "));
        let commands: Vec<_> = commands.filter(|command| *command != "slurmctld").collect();
        for edition in 1..=3 {
            for command in &commands {
                let command = match command.split_once(' ').unwrap_or((command, "")) {
                    ("sbatch", options) => format!("sbatch --hold {options} --wrap 'srun true'"),
                    (client @ ("srun" | "salloc"), rest) => format!("{client} --immediate {rest}"),
                    _ => command.to_string(),
                };
                cluster.sh(&command).run();
            }
            cluster.set_policy(&cluster_policy(edition));
        }
        cluster.write("tailor.toml", "broken");
        cluster.wait_for_log("the last good policy stays in force", 1);
        println!("{} commands", 3 * commands.len());
    });
}

/// Updates of every kind of job, each of which makes slurmctld copy the job: first many, to watch
/// its memory, then a thousand under valgrind.
fn updates() {
    const RULES: &str = "version = 2\ndecision-log = '/var/log/slurm/decisions.jsonl'\n\
        [[rule]]\nid = 'time'\nlimit.time.max = '10:00:00'\n\
        [[rule]]\nid = 'size'\nlimit = { mem.max = '8G', cpus.max = 4 }\n\
        [[rule]]\nid = 'seen'\nwhen.changes = 'comment'\nreject = 'no'\nmode = 'audit'\n";
    const FIELDS: [&str; 5] = [
        "TimeLimit=20:00:00",
        "TimeLimit=9:00:00",
        "MinMemoryNode=9000",
        "NumTasks=2 MinMemoryNode=100",
        "Comment=again",
    ];
    const ALLOWED_GROWTH_KIB: u64 = 2048;

    let cluster = Cluster::builder()
        .node(Node::new("n1").cores(16).memory_gib(64))
        .node(Node::new("n2").cores(16).memory_gib(64));
    let cluster =
        cluster.conf("DefMemPerCPU=100").accounting(Accounting::default()).policy(RULES).start();
    // A copy that leaked would take this much with it each time.
    let large = "x".repeat(100_000);
    let submit = |line: &str| {
        let said = cluster.sh(&format!("{line} 2>&1")).env("LARGE", &large).ok();
        said.split_whitespace().find_map(|word| word.parse::<u32>().ok()).unwrap()
    };
    let sbatch = |options: &str| submit(&format!("sbatch -t 9:00:00 {options} --wrap 'sleep 9h'"));
    let (array, hetjob) = (sbatch("--array=1-4%1"), sbatch("--hold -n1 : -t 9:00:00 -n1"));
    let jobs = [sbatch("--hold"), sbatch(""), submit("salloc --no-shell -t 9:00:00")]
        .map(|id| id.to_string());
    let jobs = [
        &jobs[..],
        &[format!("{array}_1"), format!("{array}_3"), format!("{hetjob}+0"), format!("{hetjob}+1")],
    ]
    .concat();
    wait_for("three running jobs", || {
        (cluster.sh("squeue -h -t running").ok().lines().count() == 3).then_some(())
    });
    let send = |count: usize| {
        let updates = jobs.iter().cycle().zip(FIELDS.iter().cycle()).take(count);
        let lines =
            Vec::from_iter(updates.map(|(job, fields)| format!("update JobId={job} {fields}\n")));
        lines
            .chunks(250)
            .for_each(|lines| _ = cluster.command("scontrol").stdin(lines.concat()).run());
    };

    let refusals = || cluster.slurmctld_log().matches("tailor: rejected update").count();
    let sample = |round: usize| {
        send(2000);
        let status =
            cluster.sh("cat /proc/$(cat /var/spool/slurmctld/pid)/status").user(User::Root).ok();
        println!(
            "{:>5} updates, {} refused: {} KiB",
            round * 2000,
            refusals(),
            resident_kib(&status)
        );
        resident_kib(&status)
    };
    let samples = Vec::from_iter((1..=5).map(sample));
    assert!(samples[4] <= samples[1] + ALLOWED_GROWTH_KIB, "memory grows");
    let earlier = refusals();
    under_valgrind(&cluster, || send(1000));
    assert_eq!(refusals() - earlier, 400, "two updates in five break a rule");
}

/// 32 clients submit 20,000 jobs while the policy is rewritten in place and slurmctld reconfigures.
fn concurrency() {
    const CLIENTS: usize = 32;
    const JOBS_PER_CLIENT: usize = 625;

    let cluster = start_cluster();
    let (started, is_over) = (Instant::now(), AtomicBool::new(false));
    let repeat = |pause: Duration, action: &dyn Fn(usize)| {
        let mut rounds = 0;
        while !is_over.load(Ordering::Relaxed) {
            rounds += 1;
            action(rounds);
            thread::sleep(pause);
        }
        rounds
    };
    // The pause leaves a valid policy that lacks its last rule on disk, as a slow copy can.
    let rewrite =
        "{ head -n -3 <<<\"$0\"; sleep 0.5; tail -n 3 <<<\"$0\"; } >/etc/slurm/tailor.toml";
    let client = format!(
        "for _ in {{1..{JOBS_PER_CLIENT}}}; do sbatch -QH --gres=gpu:3g.20gb:1 --wrap true; done"
    );

    let (rewrites, reconfigures, complaints) = thread::scope(|scope| {
        let rewrites = scope.spawn(|| {
            repeat(Duration::from_secs(1), &|edition| {
                cluster.sh(rewrite).arg(cluster_policy(edition).trim_end()).user(User::Root).ok();
            })
        });
        let reconfigures = scope.spawn(|| {
            repeat(Duration::from_secs(5), &|_| {
                cluster.sh("scontrol reconfigure").user(User::Root).ok();
            })
        });
        let clients: Vec<_> = (0..CLIENTS)
            .map(|_| scope.spawn(|| cluster.sh(&client).into_std().output().unwrap().stderr))
            .collect();
        let complaints: Vec<u8> = clients.into_iter().flat_map(|c| c.join().unwrap()).collect();
        is_over.store(true, Ordering::Relaxed);
        (rewrites.join().unwrap(), reconfigures.join().unwrap(), complaints)
    });

    let mut by_edition = BTreeMap::<&str, usize>::new();
    let queue = cluster.sh("squeue --noheader --format='%k %j'").ok();
    let mut mixed = 0;
    for (comment, name) in queue.lines().filter_map(|line| line.split_once(' ')) {
        *by_edition.entry(comment).or_default() += 1;
        mixed += usize::from(comment != name);
    }
    let queued: usize = by_edition.values().sum();
    let decisions = cluster.read(&format!("{}/decisions.jsonl", Cluster::LOG_DIR));
    let errors = cluster.slurmctld_log().matches("error: tailor").count();
    println!(
        "Slurm {:?}: {queued} jobs queued in {:.0?}, during {rewrites} rewrites and {reconfigures} \
         reconfigures; judged by {} policies, {mixed} by no whole one; {} decisions logged; \
         {errors} errors from the plugin",
        cluster.release(),
        started.elapsed(),
        by_edition.len(),
        decisions.lines().count(),
    );
    assert_eq!(String::from_utf8_lossy(&complaints), "");
    assert_eq!((queued, mixed, errors), (CLIENTS * JOBS_PER_CLIENT, 0, 0));
}
