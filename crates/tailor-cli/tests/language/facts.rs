//! The facts and options beyond a job's size and place.

use crate::{decide, expect, policy};

#[test]
fn an_output_file_has_its_whole_path_and_slurms_name_by_default() {
    let cases = [
        ("", "comment=/home/alice/slurm-%j.out /home/alice/slurm-%j.out"),
        ("-D /scratch -o ./logs/a", "comment=/scratch/logs/a /scratch/logs/a"),
        ("-a 1-2 -e /tmp/e", "comment=/home/alice/slurm-%A_%a.out /tmp/e"),
    ];
    expect(&policy(&["set.comment = '{output} {error}'"]), &cases);
    let cases = [("", "hint:a"), ("-D /scratch", ""), ("srun", "")];
    expect(&policy(&["when.output = '/home/*'\nhint = 'x'"]), &cases);
    expect(&policy(&["require.output = true"]), &[("", "refused:a"), ("-o x", "")]);
}

#[test]
fn mail_events_are_matched_one_by_one() {
    let cases = [
        ("--mail-type=ALL", "hint:a"),
        ("--mail-type=begin,end", "hint:a"),
        ("--mail-type=NONE", ""),
        ("", ""),
    ];
    expect(&policy(&["when.mail-type = 'end'\nhint = 'x'"]), &cases);
    expect(
        &policy(&["when.mail-type = 'ALL'\nhint = 'x'"]),
        &[("--mail-type=all", "hint:a"), ("--mail-type=END", "")],
    );
    expect(
        &policy(&["set.mail-type = ['fail', 'END']"]),
        &[("", "mail-type=END,FAIL"), ("--mail-type=FAIL,END", "")],
    );
    expect(&policy(&["default.mail-user = '{user}@site.fr'"]), &[("", "mail-user=alice@site.fr")]);
}

#[test]
fn plain_numbers_are_amounts() {
    expect(
        &policy(&["limit.tmp.max = '10G'\nclamp = true"]),
        &[("--tmp=20G", "tmp=10G"), ("--tmp=1G", ""), ("", "")],
    );
    expect(
        &policy(&["limit.nice.min = 0"]),
        &[("--nice=-5", "refused:a"), ("--nice=5", ""), ("", "")],
    );
    expect(&policy(&["set.nice = '10 * {gpus}'"]), &[("-G2", "nice=20")]);
    expect(
        &policy(&["require.cores-per-socket = '<= 8'"]),
        &[("-B 2:16", "refused:a"), ("--cores-per-socket=8", ""), ("", "")],
    );
    expect(
        &policy(&["require.threads-per-core = 1"]),
        &[("-p gpu", "refused:a"), ("-p gpu --hint=nomultithread", ""), ("", "")],
    );
    let cases = [
        ("--gres=gpu:4 -c2", "refused:a"),
        ("--gres=gpu:4 -n2 -c2 -N1", ""),
        ("--gres=gpu:4 --mincpus=4", ""),
    ];
    expect(&policy(&["require.cpus-per-node = '>= {gpus-per-node}'"]), &cases);
    expect(
        &policy(&["limit.shards.max = 4"]),
        &[("-N3 --gres=shard:2", "refused:a"), ("--gres=shard:4", "")],
    );
}

#[test]
fn switches_are_counted_and_the_network_option_is_read() {
    let cases = [
        ("", "switches=1"),
        ("--switches=2@10:00", ""),
        ("SBATCH_REQ_SWITCH=3", ""),
        ("srun --network=single", ""),
        ("SBATCH_NETWORK=single", ""),
        ("--network=other", "switches=1"),
    ];
    expect(&policy(&["unless.network = 'single'\ndefault.switches = 1"]), &cases);
    let cases = [("--switches=3@10", "refused:a"), ("--switches=2", ""), ("", "")];
    expect(&policy(&["limit.switches.max = 2"]), &cases);
    let cases = [("--network=a --switches=2", "comment=a 2")];
    expect(&policy(&["set.comment = '{network} {switches}'"]), &cases);
}

#[test]
fn a_large_array_gets_a_throttle() {
    let rule = policy(&["limit.array-throttle.max = 50\nclamp = true"]);
    let cases = [
        ("-a 1-1000", "array-throttle=50 array=1-1000%50"),
        ("-a 1-1000%80", "array-throttle=50 array=1-1000%50"),
        ("-a 1-1000%10", ""),
        ("-a 1-20", ""),
        ("", ""),
    ];
    expect(&rule, &cases);
    assert!(
        decide(&rule, "-a 1-99").messages[0].text.starts_with("tailor: added --array=1-99%50: ")
    );
    expect(
        &policy(&["default.array-throttle = 5"]),
        &[("-a 1-9", "array-throttle=5 array=1-9%5"), ("-a 1-9%7", ""), ("", "")],
    );
}

#[test]
fn each_licence_is_counted() {
    let cases =
        [("-L abaqus:9,matlab:3", "licenses=abaqus:9,matlab:2"), ("-L matlab", ""), ("", "")];
    expect(&policy(&["limit.license-count.matlab.max = 2\nclamp = true"]), &cases);
    let cases = [
        ("-L matlab:3,abaqus", "licenses=matlab:2,abaqus"),
        ("-L matlab|abaqus", "licenses=matlab:2|abaqus"),
        ("-L ansys|abaqus", "refused:a"),
    ];
    expect(&policy(&["set.license-count.matlab = 2"]), &cases);
    let rule = "when.license-count.abaqus = true\nset.license-count.abaqus = '2 * {ntasks}'";
    expect(&policy(&[rule]), &[("-n4 -L abaqus", "licenses=abaqus:8"), ("-n4 -L matlab", "")]);
    expect(&policy(&["set.comment = '{license-count.a@db}'"]), &[("-L a@db:7", "comment=7")]);
}

#[test]
fn given_holds_what_was_typed_and_not_what_rules_added() {
    let rules =
        ["default.mem-per-cpu = '1G'\nquiet = true", "when.given = 'mem-per-cpu'\nhint = 'x'"];
    let cases = [("", "mem-per-cpu=1G"), ("--mem-per-cpu=2G", "hint:b"), ("--mem=2G", "")];
    expect(&policy(&rules), &cases);
    let cases = [("-n4", "hint:a"), ("-N2 --ntasks-per-node=2", ""), ("-G2 --gpus-per-task=1", "")];
    expect(&policy(&["when.given = 'ntasks'\nhint = 'x'"]), &cases);
}

#[test]
fn the_manual_lists_the_options_that_can_be_told_apart() {
    let manual = include_str!("../../../../docs/policy.md");
    let listed = manual.lines().find(|line| line.starts_with("`given` holds")).unwrap();
    for option in tailor_core::tellable_options() {
        assert!(listed.contains(&format!("`{option}`")), "{option}");
    }
}
