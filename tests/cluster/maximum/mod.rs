//! No running job has more than an enforcing maximum, and a cap stops no job that keeps it.

mod cases;
mod granted;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::{Duration, Instant};

use cases::Case;
use granted::Granted;
use tailor_testkit::{Accounting, Cluster, Node, User, wait_for};

use crate::dice::Dice;

/// What version 1 has to be told of [`cluster`]'s nodes.
const POOLS: &str = "
    [[pool]]
    name = 'a100'
    partitions = ['gpu']
    features = ['a100']
    gpu-types = ['a100']
    cores = 8
    threads = 2
    mem = '64G'
    cards = 4
    [[pool]]
    name = 'v100'
    partitions = ['gpu']
    features = ['v100']
    gpu-types = ['v100']
    cores = 6
    mem = '48G'
    cards = 2
    [[pool]]
    name = 'cpu'
    partitions = ['cpu']
    cores = 8
    mem = '32G'
";

/// Each job says what it was given.
const SCRIPT: &str = "scontrol -d show job $SLURM_JOB_ID; echo Tasks=$SLURM_TASKS_PER_NODE";

fn cluster() -> Cluster {
    let a100 = |name| Node::new(name).sockets(2).threads(2).features("a100").gres("gpu:a100:4");
    let v100 = Node::new("v1").sockets(2).cores(6).memory_gib(48);
    let cpu = |name| Node::new(name).sockets(2).memory_gib(32);
    let nodes = [a100("a1"), a100("a2"), a100("a3"), cpu("c1"), cpu("c2")];
    let cluster = (nodes.into_iter().fold(Cluster::builder(), |builder, node| builder.node(node)))
        .node(v100.features("v100").gres("gpu:v100:2"))
        .partition("gpu", "Nodes=a[1-3],v1 DefMemPerCPU=1024")
        .partition("cpu", "Nodes=c[1-2] DefMemPerCPU=1024")
        .partition("pair", "Nodes=a[1-3] DefMemPerCPU=1024 MaxNodes=2")
        .partition("whole", "Nodes=a[1-3] DefMemPerCPU=1024 OverSubscribe=EXCLUSIVE")
        .partition("lean", "Nodes=c[1-2] DefMemPerCPU=1024 MaxMemPerCPU=4096")
        .conf("AllowSpecResourcesUsage=YES")
        .accounting(Accounting::default())
        .policy("version = 2\n")
        .start();
    wait_for("the cluster file", || cluster.try_read(Cluster::CLUSTER_FILE));
    cluster.restart_slurmctld();
    cluster
}

/// Submits each case held, updates it, and lets all run. A case that never starts has no entry.
fn run(cluster: &Cluster, prefix: &str, cases: &[&Case]) -> Run {
    let mut script = String::new();
    for Case { number, options, update, .. } in cases {
        let update =
            update.iter().map(|it| format!("scontrol update JobId=$id {it} 2>&1 && echo updated;"));
        let update = String::from_iter(update);
        writeln!(
            script,
            "echo @{number}; id=$(sbatch --parsable -H -J {prefix}{number} -o %x.out {options} \
             --wrap '{SCRIPT}' 2>said) && {{ {update} held+=,$id; }}; cat said"
        )
        .unwrap();
    }
    script += "[ -z \"$held\" ] || scontrol release ${held#,}; true";
    let said = sections(&cluster.command("bash").stdin(script).ok());
    drain(cluster);
    let outputs = format!(
        "for f in {prefix}*.out; do [ -f $f ] || continue; n=${{f#{prefix}}}; echo @${{n%.out}}; cat $f; rm $f; done"
    );
    let outputs = sections(&cluster.sh(&outputs).ok());
    let granted = outputs.iter().map(|(&number, text)| (number, Granted::parse(text))).collect();
    Run { said, granted }
}

struct Run {
    said: BTreeMap<usize, String>,
    granted: BTreeMap<usize, Granted>,
}

/// The text under each line `@NUMBER`.
fn sections(text: &str) -> BTreeMap<usize, String> {
    let text = format!("\n{text}");
    let parts = text.split("\n@").skip(1).map(|part| part.split_once('\n').unwrap_or((part, "")));
    parts.map(|(number, text)| (number.parse().unwrap(), text.to_owned())).collect()
}

