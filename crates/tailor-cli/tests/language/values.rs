//! Values and tests that depend on the job: regular expressions, lists, cases and `choose`.

use std::io;

use tailor_core::{Policy, Release};

use crate::version_2::{self, on_cluster};
use crate::{decide, decide_at, expect, policy};

const FROM_FOLDER: &str =
    "when.chdir.regex = '^/projects/(?<project>[^/]+)'\ndefault.account = '{project|lower}'";

#[test]
fn a_named_group_is_a_placeholder_of_the_whole_rule() {
    let cases =
        [("-D /projects/Bio/x", "account=bio"), ("-D /projects/Bio -A own", ""), ("-D /home", "")];
    expect(&policy(&[FROM_FOLDER]), &cases);

    let rule = "when = [{ job-name.regex = '^x-(?<tag>.+)', gpus = true }, { comment.regex = '#(?<tag>\\w+)' }]
        unless.wckey = '{tag}'
        set = { job-name = 'renamed', comment = '{tag|upper}' }";
    let cases = [
        ("-J x-one --comment=a#two -G1", "job-name=renamed comment=ONE"),
        ("-J x-one --comment=a#two", "job-name=renamed comment=TWO"),
        ("-J x-one --comment=a#two --wckey=two", ""),
    ];
    expect(&policy(&[rule]), &cases);
}

#[test]
fn a_regular_expression_is_unanchored_and_sees_each_value() {
    let cases = [("-p big", "hint:a"), ("-p cpu,big", "hint:a"), ("-p gpu", "")];
    expect(&policy(&["when.partition.regex = 'i'\nhint = 'x'"]), &cases);
    expect(
        &policy(&["require.account = ['x*', { regex = '^P[0-9]+$' }]"]),
        &[("-A p12", ""), ("-A xy", ""), ("-A p1x", "refused:a")],
    );
}

