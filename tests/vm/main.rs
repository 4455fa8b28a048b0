//! Real out-of-memory kills and real counters, under cgroup v1 and v2, in two virtual machines.
//! Each runs `site/usr/local/bin/jobs.sh` once, and the tests read what its jobs wrote.

#![allow(clippy::panic, clippy::unwrap_used, reason = "helpers fail tests as the tests do")]

mod past;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::{fs, thread};

use tailor_testkit::{Generation, checkout};
use tempfile::TempDir;

type Outputs = BTreeMap<String, String>;

static MACHINES: LazyLock<[(&str, Outputs); 2]> = LazyLock::new(|| {
    let running = ["v1", "v2"].map(|cgroups| thread::spawn(move || (cgroups, boot(cgroups))));
    running.map(|machine| machine.join().unwrap())
});

fn boot(cgroups: &str) -> Outputs {
    // One machine also has an extern step and a private /tmp for each job.
    let extra = if cgroups == "v1" {
        "PrologFlags=Contain\nJobContainerType=job_container/tmpfs\n"
    } else {
        ""
    };
    run(site(extra).path(), cgroups, "jobs.sh")
}

/// A machine's files, with `extra` in its slurm.conf.
fn site(extra: &str) -> TempDir {
    let (generation, site) = (Generation::current(), tempfile::tempdir().unwrap());
    let copy = Command::new("cp")
        .arg("-RT")
        .arg(checkout().join("tests/vm/site"))
        .arg(site.path())
        .status();
    assert!(copy.unwrap().success());
    fs::create_dir_all(site.path().join("usr/local/lib/slurm")).unwrap();
    for (source, path) in [
        (generation.library(), "usr/local/lib/slurm/job_submit_tailor.so"),
        (generation.library(), "usr/local/lib/slurm/spank_tailor.so"),
        (checkout().join("tests/mps/policy.toml"), "etc/slurm/tailor.toml"),
        (checkout().join("tests/mps/control.sh"), "usr/local/bin/nvidia-cuda-mps-control"),
        (checkout().join("tests/mps/client.sh"), "usr/local/bin/client"),
    ] {
        fs::copy(source, site.path().join(path)).unwrap();
    }
    let conf = site.path().join("etc/slurm/site.conf");
    fs::write(&conf, fs::read_to_string(&conf).unwrap() + extra).unwrap();
    site
}

fn run(site: &Path, cgroups: &str, script: &str) -> Outputs {
    let mut vm = Command::new(checkout().join("scripts/vm.sh"));
    let run =
        vm.args([Generation::current().root(), site]).args([cgroups, script]).output().unwrap();
    let printed = String::from_utf8_lossy(&run.stdout);
    println!("cgroup {cgroups}:\n{printed}");
    assert!(run.status.success(), "cgroup {cgroups}: {}", String::from_utf8_lossy(&run.stderr));
    let jobs = printed.split("== ").filter_map(|section| section.split_once('\n'));
    jobs.map(|(name, output)| (name.into(), output.into())).collect()
}

/// What a job wrote, on each machine.
fn outputs(job: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    MACHINES.iter().map(move |(cgroups, outputs)| (*cgroups, outputs[job].as_str()))
}

fn lines<'a>(output: &'a str, topic: &str) -> Vec<&'a str> {
    let ours = output.lines().filter_map(|line| line.split_once("tailor: "));
    ours.filter_map(|(_, text)| text.strip_suffix(&format!(" [{topic}]"))).collect()
}

#[track_caller]
fn assert_explained_once(job: &str, place: &str, remedy: &str) {
    let expected = format!(
        "hint: the computer's RAM ran out {place}, and a program was killed; this is not GPU memory; {remedy}"
    );
    for (cgroups, output) in outputs(job) {
        assert_eq!(lines(output, "oom"), [&expected], "{job} under {cgroups}:\n{output}");
    }
}

#[test]
fn a_kill_is_explained_in_the_option_that_the_user_used() {
    assert_explained_once("mem", "at 60M", "try --mem=120M");
    assert_explained_once("per-cpu", "at 60M (--mem-per-cpu=30M)", "try --mem-per-cpu=60M");
    assert_explained_once("srun", "at 60M (--mem-per-gpu=60M)", "try --mem-per-gpu=120M");
}