/// Waits for the queue to empty, and cancels the jobs that do not start on idle nodes.
fn drain(cluster: &Cluster) {
    const PATIENCE: Duration = Duration::from_millis(2500);
    let (mut last, mut since) = (String::new(), Instant::now());
    loop {
        let queue = cluster.sh("sleep 0.2; squeue -ho '%t %i %r' -S i").run();
        assert!(queue.success(), "{queue}\n{}", cluster.slurmctld_log());
        let queue = queue.stdout;
        let jobs = Vec::from_iter(queue.lines().map(|line| Vec::from_iter(line.split(' '))));
        if jobs.is_empty() {
            return;
        }
        if queue != last || jobs.iter().any(|job| job[0] != "PD") {
            since = Instant::now();
        } else if since.elapsed() > PATIENCE {
            let mut stuck =
                Vec::from_iter(jobs.iter().filter(|job| !["Priority", "None"].contains(&job[2])));
            stuck.extend(jobs.first().filter(|_| stuck.is_empty()));
            cluster.command("scancel").args(stuck.iter().map(|job| job[1])).user(User::Root).ok();
        }
        last.clone_from(&queue);
    }
}

#[test]
fn no_running_job_has_more_than_a_maximum() {
    const BATCH: usize = 24;
    let count = std::env::var("TAILOR_CASES").map_or(2 * BATCH, |count| count.parse().unwrap());
    let cluster = cluster();
    let mut dice = Dice(cluster.release().0.into());
    let mut counts = BTreeMap::<&str, usize>::new();
    let mut wrong = Vec::new();

    for first in (0..count).step_by(BATCH) {
        let version = 2 - first / BATCH % 2;
        let numbers = first..count.min(first + BATCH);
        let cases = Vec::from_iter(numbers.map(|number| Case::draw(&mut dice, number, version)));
        let rules = String::from_iter(cases.iter().map(|case| case.rule("case")));
        let pools = if version == 1 { POOLS } else { "" };
        cluster.set_policy(&format!("version = {version}\n{pools}\n{rules}"));

        let Run { said, granted } = run(&cluster, "case", &Vec::from_iter(&cases));
        let mut stopped = Vec::new();
        for case in &cases {
            let (said, granted) = (&said[&case.number], granted.get(&case.number));
            let is_refused = said.contains("sbatch: error: tailor: refused");
            let events = [
                ("drawn", true),
                ("ran", granted.is_some()),
                ("refused", is_refused),
                ("changed", said.contains("tailor: changed") || said.contains("tailor: added")),
                ("updated", said.contains("updated")),
            ];
            for (event, happened) in events {
                *counts.entry(event).or_default() += usize::from(happened);
            }
            match granted {
                Some(granted) if granted.exceeds(case) => {
                    wrong.push(format!("above its maximum: {case:?}\n  {granted:?}\n  {said}"));
                }
                // A clamp and an update make another job of it.
                None if !is_refused && case.update.is_none() && !case.clamps() => {
                    stopped.push(case.clone());
                }
                _ => {}
            }
        }
        let free = run(&cluster, "free", &Vec::from_iter(&stopped)).granted;
        // A busy machine may not have started it in time.
        stopped.retain(|case| free.contains_key(&case.number));
        let again = run(&cluster, "case", &Vec::from_iter(&stopped)).granted;
        for case in
            stopped.iter().filter(|case| again.get(&case.number).is_none_or(|it| it.exceeds(case)))
        {
            if let Some(granted) = free.get(&case.number).filter(|it| !it.exceeds(case)) {
                let said = &said[&case.number];
                wrong.push(format!("stopped by its cap: {case:?}\n  {granted:?}\n  {said}"));
            }
        }
    }
    println!("{counts:?}");
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(
        counts["ran"] * 3 > count && counts["refused"] > 0,
        "too few tell anything: {counts:?}"
    );
}

#[test]
fn a_cap_takes_away_only_what_is_above_the_maximum() {
    let cluster = cluster();
    cluster.set_policy("version = 2\n[[rule]]\nid = 'few'\nlimit.gpus.max = 4\n");
    for (options, nodes, is_told) in [
        ("-C a100 -N 1-100 --gres=gpu:2", "2", true),
        ("-C a100 -n3 --spread-job --gres=gpu:2", "2", false),
        ("-n6 --spread-job --gres=gpu:2", "2", false),
        ("-N2 -n6 --spread-job --gres=gpu:2", "2", false),
        ("-C a100 -n3 --gres=gpu:2", "1", false),
        ("-C a100 -n20 --gres=gpu:2", "2", false),
        ("-p pair -n6 --gres=gpu:1", "1", false),
        ("-p whole -n3", "1", false),
    ] {
        let job = cluster.sbatch(options, "true");
        assert_eq!(job.submission.rules() == ["few"], is_told, "{}", job.submission);
        assert_eq!(job.wait().tres("node"), Some(nodes), "{options}");
    }
    let steps = cluster.sh("srun -C a100 -N 1-3 --gres=gpu:2 printenv SLURMD_NODENAME").ok();
    assert_eq!(steps.lines().count(), 2, "{steps}");

    cluster.set_policy("version = 1\n[[rule]]\nid = 'share'\nrequire.exclusive = false\n");
    for options in ["-S 1", "--thread-spec=1"] {
        assert_eq!(cluster.sbatch(options, "true").submission.rules(), ["share"]);
    }
}
