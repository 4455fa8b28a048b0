//! What `scontrol update` may change, in a stored job and in one that is not known.

use tailor_clients::{Invocation, Program, scontrol};
use tailor_core::{Answer, Identity, JobFields, Mode, Policy, Request, Verdict};

use crate::{answer, parse, policy, summary};

/// With no stored job. Each update is the inside of a JSON object of Slurm's fields.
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

fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(str::to_owned).collect()
}

fn stored(options: &str) -> JobFields {
    Invocation::new(Program::Sbatch, &words(options)).submit().unwrap().components.remove(0).fields
}

fn updated(policy: &Policy, options: &str, keys: &str) -> Answer {
    answer(
        policy,
        &Request::update(&scontrol::update(&words(keys)).unwrap(), Some(&stored(options))),
    )
}

/// Checks which updates of the job that sbatch makes of `options` are refused.
#[track_caller]
fn judges(rule: &str, options: &str, passes: &[&str], refused: &[&str]) {
    let policy = policy(&[rule]);
    let is_refused = |keys: &&&str| updated(&policy, options, keys).verdict == Verdict::Rejected;
    assert_eq!(Vec::from_iter(passes.iter().chain(refused).filter(is_refused).copied()), refused);
}

#[test]
fn a_job_that_breaks_a_rule_may_come_nearer_but_go_no_further() {
    for rule in [
        "limit.time.max = '4:00:00'",
        "require.time = '<= 4:00:00'",
        "when.time = '> 4:00:00'\nreject = 'no'",
    ] {
        judges(
            rule,
            "-t 8:00:00",
            &["TimeLimit=6:00:00", "TimeLimit=8:00:00", "Partition=big"],
            &["TimeLimit=9:00:00", "EndTime=now+20hours"],
        );
    }
    judges(
        "require = { time = '<= 4:00:00', mem = '<= 8G' }",
        "-t 8:00:00 --mem=4G",
        &["MinMemoryNode=6G"],
        &["MinMemoryNode=9G"],
    );
    judges(
        "limit.mem.max = 'share'",
        "-p big --gres=gpu:2 --mem=700G",
        &["MinMemoryNode=650G", "Gres=gpu:3"],
        &["Gres=gpu:1"],
    );
    judges(
        "when.mem = true\nreject = 'no'",
        "--mem=8G",
        &["MinMemoryNode=4G"],
        &["MinMemoryNode=9G"],
    );
    judges(
        "require.account = 'lab*'",
        "-A old",
        &["Account=lab1", "Account=OLD"],
        &["Account=other"],
    );
    judges(
        "set = { qos = 'low', env.A = '{partition}' }",
        "-q high",
        &["QOS=low", "Partition=big"],
        &["QOS=top"],
    );
}

#[test]
fn tasks_per_node_raise_the_task_count_although_slurm_refuses_them() {
    let (fewer, more) = (["TasksPerNode=1", "TasksPerNode=2"], ["TasksPerNode=3"]);
    judges("limit.ntasks.max = 4", "-N2 -n2", &fewer, &more);
    judges("limit.gpus.max = 4", "-N2 -n2 --gpus-per-task=1", &fewer, &more);
}

#[test]
fn a_clamp_or_a_set_refuses_what_it_would_correct() {
    let policy = policy(&[
        "limit.time.max = '1:00:00'\nclamp = true",
        "when.constraint = 'mps'\nset.exclusive = true",
    ]);
    let said = |keys| {
        Vec::from_iter(updated(&policy, "-t 5", keys).messages.into_iter().map(|line| line.text))
            .concat()
    };
    assert!(said("TimeLimit=90").contains("refused: --time=01:30:00 is more than the maximum"));
    assert!(said("Features=mps").contains("--exclusive; an update is never corrected"));
    assert_eq!(summary(&updated(&policy, "--exclusive", "Features=mps")), "");
}

#[test]
fn no_remainder_of_an_update_may_break_a_rule() {
    let rule = "when.partition = 'gpu'\nrequire.gpus = true";
    let refusal = updated(&policy(&[rule]), "", "Gres=gpu:1 Partition=gpu");
    assert!(refusal.messages[0].text.contains("send one field per command"));
    // The partition goes first, so leaving is harmless at every point.
    judges(rule, "-p gpu --gres=gpu:1", &["Gres= Partition=cpu"], &["Gres="]);
    // These Slurm applies together.
    judges("when.qos = 'a'\nrequire.account = 'a'", "-A b -q b", &["QOS=a Account=a"], &["QOS=a"]);
}

