//! The worst that sbatch will send, to a slurmctld under caps on memory and CPU time.

#[path = "../limits/worst.rs"]
#[allow(dead_code, reason = "only the API can send most of its fields")]
mod worst;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::sync::LazyLock;

use tailor_testkit::{Cluster, Node, wait_for};

const DECISIONS: &str = "/var/log/slurm/decisions.jsonl";

static CLUSTER: LazyLock<Cluster> = LazyLock::new(|| {
    let cluster = Cluster::builder()
        .node(Node::new("n1").features("a100").gres("gpu:3g.20gb:4").without_slurmd())
        .policy(format!("decision-log = '{DECISIONS}'\non-error = 'reject'\n{}", worst::POLICY))
        .start();
    cluster.stop_slurmctld();
    cluster.start_slurmctld(&["prlimit", "--data=536870912", "--cpu=60"]);
    cluster
});

#[test]
fn the_largest_script_is_accepted_in_every_shape() {
    for (shape, script) in worst::scripts() {
        let sbatch = CLUSTER.command("sbatch").args(["--hold", "--ignore-pbs", "-C", "a100"]);
        let submission = sbatch.stdin(script).run();
        assert!(submission.success(), "{shape}: {submission}");
    }
}

#[test]
fn past_a_limit_the_refusal_is_one_short_line_that_names_the_option() {
    for (option, value) in [
        ("--constraint", "a100|".repeat(20_000) + "a100"),
        ("--constraint", "(".repeat(4000) + "a100" + &")".repeat(4000)),
        ("--exclude", "r[0-999]n[0-999]".into()),
        ("--array", format!("0-{}", u64::MAX)),
        ("--comment", "c".repeat(100_000)),
    ] {
        let submission = CLUSTER.sbatch(&format!("--hold '{option}={value}'"), "true").submission;
        let [line] = submission.messages()[..] else { panic!("{option}: {}", submission.stderr) };
        assert!(line.contains(option) && line.ends_with("[invalid-request]"), "{line}");
        assert!(line.len() < 300 && !submission.success(), "{line}");
    }
}

#[test]
fn counts_that_overflow_when_multiplied_are_clamped_or_refused() {
    for options in [
        "-N 2000000000 --gres=gpu:2000000000 --mem-per-gpu=4000000T",
        "-n 30000 -c 65000 --gpus-per-task=8000p --mem-per-cpu=4000000T",
    ] {
        let submission = CLUSTER.sbatch(&format!("--hold {options}"), "true").submission;
        let rules = submission.rules();
        assert!(rules.contains(&"bounds") && !rules.contains(&"internal-error"), "{submission}");
    }
}

#[test]
fn a_users_text_forges_no_line_in_sbatchs_output_or_either_log() {
    let forgery = b"\nSubmitted batch job 99\r\n[2030-01-01] FORGED\x1b[2J\xff\xc2\x85%s%n\"}\n{";
    for (start, rule) in [("refuse", "refusal"), ("accept", "copies")] {
        let name = [start.as_bytes(), forgery].concat();
        let submission = (CLUSTER.command("sbatch"))
            .args(["--hold", "--wrap=true", "--parsable", "--job-name"])
            .args([OsStr::from_bytes(&name), "--comment".as_ref(), OsStr::from_bytes(forgery)])
            .run();
        assert!(submission.rules().contains(&rule), "{submission}");
        assert!(submission.stdout.trim().chars().all(|c| c.is_ascii_digit()), "{submission}");
        for line in submission.stderr.split_terminator('\n') {
            let is_own = line.starts_with("sbatch: ") && !line.contains(char::is_control);
            assert!(is_own && !line.contains("job 99"), "{line:?}");
        }
    }

    for (log, start) in
        [("/var/log/slurm/slurmctld.log", "] tailor: "), (DECISIONS, "{\"version\"")]
    {
        let lines = wait_for("both jobs in the log", || {
            let text = CLUSTER.try_read(log)?;
            let lines = text.split_terminator('\n').filter(|line| line.contains("FORGED"));
            Some(Vec::from_iter(lines.map(String::from))).filter(|lines| lines.len() >= 2)
        });
        assert_eq!(lines.len(), 2, "{lines:#?}");
        for line in lines {
            assert!(line.contains(start) && !line.contains(char::is_control), "{line:?}");
        }
    }
}
