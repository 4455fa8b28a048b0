//! Every option that a rule can write, through every client, on a real slurmd.
//!
//! Slurm itself gives the right answer: a corrected job, and a step inside it, must be what they
//! would have been had the user typed the correction. Where Slurm cannot honour one, the job must
//! be untouched or refused, as the table says.

mod footprint;
mod table;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{LazyLock, Mutex};
use std::thread;

use tailor_testkit::{Accounting, Cluster, Node, User};

use self::footprint::Footprint;
use self::table::{CASES, Case, Effect};
use crate::probe::{self, Client, Probe, SIDE_PARTITION};

/// Jobs spend most of their time waiting for the scheduler, so many go at once.
const JOBS_AT_ONCE: usize = 24;

/// The scheduler starts one hetjob on a node each second, so there are this many of both kinds.
const LANES: usize = 16;

/// More differences than these are not the doing of a job's neighbours.
const MOST_DISTURBED: usize = 20;

/// A client, and the options that a user gives it.
type Typed = (Client, &'static str);

const OTHER_RULES: &str = r#"
[[rule]]
id = "admin-comment"
when = { comment = "mark me" }
set = { admin-comment = "marked" }

[[rule]]
id = "one-cpu"
when = { comment = "half a core" }
default = { cpus-per-task = 1 }
"#;

static CLUSTER: LazyLock<Cluster> = LazyLock::new(|| {
    let node = |name: &str| Node::new(name).sockets(2).cores(32).threads(2).memory_gib(256);
    let mut builder = probe::builder();
    for number in 1..=LANES {
        builder = builder
            .node(node(&format!("a{number}")).gres("gpu:a100:8").features("a100,fast,big"))
            .node(node(&format!("side{number}")));
    }
    let cluster = builder
        .node(node("v1").gres("gpu:v100:16"))
        .node(node("booked1"))
        .partition("main", &format!("Nodes=a[1-{LANES}] DefaultTime=10"))
        .partition("other", &format!("Nodes=a[1-{LANES}],v1,booked1 DefaultTime=10"))
        .partition(SIDE_PARTITION, &format!("Nodes=side[1-{LANES}] DefaultTime=10"))
        .conf("DefMemPerCPU=100\nLicenses=matlab:100,ansys:100\nNodeName=DEFAULT TmpDisk=10000")
        // Only the backfill scheduler starts hetjobs.
        .conf("SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,bf_interval=1")
        .accounting(Accounting::default().qos("a,b", "").account("a,b", "").member(User::Alice, "a,b", ""))
        .policy(policy())
        .start();
    let reserve = "scontrol create reservation ReservationName=course Users=alice Nodes=booked1 StartTime=now Duration=600";
    cluster.sh(reserve).user(User::Root).ok();
    cluster
});

/// Each case has a rule of its own, which a job calls on by its name.
fn policy() -> String {
    let rule = |(number, case): (usize, &Case)| {
        let name = case_name(number);
        format!("[[rule]]\nid = \"{name}\"\nwhen = {{ job-name = \"{name}\" }}\n{}\n", case.verb)
    };
    let rules: String = CASES.iter().enumerate().map(rule).collect();
    format!("version = 1\n{rules}{OTHER_RULES}")
}

fn case_name(number: usize) -> String {
    format!("case-{number}")
}

/// Runs `work` on every item, [`JOBS_AT_ONCE`] at a time, and gives the results in any order.
fn in_parallel<T: Send, R: Send>(
    items: impl IntoIterator<Item = T, IntoIter: Send>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let queue = Mutex::new(items.into_iter());
    let next = || queue.lock().unwrap().next();
    thread::scope(|scope| {
        let worker = || std::iter::from_fn(next).map(&work).collect::<Vec<_>>();
        let workers: Vec<_> = (0..JOBS_AT_ONCE).map(|_| scope.spawn(worker)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    })
}

/// The submission that, with no rule in play, gives the job that this case must end up as.
fn reference(case: &Case, client: Client) -> Option<Typed> {
    let options = match case.outcome(client) {
        Effect::Works => case.as_if,
        Effect::Skipped => case.asked,
        Effect::Refused => return None,
    };
    let client = match client {
        Client::Array => Client::Sbatch,
        // srun aborts when a user types `--mem-per-gpu` in a later component.
        Client::HetSecond if options.contains("--mem-per-gpu") => Client::HetFirst,
        other => other,
    };
    Some((client, options))
}

fn judge(
    outcome: Effect,
    rule: &str,
    seen: &Probe,
    reference: Option<&Footprint>,
) -> Result<(), String> {
    let told = seen.output.rules();
    let is_told = !told.is_empty() && told.iter().all(|&id| id == rule);
    let is_refused = seen.output.code == Some(1) && seen.output.stderr.contains("tailor: refused");
    let said_right = match outcome {
        Effect::Works => is_told && !is_refused,
        Effect::Skipped => told.is_empty(),
        Effect::Refused => is_told && is_refused,
    };
    if !said_right {
        return Err(format!("the client said {:?}", seen.output.stderr));
    }
    match (Footprint::of(seen), reference) {
        (None, None) => Ok(()),
        (Some(footprint), Some(reference)) => footprint.matches(reference),
        _ => Err(seen.to_string()),
    }
}

/// The error is what was seen, if no step ran.
fn as_typed((client, options): Typed) -> Result<Footprint, String> {
    let seen = probe::probe(&CLUSTER, client, &format!("-J case-none {options}"));
    Footprint::of(&seen).ok_or_else(|| format!("no step ran when it was typed:\n{seen}"))
}

/// What is wrong with one case for one client, beside the job that `typed` gives.
fn problem(
    (number, client): (usize, Client),
    typed: impl Fn(Typed) -> Result<Footprint, String>,
) -> Option<String> {
    let (case, name) = (&CASES[number], case_name(number));
    let (Case { verb, asked, .. }, outcome) = (case, case.outcome(client));
    let seen = probe::probe(&CLUSTER, client, &format!("-J {name} {asked}"));
    let reference = reference(case, client).map(typed).transpose();
    let problem = reference.and_then(|it| judge(outcome, &name, &seen, it.as_ref())).err()?;
    Some(format!("`{verb}` on `{asked}`, {client:?}, should be {outcome:?}: {problem}"))
}

#[test]
fn a_correction_works_as_if_typed_or_is_skipped_or_refused() {
    let trials =
        || Client::ALL.into_iter().flat_map(|client| (0..CASES.len()).map(move |n| (n, client)));
    let needed =
        BTreeSet::from_iter(trials().filter_map(|(n, client)| reference(&CASES[n], client)));
    let references = BTreeMap::from_iter(in_parallel(needed, |typed| (typed, as_typed(typed))));
    let suspects = in_parallel(trials(), |trial| {
        let problem = problem(trial, |typed| references[&typed].clone())?;
        println!("among other jobs: {problem}");
        Some(trial)
    });

    // What Slurm gives a job depends on its neighbours too, so a difference counts if it shows alone.
    let suspects = BTreeSet::from_iter(suspects.into_iter().flatten());
    assert!(suspects.len() <= MOST_DISTURBED, "{} cases differ", suspects.len());
    let failures = Vec::from_iter(suspects.into_iter().filter_map(|it| problem(it, as_typed)));
    assert!(failures.is_empty(), "{} failures:\n{}", failures.len(), failures.join("\n"));
}

/// Without accounting every job's QoS is `(null)`, and the table's cases would prove nothing.
#[test]
fn a_typed_account_and_qos_reach_the_running_job() {
    let job = probe::probe(&CLUSTER, Client::Sbatch, "-A a -q b").job();
    assert_eq!((&job["Account"], &job["QOS"]), ("a", "b"));
}

/// Why [`reference`] takes the first component for these.
#[test]
fn slurm_runs_no_step_in_a_later_component_with_memory_per_gpu() {
    let seen = probe::probe(&CLUSTER, Client::HetSecond, "--gres=gpu:2 --mem-per-gpu=4G");
    assert!(seen.tasks() == 0 && seen.output.stdout.contains("mutually exclusive"), "{seen}");
}

/// The one option that no user can type.
#[test]
fn an_admin_comment_reaches_the_running_job() {
    in_parallel(Client::ALL, |client| {
        let seen = probe::probe(&CLUSTER, client, "--comment='mark me'");
        assert_eq!(seen.job().get("AdminComment"), Some("marked"), "{seen}");
    });
}

/// The job gets both threads of a core, on which a step that knew only `-c 1` would run twice.
#[test]
fn rounding_up_to_a_whole_core_does_not_multiply_tasks() {
    in_parallel(Client::ALL, |client| {
        let seen = probe::probe(&CLUSTER, client, "--comment='half a core'");
        assert_eq!((&seen.job()["NumCPUs"], seen.tasks()), ("2", 1), "{seen}");
    });
}

#[test]
fn version_2_sets_the_task_count_of_a_batch_job_as_if_typed() {
    let node = |name| Node::new(name).cores(32).gres("gpu:8");
    let policy = "version = 2\n[[rule]]\nid = 'four'\nwhen.job-name = 'case-four'\nset.ntasks = 4";
    let cluster = probe::builder().node(node("n1")).node(node("n2")).conf("DefMemPerCPU=100");
    let cluster = cluster.policy(policy).start();
    let requests =
        ["", "-n2", "-n8 -c2", "-N2", "-n2 --ntasks-per-node=2", "-n2 -N1 --gpus-per-task=1"];
    in_parallel(requests, |asked| {
        let typed = probe::probe(&cluster, Client::Sbatch, &format!("-J case-none {asked} -n4"));
        let seen = probe::probe(&cluster, Client::Sbatch, &format!("-J case-four {asked}"));
        assert_eq!(
            judge(Effect::Works, "four", &seen, Footprint::of(&typed).as_ref()),
            Ok(()),
            "{asked}"
        );
        assert_eq!(seen.tasks(), 4, "{seen}");
    });
    let seen = probe::probe(&cluster, Client::Srun, "-J case-four -n2");
    assert_eq!(judge(Effect::Refused, "four", &seen, None), Ok(()));
}
