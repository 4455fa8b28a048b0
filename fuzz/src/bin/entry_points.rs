//! `job_submit` and `job_modify` of the real library, in the mock controller.
//!
//! Each line of the input is `FIELD VALUE`, and sets that field of a `job_desc_msg_t`.
#![no_main]

use std::cell::RefCell;
use std::env;

use tailor_mock::{MockJob, Slurmctld};

fn start() -> RefCell<Slurmctld> {
    let program = env::current_exe().expect("this program has a path");
    let mut slurmctld = Slurmctld::stopped();
    slurmctld.write_policy(&format!("decision-log = '/dev/null'\n{}", tailor_fuzz::POLICY));
    slurmctld.start_library(&program.with_file_name("deps/libslurm_tailor.so"));
    assert_eq!(slurmctld.count_in_log("tailor: loaded "), 1, "{:?}", slurmctld.log());
    RefCell::new(slurmctld)
}

fn fill(job: &mut MockJob<'_>, input: &[u8]) {
    for line in input.split(|&byte| byte == b'\n') {
        let Some(space) = line.iter().position(|&byte| byte == b' ') else { continue };
        let (name, value) = (String::from_utf8_lossy(&line[..space]), &line[space + 1..]);
        // Builds with debug assertions panic on this comment, on purpose.
        if value.starts_with(b"tailor-test-panic") {
            continue;
        }
        if MockJob::text_fields().any(|field| field == name) {
            // A zero would end the string, so it stands for the line break.
            job.set_text(
                &name,
                Vec::from_iter(value.iter().map(|&b| if b == 0 { b'\n' } else { b })),
            );
        } else if MockJob::number_fields().any(|field| field == name) {
            // Negative numbers give Slurm's markers, at any width.
            let number = String::from_utf8_lossy(value).parse::<i128>();
            job.set_number(&name, number.unwrap_or_default() as u64);
        } else if name == "environment" || name == "spank_job_env" {
            job.push(&name, value.split(|&byte| byte == 0).next().unwrap_or_default());
        }
    }
}

fn call(slurmctld: &Slurmctld, input: &[u8]) {
    for command in ["sbatch --mem=0", "srun true", "scontrol hold 1"] {
        let is_update = command.starts_with("scontrol");
        let mut job = slurmctld.job(command);
        job.set_number("pn_min_memory", u64::MAX - 1);
        fill(&mut job, input);
        let before = job.snapshot();
        let reply = match is_update {
            true => slurmctld.modify(&mut job, 2001),
            false => slurmctld.submit(&mut job),
        };
        // A snapshot also checks that each list still ends as Slurm expects.
        let is_untouched = job.snapshot() == before;
        assert!(is_untouched || (reply.code == 0 && !is_update), "{command}: {reply:?}");
        for line in reply.message.iter().flat_map(|message| message.split('\n')) {
            assert!(line.starts_with("tailor: ") && !line.contains(char::is_control), "{line:?}");
        }
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    thread_local!(static SLURMCTLD: RefCell<Slurmctld> = start());
    SLURMCTLD.with_borrow_mut(|slurmctld| {
        call(slurmctld, input);
        assert_eq!(slurmctld.take_faults(), []);
        for line in slurmctld.take_log() {
            assert!(!line.contains("tailor: internal error"), "{line}");
            assert!(!line.contains(char::is_control), "{line:?}");
        }
    });
});
