//! `tailor replay`. The files of sacct are what Slurm 22.05 printed for a throwaway cluster.

use serde_json::{Value, json};

use crate::report::LOG;
use crate::sandbox::{POLICY, Run, Sandbox, saved_on_windows};

const SACCT: &str = include_str!("../data/sacct.txt");
/// The same cluster with `--parsable`, its usual delimiter, rounded sizes, and steps.
const SACCT_WITH_PIPES: &str = include_str!("../data/sacct-pipes.txt");

/// A policy that no exemption makes depend on this machine's groups.
fn sandbox() -> Sandbox {
    Sandbox::new().file("site.toml", POLICY.replace("unless = { group = \"staff\" }", ""))
}

fn replay(input: impl AsRef<[u8]>) -> Run {
    sandbox().file("jobs", input).run("replay --policy site.toml --json jobs")
}

/// Each job of sacct's output with its options, as `--against` lists them.
fn requests(sacct: &str) -> Vec<String> {
    let sandbox = (Sandbox::new().file("jobs", sacct).file("old.toml", "version = 1"))
        .file("new.toml", "version = 1\n[[rule]]\nid = 'all'\nreject = 'no'");
    let output = sandbox.run("replay --policy new.toml --against old.toml --json jobs").json();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let jobs = output["differences"].as_array().unwrap().iter();
    jobs.map(|job| text(&job["job_id"]) + " " + &text(&job["request"])).collect()
}

