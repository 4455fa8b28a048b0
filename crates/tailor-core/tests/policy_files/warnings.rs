//! Policies that load but cannot do what they seem to.

use tailor_core::Policy;

fn warnings(rules: &[&str]) -> Vec<String> {
    let rules = ('a'..).zip(rules).map(|(id, rule)| format!("[[rule]]\nid = '{id}'\n{rule}\n"));
    let source = format!(
        "version = 1\n[[pool]]\nname = 'a100'\nmem = '8G'\ncards = 1\n{}",
        String::from_iter(rules)
    );
    Policy::parse(source.as_bytes())
        .unwrap()
        .warnings()
        .into_iter()
        .map(|warning| warning.message)
        .collect()
}

#[track_caller]
fn warns(rules: &[&str], about: &str) {
    let found = warnings(rules);
    assert!(found.len() == 1 && found[0].contains(about), "{rules:?}: {found:?}");
}

#[test]
fn a_rule_that_can_never_apply() {
    warns(&[], "no rule");
    warns(
        &["when = { mig = true, qos = 'a' }\nunless = { mig = true }\nhint = 'x'"],
        "whenever `when` does",
    );
    warns(&["when = { mig = true, gpus = false }\nhint = 'x'"], "for no GPU");
    warns(&["when = { mem = true }\ndefault = { mem-per-cpu = '1G' }"], "only what was not given");
    warns(&["default = { job-name = 'x' }"], "only what was not given");
    warns(&["default = { cpus-per-task = 'share' }"], "figures for a share");
    warns(&["require = { arch-module = true }"], "no pool has a `module`");
    warns(&["when = { pool = 'a1000' }\nhint = 'x'"], "does not exist");
    warns(
        &["default = { time = '2:00:00' }", "limit = { time = { max = '1:00:00' } }"],
        "refuses what",
    );
    warns(&["default = { ntasks = 4 }"], "how many tasks run");
}

#[test]
fn an_order_that_defeats_a_rule() {
    for (first, second, about) in [
        (
            "default = { mem = '1G' }",
            "when = { mig = true }\ndefault = { mem-per-gpu = '2G' }",
            "nothing left to fill",
        ),
        ("when = { mig = true }\nset = { qos = 'a' }", "set = { qos = 'b' }", "overwrites"),
        (
            "default = { mem-per-gpu = 'share' }",
            "when = { constraint = 'mps' }\nset = { exclusive = true }",
            "multiplies",
        ),
        (
            "limit = { time = { max = '1:00:00' } }",
            "default = { time = '0:30:00' }",
            "escapes the limit",
        ),
        ("require = { time = true }", "default = { time = '2:00:00' }", "before `b` can fill"),
    ] {
        warns(&[first, second], about);
        assert_eq!(warnings(&[second, first]), [""; 0]);
    }
}

#[test]
fn sound_orders_get_no_warning() {
    for rules in [
        ["default = { mem-per-gpu = 'share' }", "default = { mem = '1G' }"],
        [
            "when = { partition = 'gpu' }\nunless = { partition = 'gpu' }\nreject = 'name it alone'",
            "hint = 'x'",
        ],
        ["default = { mem = '1G' }\nmode = 'warn'", "default = { mem = '2G' }"],
    ] {
        assert_eq!(warnings(&rules), [""; 0], "{rules:?}");
    }
}