#[test]
fn changes_holds_the_options_whose_value_changes() {
    let job = "-A lab -t 10 --gres=gpu:1";
    let same = ["", "Priority=0", "Account=LAB", "TimeLimit=10", "Gres=gpu:1"];
    judges(
        "when.changes = true\nreject = 'no'",
        job,
        &same,
        &["JobName=x", "StartTime=now", "TimeLimit=5"],
    );
    judges(
        "when.changes = ['gres', 'gpus*']\nreject = 'no'",
        job,
        &["TimeLimit=5"],
        &["Gres=gpu:2", "TresPerJob=gres/gpu:1"],
    );
    judges(
        "when.changes = '!time'\nreject = 'no'",
        job,
        &["TimeLimit=5"],
        &["TimeLimit=5 Account=x"],
    );
    guards("when.changes = 'account'\nreject = 'no'", &["'qos': 'a'"], &["'account': 'a'"]);
    crate::expect(&policy(&["when.changes = true\nreject = 'no'"]), &[(job, "")]);
    let misspelt = Policy::parse(b"version = 1\nexempt.changes = 'acount'").unwrap_err();
    assert!(misspelt[0].to_string().contains("did you mean \"account\"?"));
}

#[test]
fn warn_and_audit_rules_see_an_update_and_let_it_pass() {
    let modes = policy(&[
        "limit.time.max = '1:00:00'\nmode = 'warn'",
        "limit.time.max = '1:00:00'\nmode = 'audit'",
    ]);
    let answer = updated(&modes, "-t 5", "TimeLimit=90");
    assert_eq!((answer.verdict, summary(&answer).as_str()), (Verdict::Accepted, "hint:a"));
    assert_eq!(Vec::from_iter(answer.findings.iter().map(|f| f.mode)), [Mode::Warn, Mode::Audit]);
    assert_eq!(updated(&modes, "-t 120", "TimeLimit=90").findings, []);
}

#[test]
fn an_exempt_sender_is_not_judged() {
    let policy = parse("exempt.group = 'support'\n[[rule]]\nid = 'a'\nlimit.time.max = '1:00:00'");
    let (job, update) = (stored("-t 5"), scontrol::update(&words("TimeLimit=90")).unwrap());
    let verdict = |group: &str| {
        let sender = Identity { user: None, groups: Some(vec![group.into()]) };
        answer(&policy, &Request::update(&update, Some(&job)).with_sender(&sender)).verdict
    };
    assert_eq!([verdict("support"), verdict("staff")], [Verdict::Accepted, Verdict::Rejected]);
}

#[test]
fn the_stored_job_is_needed_only_for_what_a_rule_reads() {
    let policy = policy(&[
        "limit.gpus.max = 2",
        "require.account = '{job-name}*'",
        "default.time = '1:00:00'",
    ]);
    let is_needed = |keys| policy.bears_on_update(&scontrol::update(&words(keys)).unwrap());
    assert_eq!(
        ["Priority=0", "TimeLimit=5", "Comment=x", "Dependency=singleton"].map(is_needed),
        [false; 4]
    );
    assert_eq!(["Features=a100*3", "Partition=gpu", "JobName=x"].map(is_needed), [true; 3]);
}

#[test]
fn a_bound_that_depends_on_the_job_is_worked_out_again() {
    let by_qos = "limit.time.max.first = [{ when.qos = 'long', value = '7-0' }, '1-0']";
    judges(by_qos, "-q long -t 3-0", &["TimeLimit=5-0"], &["QOS=short", "TimeLimit=8-0"]);
    guards(by_qos, &["'name': 'x'"], &["'qos': 'short'"]);
    let per_gpu = "require.cpus = '>= 2 * {gpus}'";
    judges(per_gpu, "-c 4 --gres=gpu:1", &["Gres=gpu:2"], &["Gres=gpu:3"]);
}

#[test]
fn an_array_keeps_a_throttle_that_a_rule_bounds() {
    let [low, high, none] = [5, 50, 0].map(|most| format!("ArrayTaskThrottle={most}"));
    for rule in [
        "limit.array-throttle.max = 9",
        "require.array-throttle = '<= 9'",
        "set.array-throttle = 5",
    ] {
        judges(rule, "-a 1-99%5", &[&low, "TimeLimit=5"], &[&high, &none]);
    }
    judges("limit.array-size.max = 9", "-a 1-9%2", &[&high, &none], &[]);
    assert_eq!(
        updated(&policy(&["limit.array-throttle.max = 9"]), "-a 1-99%5", &high).messages[0].text,
        "tailor: refused: 50 array elements at once is more than the maximum of 9 array elements at once [a]"
    );
}
