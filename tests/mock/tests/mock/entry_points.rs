//! What `job_submit` and `job_modify` return, say and log.

use std::fs;

use tailor_mock::{Reply, Slurmctld};

use crate::{ENDLESS_JOB, MIG_JOB, MPS_JOB, PLAIN_JOB, POLICY, policy_of};

const EINVAL: i32 = 22;
const ESLURM_INVALID_FEATURE: i32 = 2029;
const ESLURM_INVALID_TASK_MEMORY: i32 = 2044;
const ESLURM_INVALID_TIME_LIMIT: i32 = 2051;
const ESLURM_INVALID_GRES: i32 = 2072;
const ADD_MPS: &str = "scontrol update JobId=1 Features=mps";

#[test]
fn an_earlier_plugins_message_is_kept() {
    let slurmctld = Slurmctld::with_policy(POLICY);
    let message = |command, earlier| {
        slurmctld.submit_after(&mut slurmctld.job(command), Some(earlier)).message.unwrap()
    };
    assert_eq!(message(PLAIN_JOB, "from Lua"), "from Lua");
    assert!(message(MPS_JOB, "from Lua").starts_with("from Lua\ntailor: added --exclusive"));
    assert!(message(MPS_JOB, "").starts_with("tailor: added --exclusive"));
}

#[test]
fn the_jobs_own_environment_can_silence_a_notice() {
    let slurmctld = Slurmctld::with_policy(POLICY);
    let mut job = slurmctld.job(MPS_JOB);
    assert_eq!(slurmctld.submit(job.push("environment", "TAILOR_QUIET=1")), Reply::SILENT);
    assert_eq!(job.number("shared"), 0);
}

/// slurmrestd sends the environment that its caller gave, which srun and salloc keep to themselves.
#[test]
fn an_allocation_with_an_environment_is_interactive() {
    let slurmctld =
        Slurmctld::with_policy(&policy_of(&["when.interactive = true\nhint = 'hello'"]));
    let mut job = slurmctld.job("srun --gres=gpu:3g.20gb:1 true");
    assert_eq!(slurmctld.submit(job.push("environment", "PATH=/bin")).rules(), ["r1"]);
}

#[test]
fn the_controllers_default_partition_is_used_for_matching() {
    let slurmctld =
        Slurmctld::with_policy(&policy_of(&["when = { partition = \"main\" }\nhint = \"hello\""]));
    assert_eq!(slurmctld.submit(&mut slurmctld.job(PLAIN_JOB)).rules(), ["r1"]);
}