#[test]
fn a_users_text_stays_one_value() {
    let refusal = decide(&policy(&[FROM_FOLDER]), "-D /projects/a,b");
    assert!(
        refusal.messages[0].text.contains(r#"--account from "a,b", which Slurm would not take"#),
        "{refusal:?}"
    );
    for verb in [
        "set.partition",
        "add.partition",
        "add.constraint",
        "set.licenses",
        "add.exclude",
        "set.gpu-type",
    ] {
        let rule = format!("{verb} = '{{comment}}'");
        expect(
            &policy(&[&rule]),
            &[("-G1 --comment=a,b", "refused:a"), ("-G1 --comment=a|b", "refused:a")],
        );
    }
    expect(
        &policy(&["set.gres = 'gpu:{comment}'"]),
        &[("--comment=1,shard:2", "refused:a"), ("--comment=2", "gres=gpu:2")],
    );
    expect(&policy(&["set.wckey = '{comment}'"]), &[("--comment=a,b", "wckey=a,b")]);
    expect(&policy(&["default.constraint = '{comment}'"]), &[("--comment=a,b", "")]);
    let time = "when.comment.regex = 't=(?<span>.*)'\nset.time = '{span}'";
    expect(
        &policy(&[time]),
        &[("--comment=t=90", "time=01:30:00"), ("--comment=t=soon", "refused:a")],
    );
}

fn with_list(text: &'static str) -> Result<Policy, String> {
    let read = |file: &str| {
        if file == "keys.txt" { Ok(text.into()) } else { Err(io::Error::other("gone")) }
    };
    let source = "version = 2\n[[rule]]\nid = 'a'\nrequire.account = { file = 'keys.txt' }";
    Policy::parse_with(source.as_bytes(), &read).map_err(|errors| errors[0].to_string())
}

#[test]
fn a_list_works_as_people_save_it() {
    let cases = [
        ("-A one", ""),
        ("-A two", ""),
        ("-A lab7@gpu", ""),
        ("-A lab0@gpu", "refused:a"),
        ("-A lab7", "refused:a"),
        ("-A keys", "refused:a"),
    ];
    for text in [
        "one\ntwo\nlab*@gpu\n!lab0*\n",
        "\u{feff}# keys\r\n\r\n One \r\ntwo\t# since May\r\nlab*@gpu\r\n!lab0*",
        "one\rtwo\rlab?@gpu\r!lab0@gpu\r",
    ] {
        expect(&with_list(text).unwrap(), &cases);
    }
    expect(&with_list("# nobody yet\n").unwrap(), &[("-A one", "refused:a")]);
    expect(&with_list("!one\n").unwrap(), &[("-A one", "refused:a"), ("-A two", "")]);
    assert!(with_list("").unwrap_err().starts_with("4:28: keys.txt is empty"));
    assert!(
        with_list("one\ntwo, three\n").unwrap_err().contains("keys.txt:2: no `account` can match")
    );
}

#[test]
fn the_first_case_that_holds_gives_a_value_or_a_bound() {
    let bound =
        "limit.time.max = { first = [{ when.qos = 'long', value = '7-00:00:00' }, '1-00:00:00'] }";
    let cases = [
        ("-q long -t 3-0", ""),
        ("-q other -t 3-0", "refused:a"),
        ("-t 3-0", "refused:a"),
        ("-q long -t 8-0", "refused:a"),
    ];
    expect(&policy(&[bound]), &cases);
    let value = "default.qos.first = [{ when.gpus = true, value = 'gpu' }, { when.nodes = '> 1', value = 'mpi' }]";
    expect(
        &policy(&[value]),
        &[("-G2 -N2", "qos=gpu"), ("-N2", "qos=mpi"), ("", ""), ("-G1 -q own", "")],
    );
    let others = [
        "add.constraint.first = [{ when.gpus = true, value = 'fast' }]",
        "set.env.KIND.first = [{ when.gpus = true, value = 'gpu' }, 'cpu']",
        "default.mem-per-gpu.first = [{ when.mig = true, value = 'share' }, '1G']",
    ];
    let cases = [
        ("", "env.KIND=cpu"),
        ("-p gpu --gres=gpu:3g.20gb:1", "constraint=fast env.KIND=gpu mem-per-gpu=125G"),
    ];
    expect(&policy(&others), &cases);
}

#[test]
fn a_table_of_cases_gives_the_exact_amount_to_require() {
    let rule = policy(&["when.gpus = true
        require.cpus.first = [{ when.gpu-type = 'h100', value = '6 * {gpus}' }, '2 * {gpus}']"]);
    let cases = [
        ("-p big --gres=gpu:h100:2 -c12", ""),
        ("-p big --gres=gpu:h100:2 -c4", "refused:a"),
        ("-p big --gres=gpu:h100:2 -c13", "refused:a"),
        ("-p gpu --gres=gpu:2 -c4", ""),
        ("-p gpu --gres=gpu:2 -c12", "refused:a"),
    ];
    expect(&rule, &cases);
    let line = &decide(&rule, "-p big --gres=gpu:h100:2").messages[0].text;
    assert!(line.contains("must have exactly 12 CPUs"), "{line}");
    let no_case = policy(&["require.cpus.first = [{ when.gpus = true, value = 4 }]"]);
    expect(&no_case, &[("-c3", ""), ("-p big -G1 -c3", "refused:a")]);
}

#[test]
fn a_refusal_describes_the_names_that_would_pass() {
    let said = |policy: &Policy, command| decide(policy, command).messages[0].text.clone();
    let named = said(&policy(&["require.job-name.regex = '^x'"]), "-J y");
    assert!(named.contains("must have a name that matches the regular expression `^x`"), "{named}");
    let listed = said(&with_list("one\n").unwrap(), "-A two");
    assert!(listed.contains("must have an account listed in the site's file"), "{listed}");
    let counted = said(&policy(&["require.qos.count = '<= 1'"]), "-q a,b");
    assert!(counted.contains("must have at most 1 value of `qos`"), "{counted}");
    let single = said(&policy(&["limit.switches.max = 1"]), "--switches=2");
    assert!(single.contains("the maximum of 1 switch;"), "{single}");
}

#[test]
fn values_are_counted() {
    expect(
        &policy(&["require.qos.count = 1"]),
        &[("-q a", ""), ("-q a,A", ""), ("-q a,b", "refused:a"), ("", "")],
    );
    let cases = [("--gres=gpu:a:1,gpu:b:1", "refused:a"), ("--gres=gpu:a:2", ""), ("", "")];
    expect(&policy(&["require.gpu-type.count = '<= 1'"]), &cases);
    expect(
        &policy(&["when.exclude.count = '> 3'\nreject = 'x'"]),
        &[("-x n[1-4]", "refused:a"), ("-x n[1-3]", "")],
    );
}

#[test]
fn an_amount_may_be_a_placeholder_with_a_factor() {
    expect(
        &policy(&["require.cpus = '>= 2 * {gpus}'"]),
        &[("-G2 -c4", ""), ("-G2 -c3", "refused:a")],
    );
    expect(&policy(&["default.mem = '8G * {gpus}'"]), &[("-p gpu -G2", "mem=16G"), ("", "")]);
    expect(&policy(&["default.mem = '{share.mem}'"]), &[("-p gpu --gres=gpu:1", "mem=250G")]);
    expect(
        &policy(&["limit.cpus.max = '{gpus} * 4'\nclamp = true"]),
        &[("-p gpu -G2 -n1 -c16", "cpus-per-task=8")],
    );
}

#[test]
fn an_amount_is_held_to_a_multiple() {
    let rule = "limit.cpus-per-task = { multiple-of = 4, max = 10 }";
    expect(&policy(&[rule]), &[("-c8", ""), ("-c6", "refused:a"), ("-c13", "refused:a")]);
    let cases = [("-n1 -c6", "cpus-per-task=8"), ("-n1 -c9", "cpus-per-task=8"), ("-n1 -c4", "")];
    expect(&policy(&[&format!("{rule}\nclamp = true")]), &cases);
    let line = &decide(&policy(&[rule]), "-c6").messages[0].text;
    assert!(line.contains("use --cpus-per-task=8"), "{line}");
}

const ROUTE: &str =
    "choose.partition.first = ['short', { value = 'bigmem', when.mem = '>= 200G' }, 'long*', 's*']";

#[test]
fn a_job_gets_the_first_value_that_suits_it() {
    let cases = [
        ("-A physics -t 60", "partition=short"),
        ("-A physics -t 60 --mem=300G", "partition=bigmem"),
        ("-A physics -t 2-0 --mem=1G", "partition=long"),
        ("-A physics -t 5-0 --mem=1G", "partition=longer"),
        // Only the hidden partition would take it.
        ("-A physics -t 9-0 --mem=1G", "refused:a"),
        ("-A physics -t 60 -p long", ""),
        ("-A physics -t 2-0 -p short", "refused:a"),
        ("-A physics -t 60 -p bigmem --mem=1G", "refused:a"),
        ("-A physics -t 9-0 -p gpu", ""),
    ];
    version_2::expect(2, &[ROUTE], &cases);
    version_2::expect(1, &[ROUTE], &cases);
    version_2::expect(
        2,
        &["choose.partition.all = ['*']"],
        &[("-A physics -t 2-0", "partition=gpu,long,longer")],
    );
    version_2::expect(
        2,
        &["choose.qos.first = ['*']"],
        &[("-t 60", "qos=class"), ("-t 180", "qos=normal")],
    );
    version_2::expect(
        2,
        &["choose.account.first = ['*']"],
        &[("-q class", "account=teaching"), ("", "account=physics")],
    );
    let cases = [
        ("-p gpu --gres=gpu:2", "gres=gpu:a100:2"),
        ("-p gpu --gres=gpu:6", "gres=gpu:1g.6gb:6"),
        ("", ""),
    ];
    version_2::expect(2, &["choose.gpu-type.first = ['a100', '*']"], &cases);
}

#[test]
fn a_value_that_does_not_suit_is_refused_with_those_that_do() {
    let (policy, site) = on_cluster(2, &[ROUTE]);
    let answer =
        decide_at(Release::new(24, 11), &policy, &site, "-A physics -t 2-0 -p short --mem=1G");
    assert_eq!(
        answer.messages[0].text,
        "tailor: refused: partition `short` does not suit this job; these do: long, longer; use --partition=long [a]"
    );
}

#[test]
fn a_partitions_own_default_does_not_draw_a_job_to_it() {
    // Without `--mem`, a job in bigmem would get the whole of a large node.
    version_2::expect(2, &[ROUTE], &[("-A physics -t 1-0", "partition=long")]);
}

#[test]
fn a_name_that_may_be_new_is_left_to_slurm() {
    version_2::expect(2, &[ROUTE], &[("-A new -t 60", "partition=short"), ("-A new -p long", "")]);
    version_2::expect(2, &["choose.partition.first = ['gone', 'long']"], &[("", "partition=long")]);
}

#[test]
fn a_job_that_no_value_suits_is_told_why() {
    let (policy, site) = on_cluster(2, &[ROUTE]);
    let answer = decide_at(Release::new(24, 11), &policy, &site, "-A physics -t 9-0");
    assert_eq!(
        answer.messages[0].text,
        "tailor: refused: no `partition` that the site offers suits this job: partition longer allows 7-00:00:00 and it asks for 9-00:00:00 [a]"
    );
}

#[test]
fn a_list_with_exceptions_is_named_once() {
    let refusal = decide(&with_list("lab*\n!lab0\n").unwrap(), "-A lab0");
    assert_eq!(refusal.messages[0].text.matches("keys.txt").count(), 1, "{refusal:?}");
}

#[test]
fn without_a_cluster_any_value_might_suit() {
    expect(
        &policy(&[ROUTE]),
        &[("-t 9-0", "partition=short"), ("-p long1", ""), ("-p bigmem --mem=1G", "refused:a")],
    );
    expect(&policy(&["choose.partition.first = ['long*']"]), &[("", "")]);
}

#[test]
fn each_mistake_says_what_to_write() {
    let mistakes = [
        "when.chdir.regex = '(?<=x)y'\nhint = 'x'",
        "when.chdir.regex = '(x{1000}){1000}'\nhint = 'x'",
        "when.chdir.regex = '(?<account>.*)'\nhint = 'x'",
        "when.chdir.regex = '(?<project>.*)'\nhint = '{projet} {project|title}'",
        "when.chdir.regex = '(?<project>.*)'\nhint = '{project|title}'",
        "unless.chdir.regex = '(?<project>.*)'\nhint = '{project}'",
        "require.qos = { regexp = 'x' }",
        "require.qos = { file = 'missing.txt' }",
        "require.qos.count = 'one'",
        "default.qos.first = ['a', { when.gpus = true, value = 'b' }]",
        "default.qos.first = [{ when.gpus = true }]",
        "default.time.first = [{ when.gpus = true, value = '2h' }]",
        "default.mem = '2 * {gpus}'",
        "default.ntasks = '{mem}'",
        "default.ntasks = '{gpus} + 1'",
        "limit.cpus.multiple-of = 0",
        "choose.qos.all = ['a']",
        "choose.time.first = ['a']",
        "choose.partition = ['a']",
        "when.mail-type = 'END,FAIL'\nhint = 'x'",
    ];
    let error = |rule: &&str| {
        let errors = Policy::parse(format!("version = 2\n[[rule]]\nid = 'a'\n{rule}").as_bytes())
            .unwrap_err();
        format!("{}\n    {}\n", rule.replace('\n', " ⏎ "), errors[0])
    };
    insta::assert_snapshot!(String::from_iter(mistakes.iter().map(error)));
}
