//! One call through the C entry point, in the mock controller.

use std::time::{Duration, Instant};
use std::{fs, thread};

use tailor_mock::{MockJob, Reply, Slurmctld};

use crate::samples::Samples;
use crate::{SCRIPT, environment, worst};

const JEAN_ZAY: &str = include_str!("../../config/jean-zay.toml");
const THREE_RULES: &str = include_str!("policy.toml");

/// A GPU job at Jean Zay, and how far it is from what the site asks for.
#[derive(Clone, Copy)]
enum Case {
    /// Routed and given its variables, with nothing to tell the user.
    Right,
    /// Also given its cores, and a hint about its modules.
    Careless,
    /// Asks for memory, which the site refuses.
    Refused,
}

impl Case {
    fn job<'s>(self, slurmctld: &'s Slurmctld, script: &str) -> MockJob<'s> {
        let mut job = slurmctld.job("sbatch");
        let gpu = if slurmctld.release() < (23, 11) { "gres:gpu:1" } else { "gres/gpu:1" };
        job.set_text("script", script).set_text("tres_per_node", gpu).set_number("time_limit", 600);
        job.set_number("min_nodes", 1).set_number("max_nodes", 1).set_number("ntasks_per_node", 1);
        match self {
            Self::Careless => job.set_text("features", "a100").set_text("account", "abc@a100"),
            Self::Right | Self::Refused => {
                job.set_text("features", "v100-32g").set_text("account", "abc@v100");
                for field in ["cpus_per_task", "pn_min_cpus", "min_cpus"] {
                    job.set_number(field, 10);
                }
                job.set_number("threads_per_core", 1)
            }
        };
        if let Self::Refused = self {
            job.set_number("pn_min_memory", 32_768);
        }
        for variable in environment() {
            job.push("environment", variable);
        }
        job
    }

    /// The rules that speak under Jean Zay's policy.
    fn rules(self) -> &'static [&'static str] {
        match self {
            Self::Right => &[],
            Self::Careless => &["cores-per-gpu", "arch-module"],
            Self::Refused => &["memory-follows-cores"],
        }
    }
}

/// Microseconds for each of `count` calls, and what the last one said.
pub fn time<'s>(
    slurmctld: &'s Slurmctld,
    count: usize,
    job: impl Fn() -> MockJob<'s>,
) -> (Samples, Reply) {
    let mut reply = Reply::SILENT;
    let mut call = || {
        let (mut job, start) = (job(), Instant::now());
        reply = slurmctld.submit(&mut job);
        start.elapsed().as_secs_f64() * 1e6
    };
    (Samples::from_iter((0..count).map(|_| call())), reply)
}

/// The policy with each rule ten times over.
fn tenfold(policy: &str) -> String {
    let (head, rules) = policy.split_at(policy.find("[[rule]]").unwrap());
    let copies = (0..10).map(|copy| rules.replace("\nid = \"", &format!("\nid = \"n{copy}-")));
    copies.fold(head.to_owned(), |policy, rules| policy + &rules)
}

pub fn run(is_quick: bool) {
    let count = if is_quick { 100 } else { 20_000 };
    println!("\n| One call of `job_submit`, µs | Median | p99 |\n|---|--:|--:|");
    let row = |what: &str, policy: &str, case: Case, script: &str| {
        let slurmctld = Slurmctld::with_policy(policy);
        let (times, reply) = time(&slurmctld, count, || case.job(&slurmctld, script));
        assert!(policy != JEAN_ZAY || reply.rules() == case.rules(), "{what}: {reply:?}");
        println!("| {what} | {:.1} | {:.1} |", times.median(), times.quantile(0.99));
    };
    row(
        "No rules: the mock's own cost, and reading the request",
        "version = 1",
        Case::Right,
        SCRIPT,
    );
    row("The three rules of the comparison; a hint", THREE_RULES, Case::Careless, SCRIPT);
    row("Jean Zay; a job that is corrected silently", JEAN_ZAY, Case::Right, SCRIPT);
    row("Jean Zay; a refusal", JEAN_ZAY, Case::Refused, SCRIPT);
    row("Jean Zay; corrections, a notice and a hint", JEAN_ZAY, Case::Careless, SCRIPT);
    row("The same job, with ten times the rules", &tenfold(JEAN_ZAY), Case::Careless, SCRIPT);
    row("The same job, with ten times the script", JEAN_ZAY, Case::Careless, &SCRIPT.repeat(10));
    let logging = format!("decision-log = '{{folder}}/log'\n{JEAN_ZAY}");
    row("The same job, with a decision log", &logging, Case::Careless, SCRIPT);
    for names in [10, 50_000] {
        with_a_list(names, count);
    }
    after_a_pause(if is_quick { 2 } else { 100 });
    worst_cases(if is_quick { 1 } else { 9 });
}

/// The job's account is the last name of the file.
fn with_a_list(names: usize, count: usize) {
    let mut slurmctld = Slurmctld::stopped();
    let list = String::from_iter((1..names).map(|number| format!("lab{number}@v100\n")));
    fs::write(slurmctld.path("etc/accounts.txt"), list + "abc@v100\n").unwrap();
    slurmctld
        .write_policy("version = 1\n[[rule]]\nid = 'known'\nrequire.account.file = 'accounts.txt'");
    slurmctld.start();
    assert_eq!(slurmctld.submit(&mut Case::Careless.job(&slurmctld, SCRIPT)).rules(), ["known"]);
    let (times, reply) = time(&slurmctld, count, || Case::Right.job(&slurmctld, SCRIPT));
    assert_eq!(reply, Reply::SILENT);
    println!(
        "| One rule, with a list of {names} names | {:.1} | {:.1} |",
        times.median(),
        times.quantile(0.99)
    );
}

/// A real controller meets a job now and then, with none of the plugin in the processor's caches.
fn after_a_pause(count: usize) {
    let slurmctld = Slurmctld::with_policy(THREE_RULES);
    let (times, _) = time(&slurmctld, count, || {
        thread::sleep(Duration::from_millis(200));
        Case::Careless.job(&slurmctld, SCRIPT)
    });
    println!("| The three rules, after 200 ms without a job | {:.1} | |", times.median());
}

fn worst_cases(count: usize) {
    println!("\n| One call at the limits, ms | Median |\n|---|--:|");
    let slurmctld = Slurmctld::with_policy(JEAN_ZAY);
    let ordinary = ("ordinary commands", SCRIPT.repeat(worst::SCRIPT_BYTES / SCRIPT.len()).into());
    for (shape, script) in [ordinary].into_iter().chain(worst::scripts()) {
        let (times, reply) = time(&slurmctld, count, || {
            let mut job = Case::Careless.job(&slurmctld, "");
            job.set_text("script", &script);
            job
        });
        assert_eq!(reply.code, 0, "{shape}: {reply:?}");
        println!("| 4 MB script: {shape} | {:.2} |", times.median() / 1e3);
    }
    drop(slurmctld);

    let slurmctld = Slurmctld::with_policy(worst::POLICY);
    for field in worst::fields() {
        let (times, _) = time(&slurmctld, count, || {
            let mut job = slurmctld.job("sbatch");
            job.set_text("features", "mps").set_text(field.name, &field.value);
            job
        });
        println!("| {} | {:.2} |", field.what, times.median() / 1e3);
    }
}

/// A thousand calls with Jean Zay's policy, corrections, a notice and a hint.
pub fn profile() {
    let slurmctld = Slurmctld::with_policy(JEAN_ZAY);
    time(&slurmctld, 1000, || Case::Careless.job(&slurmctld, SCRIPT));
}
