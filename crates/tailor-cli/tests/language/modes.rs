//! How rules follow each other, and how far each acts.

use tailor_core::{JobFields, Level, Mode, Request, Verdict};

use crate::{answer, decide, expect, parse, policy, summary};

const FILL: &str = "default = { time = '9:00:00' }";
const CAP: &str = "limit = { time = { max = '1:00:00' } }";

#[test]
fn each_rule_sees_the_pools_that_those_above_left() {
    let rules = [
        "when = { gpus = true }\ndefault = { partition = 'big' }",
        "default = { mem-per-gpu = 'share' }",
    ];
    expect(&policy(&rules), &[("--gres=gpu:1", "partition=big mem-per-gpu=300G")]);
}

#[test]
fn a_refusal_hides_everything_but_other_refusals() {
    let decision = decide(&policy(&["hint = 'hm'", FILL, CAP, "reject = 'no'"]), "TAILOR_QUIET=1");
    assert_eq!(summary(&decision), "refused:c refused:d");
    assert_eq!((decision.verdict, decision.messages.len()), (Verdict::Rejected, 2));
}

#[test]
fn a_warning_is_invisible_to_later_rules() {
    expect(&policy(&[&format!("{FILL}\nmode = 'warn'"), CAP]), &[("", "hint:a")]);
    expect(&policy(&[&format!("{FILL}\nmode = 'off'"), CAP]), &[("", "")]);
}

#[test]
fn audit_logs_what_enforcing_would_do() {
    for cap_mode in ["audit", "enforce"] {
        let rules = [format!("{FILL}\nmode = 'audit'"), format!("{CAP}\nmode = '{cap_mode}'")];
        let decision = decide(&policy(&[&rules[0], &rules[1]]), "");
        assert_eq!((decision.verdict, decision.messages.len()), (Verdict::Accepted, 0));
        let findings: Vec<_> = decision
            .findings
            .iter()
            .map(|f| (&*f.rule, f.mode, f.level, f.changes.len()))
            .collect();
        assert_eq!(
            findings,
            [("a", Mode::Audit, Level::Change, 1), ("b", Mode::Audit, Level::Error, 0)]
        );
    }
}

#[test]
fn quiet_silences_and_still_corrects() {
    let heard = |command| {
        let decision =
            decide(&policy(&[FILL, "hint = 'hm'", "set = { qos = 'q' }\nquiet = true"]), command);
        assert_eq!(decision.changes.len(), 2);
        String::from_iter(decision.messages.into_iter().map(|message| message.rule))
    };
    assert_eq!(
        ["", "TAILOR_QUIET=0", "TAILOR_QUIET=x,a", "TAILOR_QUIET=1"].map(heard),
        ["ab", "ab", "b", ""]
    );
}

#[test]
fn an_exempt_job_is_left_alone() {
    let policy = parse("exempt = { partition = 'admin' }\n[[rule]]\nid = 'a'\nreject = 'no'");
    expect(&policy, &[("-p admin", ""), ("-p admin,cpu", "refused:a"), ("", "refused:a")]);
}

#[test]
fn an_unreadable_field_is_refused_only_where_it_is_governed() {
    let fields =
        JobFields { tres_per_node: Some("gres/gpu:a100:1.".into()), ..JobFields::default() };
    for (rule, expected) in [
        ("limit = { gpus = { max = 1 } }", "refused:invalid-request"),
        ("default = { mem-per-gpu = 'share' }", "refused:invalid-request"),
        ("limit = { gpus = { max = 1 } }\nmode = 'audit'", ""),
        ("when = { gpus = false }\nhint = 'hm'", ""),
        (FILL, "time=09:00:00"),
    ] {
        assert_eq!(summary(&answer(&policy(&[rule]), &Request::new(&fields))), expected, "{rule}");
    }
}

#[test]
fn a_host_function_hides_no_nodes_from_a_limit() {
    let fields = JobFields { req_nodes: Some("feature{a100}".into()), ..JobFields::default() };
    let policy = policy(&["limit = { nodes = { max = 1 } }"]);
    assert_eq!(summary(&answer(&policy, &Request::new(&fields))), "refused:invalid-request");
}
