//! `advise`, each built-in check on its own examples, and the manual's page of them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::{env, fs};

use tailor_clients::{Invocation, Program};
use tailor_core::cluster::past::{Ending, JobKey, Ledger, Past, Run};
use tailor_core::{Answer, Check, Cluster, Language, Policy, Release, Request, Verdict, evaluate};

use super::{alice, decide, policy};

const NOW: u64 = 1_800_000_000;
/// Where the examples run. The nodes of `long` stop in ten hours.
const CLUSTER: &str = r#"{
    "version": 1,
    "nodes": [
        { "names": "c[1-4]", "partitions": ["cpu", "one-node"], "cores": 32, "mem": 128000 },
        { "names": "l[1-2]", "partitions": ["long"], "cores": 32, "mem": 128000 },
        { "names": "g[1-2]", "partitions": ["gpu"], "cores": 32, "mem": 512000, "gres": { "gpu:a100": 4 } },
        { "names": "m1", "partitions": ["gpu"], "cores": 32, "mem": 512000, "gres": { "gpu:3g.20gb": 4 } }
    ],
    "partitions": { "cpu": { "default": true }, "long": { "max-time": 10080 }, "gpu": {}, "one-node": { "max-nodes": 1 } },
    "reservations": {
        "upgrade": { "start": 1800036000, "end": 1800064800, "nodes": "l[1-2],c1", "flags": ["MAINT"] }
    }
}"#;

/// alice's runs, from the oldest. Each took an hour.
fn past() -> Past {
    const G: u32 = 1024;
    let run = |ending, cpus, memory| Run {
        ending,
        cpus,
        nodes: 1,
        asked: memory,
        granted: memory,
        elapsed: 3600,
        ..Run::default()
    };
    let killed = |cpus, memory| vec![run(Ending::OutOfMemory, cpus, memory)];
    let stopped = |time_limit| Run { time_limit, ..run(Ending::TimedOut, 1, G) };
    let used = |peak, busy| Run { peak, busy, ..run(Ending::Measured, 8, 64 * G) };
    let steady = |count| vec![used(6 * G, 780); count];
    let brief = Run { ending: Ending::Unmeasured, ..used(6 * G, 780) };
    let jobs = [
        ("align", killed(4, 8 * G)),
        ("assemble", killed(1, 100 * G)),
        ("index", killed(1, 128_000)),
        ("simulate", vec![stopped(120), stopped(240)]),
        ("chain", vec![stopped(240); 2]),
        ("fold", vec![stopped(7200)]),
        ("relax", vec![stopped(10_080)]),
        ("count", steady(6)),
        ("young", steady(4)),
        ("brief", [steady(4), vec![brief; 4]].concat()),
        ("uneven", [vec![Run { peak: 10 * G, ..brief }], steady(6)].concat()),
        ("plot", vec![used(6 * G, 99); 6]),
    ];
    let mut ledger = Ledger::default();
    for (name, runs) in jobs {
        for (id, run) in (4711..).zip(runs) {
            ledger.record(JobKey::new("alice", name).unwrap(), Run { id, ended: id, ..run });
        }
    }
    ledger.past()
}

fn whole(example: &str) -> String {
    let start = if example.starts_with("#!") { "" } else { "#!/bin/bash\n" };
    format!("{start}{example}\n")
}

/// A submission to [`CLUSTER`], whose policy runs one check.
struct Trial<'a> {
    check: &'a str,
    release: Release,
    env: &'a [(&'a str, &'a str)],
    now: u64,
    is_stale: bool,
}

impl<'a> Trial<'a> {
    fn of(check: &'a str) -> Self {
        Self { check, release: Release::new(24, 11), env: &[], now: NOW, is_stale: false }
    }

    fn hint(&self, example: &str) -> Option<String> {
        let text = format!(
            "version = 2\nlanguage = 'auto'\n[[rule]]\nid = 'advice'\nadvise = '{}'",
            self.check
        );
        let policy = Policy::parse(text.as_bytes()).unwrap();
        let site = policy.site(Some(Arc::new(serde_json::from_str(CLUSTER).unwrap())));
        let (now, is_stale) = (Some(self.now), self.is_stale);
        let past = past();
        let cluster =
            Cluster { now, is_stale, past: Some(&past), ..policy.cluster_at(&site, None) };
        let env = BTreeMap::from_iter(self.env.iter().map(|&(k, v)| (k.into(), v.into())));
        let script = whole(example);
        let (script, release) = (Some(script.as_bytes()), self.release);
        let sbatch =
            Invocation { script, env: &env, release, ..Invocation::new(Program::Sbatch, &[]) };
        let job = sbatch.submit().unwrap().components.remove(0);
        let (batch, owner) = ((script, &job.env), alice());
        let request = Request::new(&job.fields).with_batch(&batch);
        let mut answer = Answer::from(evaluate(&policy, &cluster, &owner, &request));
        assert_eq!(answer.verdict, Verdict::Accepted);
        answer.messages.pop().map(|message| message.text)
    }
}

