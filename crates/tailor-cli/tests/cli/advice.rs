//! The built-in checks in each command.

use crate::sandbox::{Run, Sandbox};

const POLICY: &str = "version = 1\nlanguage = 'auto'\n[[rule]]\nid = 'advice'\nadvise = '*'\n";

fn sandbox() -> Sandbox {
    let script =
        "#!/bin/bash\n #SBATCH -J x\nset -e\n#SBATCH -c 8\n#SBATCH -t 5\nconda activate x\n";
    Sandbox::new().file("p.toml", POLICY).file("job.sh", script)
}

#[test]
fn check_says_once_that_a_line_is_ignored_and_in_the_users_language() {
    let sandbox = sandbox();
    let run = Run::of(sandbox.command("check --policy p.toml job.sh").env("LC_ALL", "fr_FR"));
    assert!(run.stdout.contains("ignore la ligne 4"), "{}", run.stdout);
    let remark = "job.sh:2: avertissement : ligne ignorée : #SBATCH doit être en début de ligne\n";
    assert_eq!(run.stderr, remark);

    let json = sandbox.run("check --policy p.toml --json job.sh").exits(0).json();
    assert_eq!(json["messages"][1]["check"], "conda-not-initialised");
    assert_eq!(sandbox.run("check --policy p.toml job.sh -- -Q").stderr.lines().count(), 3);
    let trace = sandbox.run("check --policy p.toml -v job.sh").stdout;
    assert!(trace.contains("ignored-directive spoke; conda-not-initialised spoke"), "{trace}");
}

#[test]
fn replay_and_report_count_each_check() {
    let has_row = |text: &str| {
        text.lines().any(|row| row.split_whitespace().eq(["conda-not-initialised", "1"]))
    };
    let line = r#"{"version":1,"time":1,"event":"submit","uid":7,"request":{},"verdict":"accepted","findings":[{"rule":"advice","check":"conda-not-initialised","mode":"audit","level":"hint"}]}"#;
    let sandbox = sandbox().file("log.jsonl", format!("{line}\n"));
    for command in ["replay --policy p.toml job.sh", "report log.jsonl"] {
        let run = sandbox.run(command);
        assert!(has_row(&run.stdout), "{}{}", run.stdout, run.stderr);
    }
}

#[test]
fn a_case_names_the_checks_that_speak() {
    let case = "[[case]]\nname = 'a'\ncommand = 'sbatch --mem=8'\nverdict = 'accepted'\nchecks = ";
    let with = |checks| sandbox().file("p.test.toml", format!("{case}{checks}")).run("test p.toml");
    with("['memory-without-unit']").exits(0);
    assert!(with("[]").exits(1).stdout.contains("the checks differ"));
}

#[test]
fn explain_takes_one_rule_or_one_check() {
    let sandbox = sandbox().file("slurm.conf", "").file("tailor.toml", POLICY);
    for (args, expected) in [
        ("explain --rule low-memory ifb", "### `low-memory`"),
        ("explain --rule advice p.toml", "`several-slices`. The job asks for several MIG slices"),
        ("explain --rule not-bash", "where sh is dash"),
        ("explain not-bash --language fr", "là où sh est dash"),
        ("explain advice", "### `advice`"),
    ] {
        let page = sandbox.run(args).exits(0).stdout;
        assert!(page.contains(expected) && page.matches("###").count() == 1, "{args}: {page}");
    }
    sandbox.run("explain --rule low-memroy ifb").fails_with("did you mean `low-memory`?");
    sandbox.run("explain low-memory").fails_with("tailor explain --rule low-memory");
}
