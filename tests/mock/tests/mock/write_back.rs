//! A decision's way back into Slurm's struct.

use tailor_mock::{MockJob, Reply, Slurmctld};

use crate::{ENDLESS_JOB, MIG_JOB, MPS_JOB, PLAIN_JOB, POLICY, policy_of};

const MEM_PER_CPU: u64 = 1 << 63;
const JOB_NTASKS_SET: u64 = 1 << 14;
const JOB_CPUS_SET: u64 = 1 << 15;
const NICE_OFFSET: u64 = 1 << 31;

#[test]
fn corrections_are_spelled_as_this_slurm_wants_them() {
    let slurmctld = Slurmctld::with_policy(POLICY);
    let gpu = if slurmctld.release() < (23, 11) { "gres:gpu" } else { "gres/gpu" };

    let mut job = slurmctld.job(MIG_JOB);
    assert_eq!(slurmctld.submit(&mut job).code, 0);
    let memory = job.text("mem_per_tres").unwrap();
    assert!(memory.starts_with(gpu) && memory.ends_with(":63488"), "{memory}");

    let mut job = slurmctld.job(MPS_JOB);
    slurmctld.submit(&mut job);
    assert_eq!(job.number("shared"), 0);
}

#[test]
fn each_kind_of_field_is_written() {
    let slurmctld = Slurmctld::with_policy(&policy_of(&[
        r#"set = { mem-per-cpu = "2G", cpus-per-task = 4, time = "1:00:00" }"#,
        r#"set = { nice = 100, requeue = false, partition = "long", comment = false }"#,
    ]));
    let mut job = slurmctld.job(PLAIN_JOB);
    let flags = job.set_text("comment", "to be removed").number("bitflags");
    assert_eq!(slurmctld.submit(&mut job).code, 0);

    assert_eq!(job.number("pn_min_memory"), MEM_PER_CPU | 2048);
    assert_eq!(job.number("cpus_per_task"), 4);
    assert_eq!(job.number("bitflags") & (flags | JOB_CPUS_SET), flags | JOB_CPUS_SET);
    assert_eq!(job.number("time_limit"), 60);
    assert_eq!(job.number("nice"), NICE_OFFSET + 100);
    assert_eq!(job.number("requeue"), 0);
    assert_eq!(job.text("partition"), Some("long"));
    assert_eq!(job.text("comment"), None);
}

#[test]
fn a_job_that_needs_nothing_is_untouched_and_unmentioned() {
    let slurmctld = Slurmctld::with_policy(POLICY);
    let mut job = slurmctld.job("sbatch -c4 -n3");
    let (before, log) = (job.snapshot(), slurmctld.log());
    assert_eq!(slurmctld.submit(&mut job), Reply::SILENT);
    assert_eq!((job.snapshot(), slurmctld.log()), (before, log));
}

#[test]
fn a_rejected_job_is_untouched_although_earlier_rules_had_changes() {
    let slurmctld = Slurmctld::with_policy(POLICY);
    let mut job = slurmctld.job(ENDLESS_JOB);
    let before = job.set_text("features", "mps").snapshot();
    assert_eq!(slurmctld.submit(&mut job).rules(), ["two-days"]);
    assert_eq!(job.snapshot(), before);
}

#[test]
fn bytes_that_are_not_utf8_survive_a_correction() {
    let slurmctld = Slurmctld::with_policy(POLICY);
    let latin1 = b"r\xe9sum\xe9\xff";
    let fields = ["name", "comment", "work_dir", "std_out", "account", "script"];
    let mut job = slurmctld.job(MPS_JOB);
    for field in fields {
        job.set_text(field, latin1);
    }
    job.push("environment", b"TAILOR_QUIET=\xff");
    assert_eq!(slurmctld.submit(&mut job).rules(), ["mps-exclusive"]);
    for field in fields {
        assert_eq!(job.bytes(field), Some(&latin1[..]), "{field}");
    }
}

#[test]
fn no_value_of_any_field_causes_an_internal_error() {
    let slurmctld = Slurmctld::with_policy(POLICY);
    let try_both = |job: &mut MockJob<'_>| {
        slurmctld.modify(job, 2001);
        slurmctld.submit(job);
        assert_eq!(slurmctld.count_in_log("error: "), 0);
    };
    for command in [MIG_JOB, MPS_JOB] {
        for field in MockJob::text_fields() {
            for value in [&b""[..], b",", b"\xff\n%s%n", b"gres/gpu:99999999999999999999", b"[(("] {
                try_both(slurmctld.job(command).set_text(field, value));
            }
        }
        for field in MockJob::number_fields() {
            for value in [0, 1, u64::MAX, u64::MAX - 2, u64::MAX >> 1, MEM_PER_CPU] {
                try_both(slurmctld.job(command).set_number(field, value));
            }
        }
    }
}

#[test]
fn a_variable_is_added_replaced_or_deleted_with_all_its_duplicates() {
    let slurmctld = Slurmctld::with_policy(&policy_of(&[
        r#"set = { env.NEW = "1", env.OLD = "new", env.GONE = false }"#,
    ]));
    let mut job = slurmctld.job(PLAIN_JOB);
    let mut expected = job.list("environment");
    for entry in ["OLD=a", "GONE=a", "OLDER=kept", "OLD", "OLD=b", "GONE="] {
        job.push("environment", entry);
    }
    slurmctld.submit(&mut job);

    expected.extend(["OLDER=kept", "OLD", "NEW=1", "OLD=new"].map(String::from));
    expected.push("SLURM_TAILOR_ADDED=NEW=1;OLD=new".into());
    let mut found = job.list("environment");
    expected.sort();
    found.sort();
    assert_eq!(found, expected);
}

#[test]
fn a_list_of_node_counts_follows_the_new_bounds() {
    let slurmctld =
        Slurmctld::with_policy(&policy_of(&["limit = { nodes = { min = 3 } }\nclamp = true"]));
    let has_list = slurmctld.release() >= (23, 2);
    let mut job = slurmctld.job("sbatch -N2-4 -t 1:30");
    let flags = job.number("bitflags");
    job.set_number("num_tasks", 8).set_number("bitflags", flags | JOB_NTASKS_SET);
    if has_list {
        job.set_text("job_size_str", "2-3");
    }
    slurmctld.submit(&mut job);
    assert_eq!(job.number("min_nodes"), 3);
    if has_list {
        assert_eq!(job.text("job_size_str"), Some("3-3"));
    }
}

#[test]
fn a_siblings_copy_is_not_taken_for_a_component() {
    let slurmctld = Slurmctld::with_policy(&policy_of(&[r#"default = { mem = "4G" }"#]));
    for (siblings, is_filled) in [(0, false), (0b11, true)] {
        let mut job = slurmctld.job(PLAIN_JOB);
        job.set_number("het_job_offset", 0).set_number("fed_siblings_viable", siblings);
        slurmctld.submit(&mut job);
        assert_eq!(job.number("pn_min_memory") == 4096, is_filled);
    }
}