#[test]
fn each_check_speaks_on_its_mistakes_and_on_nothing_else() {
    let mut wrong = Vec::new();
    for release in [Release::new(22, 5), Release::new(24, 11), Release::new(26, 5)] {
        for check in Check::ALL {
            let trial = Trial { release, ..Trial::of(check.name) };
            let missed = check.mistakes.iter().filter(|it| trial.hint(it).is_none());
            let nagged = check.sound.iter().filter(|it| trial.hint(it).is_some());
            wrong.extend(missed.chain(nagged).map(|it| format!("{check:?}, {release}: {it:?}")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_mistake_is_worded_in_both_languages() {
    let mut text = String::new();
    for check in Check::ALL {
        for mistake in check.mistakes {
            let hints = [&[][..], &[("LANG", "fr_FR.UTF-8")]].map(|env| {
                Trial { env, ..Trial::of(check.name) }.hint(mistake).unwrap_or_default()
            });
            text += &format!("{mistake:?}\n{}\n\n", hints.join("\n"));
        }
    }
    insta::assert_snapshot!(text);
}

#[test]
fn conda_that_the_job_inherits_gets_no_hint() {
    for (variable, speaks) in [
        (("BASH_FUNC_conda%%", "() { :; }"), false),
        (("CONDA_DEFAULT_ENV", "rnaseq"), false),
        (("CONDA_DEFAULT_ENV", "base"), true),
        (("BASH_ENV", "/home/alice/.bashrc"), false),
        (("BASH_ENV", "/usr/share/lmod/lmod/init/bash"), true),
    ] {
        let trial = Trial { env: &[variable], ..Trial::of("conda-*") };
        assert_eq!(trial.hint("conda activate rnaseq").is_some(), speaks, "{variable:?}");
    }
}

#[test]
fn a_maintenance_is_told_only_while_a_shorter_job_could_start() {
    let remedy = |minutes_before: i64, is_stale| {
        let now = (NOW + 36_000).checked_add_signed(-60 * minutes_before).unwrap();
        let trial = Trial { now, is_stale, ..Trial::of("maintenance-ahead") };
        let hint = trial.hint("#SBATCH -p long -t 2-0\ntrue")?;
        Some(hint.split_once("--time=")?.1.replace(" [advice]", ""))
    };
    assert_eq!(remedy(2879, false).as_deref(), Some("1-23:00:00"));
    assert_eq!(remedy(45, false).as_deref(), Some("00:30:00"));
    for (minutes_before, is_stale) in
        [(2880, false), (29, false), (-60, false), (-600, false), (600, true)]
    {
        assert_eq!(remedy(minutes_before, is_stale), None, "{minutes_before}");
    }
}

#[test]
fn globs_choose_the_checks() {
    let job = "--mem=16 << conda activate x";
    for (globs, command, expected) in [
        ("'*'", job, "memory-without-unit conda-not-initialised"),
        ("['!memory-*', '*']", job, "conda-not-initialised"),
        ("' Memory-* '", job, "memory-without-unit"),
        ("'*'", "srun --mem=16", "memory-without-unit"),
        ("'*'", "TAILOR_QUIET=memory-without-unit --mem=16", ""),
    ] {
        let answer = decide(&policy(&[&format!("advise = {globs}")]), command);
        let checks = Vec::from_iter(answer.messages.iter().filter_map(|message| message.check));
        assert_eq!(checks.join(" "), expected, "{globs} on {command}");
    }
    let sh = "#!/bin/sh\nmodule load x";
    assert_eq!(Trial::of("*").hint(sh), None);
    assert!(Trial::of("not-*").hint(sh).is_some());
}

#[test]
fn a_glob_that_names_no_check_is_an_error() {
    for (globs, expected) in [
        ("'ignored-directives'", "did you mean `ignored-directive`?"),
        ("['*', '!conda-not-initialized']", "did you mean `conda-not-initialised`?"),
        ("'zz*'", "use `*`, or some of ignored-directive, "),
        ("'!not-bash'", "this leaves no check to run"),
        ("'*'\nmessage = 'x'", "`message` has no effect here"),
    ] {
        let text = format!("version = 1\n[[rule]]\nid = 'a'\nadvise = {globs}");
        let errors = format!("{:?}", Policy::parse(text.as_bytes()).unwrap_err());
        assert!(errors.contains(expected), "{errors}");
    }
}

#[test]
fn an_audit_records_each_check_and_says_nothing() {
    let answer = decide(&policy(&["advise = '*'\nmode = 'audit'"]), "--mem=16 << conda activate x");
    assert_eq!(answer.messages, []);
    let finding = |check| serde_json::json!({ "rule": "a", "check": check, "mode": "audit", "level": "hint" });
    assert_eq!(
        serde_json::to_value(answer.findings).unwrap(),
        serde_json::json!([finding("memory-without-unit"), finding("conda-not-initialised")])
    );
}

/// With `TAILOR_REFRESH` set, this writes the page.
#[test]
fn the_manuals_page_is_current() {
    const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/checks.md");
    const BORDER: &str = "<!-- What follows is generated from the checks' own files. -->\n";
    let stored = fs::read_to_string(PATH).unwrap();
    let mut page = stored.split_inclusive(BORDER).next().unwrap().to_owned();
    for check in Check::ALL {
        let (name, explanation) = (check.name, (check.explanation)(Language::English));
        let choice = if check.is_named_only { " A bare `*` leaves it out." } else { "" };
        let hint = Trial::of(name).hint(check.mistakes[0]).unwrap();
        let (mistake, mended) = (whole(check.mistakes[0]), whole(check.sound[0]));
        page += &format!(
            "\n## {name}\n\n{explanation}{choice}\n\n```sh\n{mistake}```\n\n```text\n{hint}\n```\n\n\
            Mended:\n\n```sh\n{mended}```\n"
        );
    }
    if env::var_os("TAILOR_REFRESH").is_some() {
        fs::write(PATH, &page).unwrap();
    }
    let is_current = fs::read_to_string(PATH).unwrap() == page;
    assert!(is_current, "run `TAILOR_REFRESH=1 cargo test -p tailor-cli manuals_page`");
}