#[test]
fn the_code_of_a_refusal_fits_its_subject() {
    for (rule, command, code) in [
        (r#"limit = { time = { max = "1:00:00" } }"#, ENDLESS_JOB, ESLURM_INVALID_TIME_LIMIT),
        ("limit = { gpus = { max = 1 } }", MPS_JOB, ESLURM_INVALID_GRES),
        (r#"require = { constraint = "a100" }"#, MPS_JOB, ESLURM_INVALID_FEATURE),
        (
            r#"limit = { mem = { max = "1G" } }"#,
            "sbatch --gres=gpu:3g.20gb:1 --mem=4G",
            ESLURM_INVALID_TASK_MEMORY,
        ),
        (r#"reject = "closed""#, PLAIN_JOB, EINVAL),
    ] {
        let slurmctld = Slurmctld::with_policy(&policy_of(&[rule]));
        assert_eq!(slurmctld.submit(&mut slurmctld.job(command)).code, code, "{rule}");
    }
}

#[test]
fn a_users_update_is_guarded_and_an_administrators_is_not() {
    let slurmctld = Slurmctld::with_policy(POLICY);
    let mut update = slurmctld.job(ADD_MPS);
    let before = update.snapshot();
    assert_eq!(slurmctld.modify(&mut update, 0), Reply::SILENT);
    assert_eq!(slurmctld.modify(&mut update, Slurmctld::SLURM_USER), Reply::SILENT);

    let reply = slurmctld.modify(&mut update, 2001);
    assert_eq!(reply.code, ESLURM_INVALID_FEATURE);
    let has_messages = slurmctld.release() >= (23, 2);
    assert_eq!(reply.rules(), if has_messages { &["mps-exclusive"][..] } else { &[] });
    assert_eq!(update.snapshot(), before);
    let line = slurmctld.wait_for_log("tailor: rejected update of job \"1\" of uid 2001: ", 1);
    assert!(line.ends_with("[mps-exclusive]"), "{line}");
}

#[test]
fn each_changed_rejected_or_audited_job_leaves_one_line() {
    let slurmctld = Slurmctld::with_policy(&policy_of(&[
        "when = { constraint = \"mps\" }\nset = { time = \"1:00:00\", qos = \"mps\" }",
        "when = { time = \"> 10:00:00\" }\nreject = \"too long\"",
        "when = { mig = true }\nset = { qos = \"mig\" }\nmode = \"audit\"",
    ]));
    let line_of = |command| {
        let earlier = slurmctld.log().len();
        slurmctld.submit(slurmctld.job(command).set_text("name", "a\nb\x1b[2J\""));
        let [line] = slurmctld.log().split_off(earlier).try_into().unwrap();
        assert!(!line.contains(char::is_control), "{line:?}");
        line
    };

    let line = line_of(MPS_JOB);
    assert!(line.starts_with("tailor: changed job \"a"), "{line}");
    assert!(line.contains("\\\"\" of uid 2001: ") && line.contains("qos=mps [r1]"), "{line}");
    let line = line_of(ENDLESS_JOB);
    assert!(line.starts_with("tailor: rejected job "), "{line}");
    assert!(line.ends_with(": refused: too long [r2]"), "{line}");
    let line = line_of(MIG_JOB);
    assert!(line.starts_with("tailor: accepted job "), "{line}");
    assert!(line.ends_with(": audit: would set qos=mig [r3]"), "{line}");
}

/// Only a debug build can be made to panic.
#[cfg(debug_assertions)]
#[test]
fn a_panic_gives_the_job_what_on_error_says_and_is_logged_once() {
    let slurmctld = Slurmctld::with_policy(POLICY);
    let submit_and_modify = || {
        let mut job = slurmctld.job(MPS_JOB);
        let before = job.set_text("comment", "tailor-test-panic").snapshot();
        let replies = [slurmctld.submit(&mut job), slurmctld.modify(&mut job, 2001)];
        assert_eq!(job.snapshot(), before);
        assert_eq!(slurmctld.submit(&mut slurmctld.job(MPS_JOB)).rules(), ["mps-exclusive"]);
        replies
    };
    assert_eq!(submit_and_modify().map(|reply| reply.code), [0, 0]);

    slurmctld.write_policy(&format!("on-error = \"reject\"\n{POLICY}"));
    slurmctld.wait_for_log("tailor: loaded ", 2);
    let [submitted, modified] = submit_and_modify();
    assert_eq!([submitted.code, modified.code], [EINVAL, EINVAL]);
    assert!(submitted.message.unwrap().starts_with("tailor: refused"));
    assert_eq!(slurmctld.count_in_log("error: tailor: internal error at src/"), 1);
}

#[test]
fn our_threads_take_no_signal_and_end_with_fini() {
    let our_threads = || -> Vec<String> {
        let tasks = fs::read_dir("/proc/self/task").unwrap();
        let statuses = tasks.filter_map(|t| fs::read_to_string(t.ok()?.path().join("status")).ok());
        statuses.filter(|status| status.starts_with("Name:\ttailor-")).collect()
    };
    let mut slurmctld = Slurmctld::with_policy(POLICY);
    // A thread names itself once it runs.
    let threads =
        tailor_testkit::wait_for("threads", || Some(our_threads()).filter(|t| t.len() == 6));
    for status in threads {
        let mask = status.lines().find_map(|line| line.strip_prefix("SigBlk:\t")).unwrap();
        let mask = u64::from_str_radix(mask, 16).unwrap();
        for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM, libc::SIGUSR2, libc::SIGPIPE] {
            assert_ne!(mask & 1 << (signal - 1), 0, "signal {signal}: {status}");
        }
    }
    slurmctld.stop();
    tailor_testkit::wait_for("their end", || our_threads().is_empty().then_some(()));
}
