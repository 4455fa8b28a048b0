//! `tailor test`, and the tests of the shipped policies.

use tailor_cli::policy_file::SHIPPED;

use crate::sandbox::{Run, Sandbox, saved_on_windows};

const CASES: &str = include_str!("../data/site.test.toml");

fn test(cases: &str) -> Run {
    Sandbox::new().file("site.test.toml", cases).run("test site.toml")
}

#[test]
fn every_shipped_policy_is_clean_and_passes_cases_that_reach_every_rule() {
    let sandbox = Sandbox::new();
    for (name, _) in SHIPPED {
        sandbox.run(&format!("validate {name}")).exits(0);
        sandbox.run(&format!("test {name}")).exits(0);
    }
}

#[test]
fn passing_cases_get_one_line() {
    for cases in [CASES.to_owned(), saved_on_windows(CASES)] {
        assert_eq!(test(&cases).exits(0).stdout, "ok: 7 cases, 0 failing; 0 rules not reached\n");
    }
}

#[test]
fn the_cases_may_be_named_too() {
    let sandbox = Sandbox::new().file("site.test.toml", CASES);
    sandbox.run("test site.test.toml").exits(0);
    sandbox.run_with("test - --cases site.test.toml", "site.toml").exits(0);
    sandbox.run_with("test -", "site.toml").fails_with("--cases");
    Sandbox::new().run("test site.toml").fails_with("cannot read site.test.toml");
}

#[test]
fn every_kind_of_expectation_can_fail() {
    for (right, wrong, why) in [
        ("verdict = \"changed\"", "verdict = \"accepted\"", "the verdict differs"),
        ("\"128000M\"", "\"124G\"", "the options differ"),
        ("{ mem-per-gpu = \"128000M\" }", "{}", "the options differ"),
        ("options = {}", "options = { env.A = \"b\" }", "the options differ"),
        ("[\"arch-module\", \"low-memory\"]", "[\"low-memory\"]", "the rules differ"),
        ("added --mem", "removed --mem", "the user is not told this"),
        ("[\"added --mem-per-gpu=125G\"]", "[]", "the user is told something"),
    ] {
        let run = test(&CASES.replacen(right, wrong, 1)).exits(1);
        assert!(run.stdout.contains(why) && run.stdout.contains("1 failing"), "{}", run.stdout);
    }
}

#[test]
fn shows_what_happened_and_the_rules_that_no_case_reaches() {
    let case = "[[case]]\nname = \"no change\"\ncommand = \"sbatch -C mps --gres=gpu:1g.5gb:1\"\n\
                env.TAILOR_QUIET = \"1\"\nverdict = \"accepted\"\n";
    insta::assert_snapshot!(test(case).exits(1).stdout);
}

#[test]
fn a_fault_in_the_cases_is_an_error_with_its_place() {
    for (right, wrong, error, place) in [
        ("verdict", "verdit", "unknown field `verdit`", "4:1"),
        ("\"changed\"", "\"corrected\"", "unknown variant `corrected`", "4:11"),
        ("name = ", "name =\u{a0}", "use plain spaces", "2:7"),
        ("\"128000M\"", "1.5", "expected a string, an integer", "5:27"),
        ("[\"mig-memory\"]", "[\"mig-memry\"]", "did you mean `mig-memory`?", "6:10"),
        ("sbatch --gres", "qsub --gres", "must be sbatch, srun, salloc", "3:11"),
        ("sbatch --gres", "sbatch --mem=lots --gres", "sbatch refuses this", "3:11"),
        ("'two words'", "'two words", "a quote is not closed", "11:11"),
        ("sbatch -J", "srun -J", "only sbatch takes a script", "12:10"),
        ("timelimit=", "time=", "unknown key `time`", "46:11"),
        (
            "an update may lower it",
            "staff may run for longer",
            "an earlier case has this name",
            "52:8",
        ),
    ] {
        let run = test(&CASES.replacen(right, wrong, 1));
        assert!(run.stderr.contains(&format!("site.test.toml:{place}\n")), "{}", run.stderr);
        run.fails_with(error);
    }
    test("").fails_with("has no [[case]]");
}

#[test]
fn a_case_may_expect_the_plugins_own_rules() {
    let policy = "version = 1\n[[pool]]\nname = 'p'\naliases.old = 'new'";
    let case = "[[case]]\nname = 'a'\ncommand = 'sbatch --gres=gpu:old:1'\nverdict = 'changed'\nrules = ['gpu-alias']";
    Sandbox::new().file("p.toml", policy).file("p.test.toml", case).run("test p.toml").exits(0);
}

#[test]
fn an_update_may_name_its_job_and_its_sender() {
    let policy = "version = 1\nexempt.user = 'bob'\n[[rule]]\nid = 'gpu'\ndefault.gpus = 1\n\
                  [[rule]]\nid = 'time'\nwhen.gpus = true\nlimit.time.max = '1:00:00'";
    let case = |sender: &str, verdict: &str| {
        format!(
            "[[case]]\nname = '{sender}'\njob = 'sbatch -t 5'\nsender = '{sender}'\n\
             command = 'scontrol update JobId=1 TimeLimit=90'\nverdict = '{verdict}'\n"
        )
    };
    let submission = "[[case]]\nname = 'new'\ncommand = 'sbatch'\nverdict = 'changed'\n";
    let updates =
        [("carol", "rejected"), ("bob", "accepted"), ("olivia", "accepted"), ("root", "accepted")];
    let cases = String::from_iter(updates.map(|(sender, verdict)| case(sender, verdict)));
    let cluster = r#"{"version": 1, "users": {"olivia": {"admin-level": "Operator"}}}"#;
    let run = |cases: String| {
        let sandbox = Sandbox::new().file("p.toml", policy).file("cluster.json", cluster);
        sandbox.file("p.test.toml", format!("cluster = 'cluster.json'\n{cases}")).run("test p.toml")
    };
    run(cases.clone() + submission).exits(0);
    run(cases.replace("sbatch -t 5", "qsub")).fails_with("the job must come from sbatch");
    run(format!("{submission}sender = 'bob'")).fails_with("only scontrol update takes");
}