#[test]
fn a_french_job_hears_it_in_french() {
    let expected = "conseil : la RAM de l'ordinateur s'est épuisée à 60M (--mem-per-gpu=30M), et un programme \
        a été tué ; la mémoire du GPU n'est pas en cause ; essayez --mem-per-gpu=60M";
    for (cgroups, output) in outputs("per-gpu") {
        assert_eq!(lines(output, "oom"), [expected], "{cgroups}:\n{output}");
    }
}

#[test]
fn the_advice_stops_at_the_nodes_memory() {
    assert_explained_once("small-node", "at 60M", "try --mem=100M");
}

#[test]
fn several_kills_in_a_script_that_succeeds_are_explained_once() {
    assert_explained_once("several-kills", "at 60M", "try --mem=120M");
}

#[test]
fn a_limit_that_is_not_the_jobs_is_not_blamed_on_its_request() {
    assert_explained_once("step-limit", "at 40M, the step's own limit", "try srun --mem=80M");
    let remedy = "use less, or tell the administrators if you stayed within your request";
    assert_explained_once("full-node", "on the whole node", remedy);
}

#[test]
fn other_kills_and_quiet_jobs_hear_nothing_of_memory() {
    for (cgroups, output) in ["other-kill", "quiet", "short"].into_iter().flat_map(outputs) {
        assert_eq!(lines(output, "oom"), [""; 0], "{cgroups}:\n{output}");
    }
}

#[test]
fn a_short_job_gets_its_figures_and_no_advice() {
    for (cgroups, output) in outputs("short") {
        let [memory, cpu] = lines(output, "summary")[..] else { panic!("{cgroups}:\n{output}") };
        let (peak, rest) = memory.strip_prefix("peak memory: ").unwrap().split_once('M').unwrap();
        assert!((30..60).contains(&peak.parse::<u32>().unwrap()), "{cgroups}: {memory}");
        assert_eq!(rest, " of 4G (1%), page cache included");
        let (busy, _) =
            cpu.strip_prefix("CPUs in use: ").unwrap().split_once(" of 4 on average").unwrap();
        assert!((0.1..=1.5).contains(&busy.parse::<f64>().unwrap()), "{cgroups}: {cpu}");
    }
}

#[test]
fn a_long_idle_job_ends_with_a_better_request() {
    for (cgroups, output) in outputs("long") {
        let advice =
            "tailor: hint: for a run like this one, try --mem=100M --cpus-per-task=1 [summary]\n";
        assert!(output.ends_with(advice) && output.lines().count() == 3, "{cgroups}:\n{output}");
    }
}

#[test]
fn a_job_on_two_nodes_is_told_that_one_was_seen() {
    for (cgroups, output) in outputs("two-nodes") {
        let partial =
            lines(output, "summary").into_iter().map(|l| l.ends_with(", on the first node only"));
        assert_eq!(partial.collect::<Vec<_>>(), [true, true], "{cgroups}:\n{output}");
    }
}

#[test]
fn only_batch_jobs_get_a_summary_and_it_comes_after_slurms_own_words() {
    for (cgroups, output) in outputs("mem") {
        assert!(output.ends_with("[summary]\n"), "{cgroups}:\n{output}");
    }
    assert!(outputs("srun").all(|(_, output)| lines(output, "summary").is_empty()));
}

#[test]
fn the_mps_daemon_outlives_steps_inside_the_jobs_cgroup_and_sees_only_its_gpus() {
    for (cgroups, output) in outputs("mps") {
        let context = format!("{cgroups}:\n{output}");
        let words = |line: &'static str| line.split(' ').collect::<Vec<_>>();
        let [first, second] = &output.lines().take(2).map(words).collect::<Vec<_>>()[..] else {
            panic!("{context}")
        };
        assert_eq!((&first[..3], first[2]), (&second[..3], "alice"), "{context}");

        let mut places = output.lines().filter(|line| line.contains(":/")).peekable();
        let is_in_job = |place: &str| match place.rsplit('/').next() {
            Some(folder) if cgroups == "v1" => folder.starts_with("job_"),
            folder => folder == Some("tailor_mps"),
        };
        assert!(places.peek().is_some() && places.all(is_in_job), "{context}");
        assert!(output.contains("same mounts"), "{context}");
        let gpus: Vec<_> = output.lines().filter(|line| line.starts_with("/dev/")).collect();
        assert_eq!(gpus, ["/dev/nvidia2", "/dev/nvidia3"], "{context}");
    }
}

#[test]
fn no_folder_cgroup_or_daemon_is_left_and_no_node_is_drained() {
    for (cgroups, output) in outputs("left") {
        assert_eq!(output, "idle\n", "{cgroups}");
    }
}
