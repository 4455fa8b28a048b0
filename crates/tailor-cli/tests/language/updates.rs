//! What `scontrol update` may change.

use tailor_core::{JobFields, Request, Verdict};

use crate::{answer, parse, policy};

/// Each update is the inside of a JSON object of Slurm's fields.
#[track_caller]
fn guards(rule: &str, passes: &[&str], refused: &[&str]) {
    let policy = policy(&[rule]);
    let is_refused = |update: &&&str| {
        let fields: JobFields =
            serde_json::from_str(&format!("{{{update}}}").replace('\'', "\"")).unwrap();
        answer(&policy, &Request::update(&fields, None)).verdict == Verdict::Rejected
    };
    assert_eq!(Vec::from_iter(passes.iter().chain(refused).filter(is_refused).copied()), refused);
}

#[test]
fn a_change_passes_if_it_makes_when_false() {
    guards(
        "when = { constraint = 'mps' }\nset = { exclusive = true }",
        &["", "'name': 'x'", "'features': 'a100'", "'features': ''", "'array_inx': '0'"],
        &[
            "'features': 'a|mps'",
            "'prefer': 'mps'",
            "'features': 'a b'",
            "'shared': 'oversubscribe'",
        ],
    );
}

#[test]
fn a_change_passes_if_it_makes_the_verb_hold() {
    guards(
        "when = { partition = 'gpu' }\nrequire = { gpus = true }",
        &["'partition': 'cpu'", "'tres_per_node': 'gres/gpu:2'"],
        &[
            "'partition': 'gpu'",
            "'partition': 'cpu,gpu'",
            "'partition': ''",
            "'tres_per_node': 'gres/gpu:0'",
        ],
    );
}

#[test]
fn what_an_update_leaves_alone_still_holds() {
    guards(
        "limit = { time = { max = '1:00:00' }, mem = { max = '8G' } }",
        &["'time_limit': 60", "'mem_per_node': 8192"],
        &["'time_limit': 61", "'mem_per_node': 0", "'mem_per_cpu': 1", "'cpus_per_task': 2"],
    );
    guards("require = { account = true, time = true }", &["'time_limit': 5"], &["'account': ''"]);
    guards("require = [{ qos = 'a' }, { account = 'b' }]", &["'qos': 'a'"], &["'qos': 'x'"]);
}

#[test]
fn each_change_has_to_pass_alone() {
    // Slurm would keep the partition if a later field of the update failed.
    guards(
        "when = { partition = 'gpu' }\nrequire = { gpus = true }",
        &[],
        &["'partition': 'gpu', 'tres_per_job': 'gres/gpu:1'"],
    );
    // The job may already have `mps` in `Prefer`, or GPUs in another field.
    guards(
        "when = { constraint = 'mps', partition = 'gpu' }\nreject = 'no'",
        &["'features': 'a'", "'partition': 'cpu', 'features': 'a'"],
        &["'partition': 'gpu', 'features': 'a'"],
    );
    guards(
        "when = { gpus = true, partition = 'cpu' }\nreject = 'no'",
        &[],
        &["'partition': 'cpu', 'tres_per_node': ''"],
    );
    guards(
        "when = { must = { constraint = 'h100' } }\nreject = 'no'",
        &["'features': 'a'"],
        &["'prefer': ''"],
    );
}

#[test]
fn set_and_add_accept_their_own_values() {
    guards("set = { qos = 'low' }", &["'qos': 'low'"], &["'qos': 'high'", "'qos': ''"]);
    guards(
        "add = { constraint = 'x' }",
        &["'features': 'a&x'"],
        &["'features': 'a|x'", "'prefer': 'a'"],
    );
}

#[test]
fn shares_cannot_be_checked_again() {
    guards(
        "limit = { mem-per-gpu = { max = 'share' } }",
        &["'time_limit': 5"],
        &["'mem_per_node': 1", "'partition': 'big'", "'tres_per_node': 'gres/gpu:1'"],
    );
}

#[test]
fn only_enforced_rules_that_ask_for_it_are_guarded() {
    let cap = "limit = { time = { max = '1:00:00' } }";
    for rule in
        ["mode = 'warn'", "mode = 'audit'", "guard-updates = false", "unless = { user = 'alice' }"]
    {
        guards(&format!("{cap}\n{rule}"), &["'time_limit': 61"], &[]);
    }
    guards("default = { time = '1:00:00' }", &["'time_limit': 61"], &[]);
}

#[test]
fn an_exemption_cannot_be_used_and_then_dropped() {
    let policy =
        parse("exempt = { job-name = 'hub' }\n[[rule]]\nid = 'a'\nlimit = { gpus = { max = 1 } }");
    let rename = |name: &str| {
        answer(
            &policy,
            &Request::update(&JobFields { name: Some(name.into()), ..JobFields::default() }, None),
        )
        .verdict
    };
    assert_eq!([rename("hub"), rename("training")], [Verdict::Accepted, Verdict::Rejected]);
}

#[test]
fn gpus_in_other_fields_are_reckoned_with() {
    guards(
        "limit = { gpus-per-node = { max = 4 } }",
        &["'tres_per_node': 'gres/gpu:4'", "'tres_per_node': ''"],
        &[
            "'tres_per_node': 'gres/gpu:5'",
            "'tres_per_node': 'gres/gpu:a100:4'",
            "'sockets_per_node': 8",
            "'req_nodes': 'n[1-9]'",
        ],
    );
    guards(
        "when = { mig = true }\nlimit = { gpus = { max = 1 } }",
        &["'tres_per_job': ''"],
        &["'tres_per_job': 'gres/gpu:1g.5gb:1'", "'tres_per_job': 'gres/gpu:h100:1'"],
    );
    guards(
        "when = { licenses = 'x' }\nreject = 'no'",
        &["'tres_per_task': 'license/y=1'"],
        &["'tres_per_task': 'license/x=1'"],
    );
}
