//! `on-unknown`, and the passes in doubt that are listed without it.

use tailor_core::{Answer, Identity, JobFields, Policy, Request, Verdict, evaluate};

use crate::{decide, expect, policy};

/// A rule, a job that leaves it in doubt, and a part of the refusal.
const DOUBTS: [(&str, &str, &str); 6] = [
    ("require.account = 'lab'", "", "add --account"),
    ("when.account = 'teaching'\nlimit.gpus.max = 1", "-p big --gres=gpu:2", "add --account"),
    ("limit.time.max = '01:00:00'", "", "add --time"),
    ("limit.mem.max = 'share'", "-p other --gres=gpu:1 --mem=1G", "share of a node"),
    ("set.mem = 'share'", "-p other --gres=gpu:1", "share of a node"),
    ("when.runs = 'miner*'\nreject = 'no'", "srun", "submit a shell script"),
];

fn closed(rule: &str) -> Policy {
    policy(&[&format!("{rule}\non-unknown = 'reject'")])
}

#[test]
fn a_pass_in_doubt_is_listed_or_refused() {
    for (rule, command, says) in DOUBTS {
        for mode in ["enforce", "audit"] {
            let open = decide(&policy(&[&format!("{rule}\nmode = '{mode}'")]), command);
            assert_eq!(
                (open.verdict, open.unknown),
                (Verdict::Accepted, vec!["a".into()]),
                "{rule}"
            );
            assert!(open.findings.is_empty(), "{rule}");
        }
        let refused = decide(&closed(rule), command);
        assert!(refused.messages[0].text.contains(says), "{:?}", refused.messages);
        assert_eq!((refused.verdict, refused.unknown.len()), (Verdict::Rejected, 0));

        let audited = decide(&closed(&format!("{rule}\nmode = 'audit'")), command);
        assert_eq!((audited.verdict, audited.findings.len()), (Verdict::Accepted, 1), "{rule}");
    }
}

#[test]
fn an_access_rule_fails_closed_when_the_lookup_has_no_answer() {
    let policy = closed("require.group = 'physics'\nmessage = 'ask to join'");
    let (site, fields) = (policy.site(None), JobFields::default());
    let (nobody, request) = (Identity { user: None, groups: None }, Request::new(&fields));
    let answer =
        Answer::from(evaluate(&policy, &policy.cluster_at(&site, None), &nobody, &request));
    assert!(answer.messages[0].text.contains("groups could not be looked up"), "{answer:?}");
    expect(&policy, &[("", "")]);
}

#[test]
fn what_has_no_bearing_is_no_doubt() {
    expect(
        &closed("when.account = 'teaching'\nlimit.gpus.max = 1"),
        &[("-p big --gres=gpu:1", "")],
    );
    expect(&closed("limit.mem-per-gpu.max = 'share'"), &[("", ""), ("--mem=1G", "")]);
    expect(&closed("require = [{ account = 'lab' }, { user = 'alice' }]"), &[("", "")]);
}

#[test]
fn only_a_rule_that_can_refuse_takes_it() {
    let text = "version = 1\n[[rule]]\nid = 'a'\nhint = 'hello'\non-unknown = 'reject'\n";
    let errors = format!("{:?}", Policy::parse(text.as_bytes()).err());
    assert!(errors.contains("this rule refuses no job"), "{errors}");
}