#[test]
fn counts_per_rule_with_examples() {
    let run = sandbox().file("log", LOG).run("replay --policy site.toml log").exits(0);
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn against_lists_only_the_jobs_whose_outcome_differs() {
    let new = POLICY.replace("1-00:00:00", "3-00:00:00").replace("mig-memory", "renamed");
    let sandbox = sandbox().file("log", LOG).file("new.toml", new.replace("mode = \"audit\"", ""));
    let run = sandbox.run("replay --policy new.toml --against site.toml log").exits(1);
    insta::assert_snapshot!(run.stdout.split("Under the new policy").next().unwrap());

    let output = sandbox.run("replay --policy new.toml --against site.toml --json log").json();
    let first = &output["differences"][0];
    assert_eq!(
        [&first["at"], &first["old"]["verdict"], &first["new"]["verdict"]],
        ["log:3", "rejected", "accepted"]
    );
    assert_eq!(output["jobs"]["total"], 5);

    let same = sandbox.run("replay --policy site.toml --against site.toml --json log").exits(0);
    assert_eq!(same.json()["differences"], json!([]));
}

#[test]
fn rebuilds_each_submission_from_sacct() {
    insta::assert_snapshot!(requests(SACCT).join("\n"));
    assert_eq!(requests(&saved_on_windows(SACCT)), requests(SACCT));
}

#[test]
fn the_header_gives_the_delimiter_and_the_order_of_columns() {
    let reversed = |line: &str| Vec::from_iter(line.rsplit("<|>")).join("\t") + "\n";
    let rows = SACCT.lines().filter(|line| line.contains("<|>"));
    assert_eq!(requests(&rows.map(reversed).collect::<String>()), requests(SACCT));
}

#[test]
fn a_component_without_its_number_is_not_taken_for_the_first() {
    let expected = "10 -p gpu -q normal --gres=gpu:1g.5gb:1 -c 2 --mem=4000M -t 01:00:00";
    assert_eq!(requests(&SACCT.replace("9+1", "10"))[7], expected);
}

#[test]
fn says_what_sacct_cannot_tell() {
    let notes = replay(SACCT).exits(0).json()["notes"].to_string();
    assert!(notes.contains("for 9 jobs the totals") && notes.contains("arch-module"), "{notes}");
}

#[test]
fn a_delimiter_inside_a_value_is_never_misread() {
    let run = replay(SACCT_WITH_PIPES).exits(1);
    assert_eq!(run.json()["skipped"]["count"], 1);
    assert!(run.stderr.contains("jobs:5: skipped: a value holds `|`"), "{}", run.stderr);
    let whole = requests(SACCT);
    assert!(requests(SACCT_WITH_PIPES).iter().all(|request| whole.contains(request)));
}

#[test]
fn names_the_sacct_command_when_columns_are_missing() {
    replay("JobID|User|Elapsed\n1|alice|00:01:00\n")
        .fails_with("--format lacks Account, Partition");
    replay("JobID           JobName  Partition\n------------ ----------\n")
        .fails_with("without --parsable2");
    replay(SACCT.split_once('\n').unwrap().1).fails_with("nor under a header of sacct");
}

#[test]
fn reads_the_scripts_of_a_folder() {
    let sandbox = sandbox()
        .file("jobs/a.sh", "#!/bin/sh\n#SBATCH --gres=gpu:1g.5gb:1\nmodule purge\nmodule load x\n")
        .file("jobs/deep/b.slurm", "#!/bin/sh\n#SBATCH -t 5-0\n")
        .file("jobs/dos.sh", "#!/bin/sh\r\n#SBATCH -t 5\r\n")
        .file("jobs/slurm-1.out", "done\n")
        .file("jobs/.git/hook", "#!/bin/sh\n");
    let run = sandbox.run("replay --policy site.toml --json jobs").exits(1);
    let output = run.json();
    assert_eq!(output["jobs"], json!({ "total": 2, "accepted": 0, "changed": 1, "rejected": 1 }));
    assert_eq!(output["examples"]["arch-module"][0]["at"], "jobs/a.sh");
    assert!(run.stderr.contains("jobs/dos.sh: skipped: sbatch refuses it"), "{}", run.stderr);

    let one = sandbox.run("replay --policy site.toml --json jobs/a.sh").exits(0);
    assert_eq!(one.json()["jobs"]["changed"], 1);
}

#[test]
fn standard_input_is_read_only_once() {
    sandbox().run_with("replay --policy - -", "site.toml").fails_with("only once");
}

#[test]
fn a_long_input_keeps_its_order() {
    let sandbox = sandbox().file("log", LOG.repeat(750)).file("none.toml", "version = 1");
    let output = sandbox.run("replay --policy none.toml --against site.toml --json log").json();
    let places =
        output["differences"].as_array().unwrap().iter().map(|job| job["at"].as_str().unwrap());
    let expected = (1..=4500).filter(|line| line % 6 != 5).map(|line| format!("log:{line}"));
    assert!(places.eq(expected));
}

#[test]
fn agrees_with_check_on_a_group_that_only_a_placeholder_names() {
    let policy = "version = 1\n[[rule]]\nid = 'own'\ndefault = { account = '{group}' }";
    let line = json!({
        "version": 1, "time": 0, "event": "submit", "uid": 0, "user": "root",
        "request": {}, "verdict": "accepted", "changes": [], "findings": [],
    });
    let sandbox = Sandbox::new().file("site.toml", policy).file("log", line.to_string());
    let checked = sandbox.run("check --policy site.toml --user root --json -- -n 1").json();
    let replayed = sandbox.run("replay --policy site.toml --json log").exits(0).json();
    assert_eq!(checked["changes"][0]["to"], "root");
    assert_eq!(replayed["examples"]["own"][0]["changes"], checked["changes"]);
}

/// sacct's output for jobs of alice's, each as its ReqTRES, its name and its command line.
fn dump(jobs: &[[&str; 3]]) -> String {
    let header = "JobID|Submit|User|Account|Partition|QOS|Reservation|Timelimit|ReqTRES|Constraints|JobName|SubmitLine\n";
    let rows = (1..).zip(jobs).map(|(id, [tres, name, line])| {
        format!("{id}|2026-12-0{id}T08:00:00|alice||cpu|||01:00:00|{tres}||{name}|{line}\n")
    });
    header.to_owned() + &String::from_iter(rows)
}

#[test]
fn a_quoted_value_hides_no_option_and_a_programs_options_are_its_own() {
    let (small, large) = ("cpu=1,mem=2G,node=1", "cpu=16,mem=32G,node=1");
    let jobs = dump(&[
        [large, "prog", "srun --comment=a b c -c 16 ./prog -n 3"],
        [large, "my job", "srun -J my job -c 16 prog"],
        [large, "x", "srun -J x --comment a b -c 16 prog"],
        [small, "python", "srun --comment=a python -c 16"],
        [small, "x", "srun -J x -t 5 python -c 16"],
        [small, "a.sh", "sbatch --comment=a b --exclusive a.sh"],
    ]);
    let expected = [
        "1 -c 16 (interactive)",
        "2 -c 16 (interactive)",
        "3 -p cpu -c 16 --mem=32G -t 01:00:00 (interactive)",
        "4 (interactive)",
        "5 -t 00:05:00 (interactive)",
        "6 -p cpu --mem=2G -t 01:00:00 --exclusive",
    ];
    assert_eq!(requests(&jobs), expected);
}

#[test]
fn a_job_is_not_refused_for_giving_what_slurm_may_have_filled_in() {
    let policy = "version = 1\nrule = [\n\
        { id = 'no-mem', when = { mem = true }, reject = 'no' },\n\
        { id = 'no-partition', when = { partition = true }, reject = 'no' },\n\
        { id = 'most', limit = { mem = { max = '100G' } } }]";
    let jobs = dump(&[
        ["cpu=1,mem=2G,node=1", "a.sh", "sbatch a.sh"],
        ["cpu=1,mem=2G,node=1", "a.sh", "sbatch --mem=2G a.sh"],
        ["cpu=1,mem=200G,node=1", "a.sh", "sbatch a.sh"],
    ]);
    let sandbox = Sandbox::new().file("site.toml", policy).file("jobs", jobs);
    let output = sandbox.run("replay --policy site.toml --json jobs").exits(0).json();
    let refused = |rule: &str| {
        let jobs = output["examples"][rule].as_array().into_iter().flatten();
        Vec::from_iter(jobs.map(|job| job["job_id"].as_str().unwrap()))
    };
    assert_eq!(["no-mem", "no-partition", "most"].map(refused), [vec!["2"], vec![], vec!["3"]]);
}

#[test]
fn reads_sacct_as_a_spreadsheet_saves_it() {
    let saved = |delimiter: &str, cell: fn(&str) -> String| {
        let rows = SACCT.replace("one\necho", "one\0echo");
        let row = |row: &str| Vec::from_iter(row.split("<|>").map(cell)).join(delimiter) + "\r\n";
        String::from_iter(rows.lines().map(row)).replace('\0', "\n")
    };
    for saved in [
        saved(",", |cell| format!("\"{cell}\"")),
        saved(",", |c| if c.contains([',', '\0']) { format!("\"{c}\"") } else { c.to_owned() }),
        saved("; ", str::to_owned),
        saved("\t", |cell| cell.parse().map_or(cell.to_owned(), |id: u32| format!("{id}.0"))),
    ] {
        assert_eq!(requests(&saved), requests(SACCT), "{saved}");
    }
}

#[test]
fn a_period_needs_the_time_of_each_job() {
    let jobs = dump(&[["cpu=1", "a.sh", "sbatch a.sh"]; 4]);
    let sandbox = sandbox().file("jobs", jobs).file("log", LOG).file("undated", SACCT);
    let replay = |args| sandbox.run(&format!("replay --policy site.toml --json {args}"));
    assert_eq!(replay("--since 2026-12-02 --until 2026-12-04 jobs").json()["jobs"]["total"], 2);
    assert_eq!(replay("--since 2026-12-23T04:27 log").json()["jobs"]["total"], 4);
    replay("--since 7d undated").fails_with("the column Submit");
}

#[test]
fn a_cluster_tells_slurms_defaults_from_choices() {
    let policy = "version = 2\nrule = [\n\
        { id = 'ram', default = { mem-per-gpu = 'share' } },\n\
        { id = 'time', default = { time = '0:30:00' } }]";
    let cluster = json!({
        "version": 1,
        "nodes": [{ "names": "n", "partitions": ["cpu"], "cores": 8, "mem": 65536, "gres": { "gpu": 2 } }],
        "partitions": { "cpu": { "def-mem-per-cpu": 1024, "default-time": 60 } },
    });
    let jobs = dump(&[
        ["cpu=2,gres/gpu=1,mem=2G,node=1", "a.sh", "sbatch a.sh"],
        ["cpu=2,gres/gpu=1,mem=3G,node=1", "a.sh", "sbatch a.sh"],
        ["cpu=2,gres/gpu=1,mem=2G,node=1", "a.sh", "sbatch --mem=2G -t 60 a.sh"],
    ]);
    let sandbox = Sandbox::new().file("site.toml", policy).file("jobs", jobs);
    let sandbox = sandbox.file("c.json", cluster.to_string());
    let output = sandbox.run("replay --policy site.toml --cluster c.json --json jobs").json();
    assert_eq!([&output["rules"][0]["changes"], &output["rules"][1]["changes"]], [1, 2]);
    assert!(sandbox.run("replay --policy site.toml jobs").stderr.contains("add --cluster live"));
}
