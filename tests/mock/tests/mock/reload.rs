//! The policy file in every state that an editor, a tool or a crash can leave it in.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::symlink;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use tailor_mock::{Reply, Slurmctld};
use tailor_testkit::wait_for;

use crate::{PLAIN_JOB, make_fifo, policy_of};

const LOADED: &str = "tailor: loaded ";
const ERROR: &str = "error: tailor: ";
const BROKEN: &str = "version = 1\n\n[[rule]]\nid = \"r1\"\nhnit = \"oops\"\n";
const COPY: &str = "state/tailor.last-good.toml";

/// A policy that leaves `mark` on every job, by two rules.
fn marking(mark: &str) -> String {
    let set = |option| format!("set = {{ {option} = \"{mark}\" }}");
    policy_of(&[&set("comment"), &set("wckey")]) + "# the end\n"
}

/// The mark of the policy in force.
fn mark(slurmctld: &Slurmctld) -> String {
    let mut job = slurmctld.job(PLAIN_JOB);
    assert_eq!(slurmctld.submit(&mut job).code, 0);
    assert_eq!(job.text("comment"), job.text("wckey"), "judged by parts of two policies");
    job.text("comment").unwrap_or("none").to_owned()
}

fn wait_for_mark(slurmctld: &Slurmctld, expected: &str) {
    wait_for(expected, || (mark(slurmctld) == expected).then_some(()));
}

#[test]
fn a_policy_is_followed_through_an_edit_a_rename_and_a_link() {
    let slurmctld = Slurmctld::with_policy(&marking("first"));
    let path = |name| slurmctld.path(name);
    assert_eq!(mark(&slurmctld), "first");

    fs::write(path("etc/tailor.toml"), marking("edit")).unwrap();
    wait_for_mark(&slurmctld, "edit");
    slurmctld.write_policy(&marking("name"));
    wait_for_mark(&slurmctld, "name");

    fs::write(path("target.toml"), marking("link")).unwrap();
    symlink("../target.toml", path("etc/link")).unwrap();
    fs::rename(path("etc/link"), path("etc/tailor.toml")).unwrap();
    wait_for_mark(&slurmctld, "link");
    fs::write(path("target.toml"), marking("behind-the-link")).unwrap();
    wait_for_mark(&slurmctld, "behind-the-link");
    assert_eq!(slurmctld.count_in_log(ERROR), 0);
}

#[test]
fn no_bad_file_replaces_a_good_policy_and_each_is_logged_once() {
    let good = marking("good");
    let slurmctld = Slurmctld::with_policy(&good);
    let (path, draft) = (slurmctld.path("etc/tailor.toml"), slurmctld.path("etc/draft"));
    let install = || fs::rename(&draft, &path).unwrap();
    let write = |text: &str| slurmctld.write_policy(text);
    let faults: [(&dyn Fn(), &str); 8] = [
        (&|| write(BROKEN), "tailor.toml:5:1: "),
        (&|| write(""), "tailor.toml"),
        (&|| write("version = 1\n"), "it has no rule"),
        (&|| write(&good[..good.len() - 4]), "stops in the middle of a line"),
        (&|| fs::remove_file(&path).unwrap(), "No such file"),
        (&|| symlink("tailor.toml", &path).unwrap(), "Too many levels of symbolic links"),
        (
            &|| {
                make_fifo(&draft);
                install();
            },
            "not a regular file",
        ),
        (
            &|| {
                File::create(&draft).unwrap().set_len(1 << 36).unwrap();
                install();
            },
            "larger than 1 MiB",
        ),
    ];
    for ((cause_fault, cause), count) in faults.iter().zip(1..) {
        cause_fault();
        let line = slurmctld.wait_for_log(ERROR, count);
        assert!(line.contains(cause), "{line}");
        assert!(line.ends_with("; the last good policy stays in force"), "{line}");
        assert_eq!(mark(&slurmctld), "good");
        assert_eq!(fs::read_to_string(slurmctld.path(COPY)).unwrap(), good);
    }

    slurmctld.write_policy(&good);
    slurmctld.wait_for_log(LOADED, 2);
    assert_eq!(slurmctld.count_in_log(ERROR), faults.len());
}

#[test]
fn a_file_is_not_taken_while_its_writer_has_it_open() {
    let slurmctld = Slurmctld::with_policy(&marking("old"));
    let new = marking("new");
    let (first_rule, second_rule) = new.split_at(new.rfind("[[rule]]").unwrap());

    let mut file = File::create(slurmctld.path("etc/tailor.toml")).unwrap();
    file.write_all(first_rule.as_bytes()).unwrap();
    slurmctld.wait_for_log("is still being written", 1);
    assert_eq!(mark(&slurmctld), "old");

    file.write_all(second_rule.as_bytes()).unwrap();
    drop(file);
    wait_for_mark(&slurmctld, "new");
}

#[test]
fn a_rule_that_is_off_is_not_counted_as_in_force() {
    let policy = policy_of(&["hint = \"one\"", "hint = \"two\"\nmode = \"off\""]);
    assert!(Slurmctld::with_policy(&policy).wait_for_log(LOADED, 1).ends_with(": 1 rule in force"));
}

#[test]
fn removing_the_last_rule_is_not_mistaken_for_a_cut() {
    let long = policy_of(&["hint = \"one\"", "hint = \"two\""]);
    let slurmctld = Slurmctld::with_policy(&long);
    slurmctld.write_policy(policy_of(&["hint = \"one\""]).trim_end());
    assert!(slurmctld.wait_for_log(LOADED, 2).ends_with(": 1 rule in force"));
}

#[test]
fn a_restart_takes_the_file_if_it_is_good_and_else_the_copy() {
    let mut slurmctld = Slurmctld::with_policy(&marking("first"));
    for (text, expected) in [
        (BROKEN.to_owned(), "first"),
        ("version = 1\n".to_owned(), "first"),
        (marking("second"), "second"),
        (String::new(), "second"),
    ] {
        slurmctld.stop();
        slurmctld.write_policy(&text);
        slurmctld.start();
        assert_eq!(mark(&slurmctld), expected, "{text}");
    }
    assert_eq!(slurmctld.count_in_log(ERROR), 3);
}

#[test]
fn without_any_good_policy_jobs_pass_until_there_is_one() {
    let mut slurmctld = Slurmctld::stopped();
    fs::write(slurmctld.path(COPY), BROKEN).unwrap();
    make_fifo(&slurmctld.path("etc/tailor.toml"));
    slurmctld.start();
    assert_eq!(slurmctld.count_in_log("no policy is in force, jobs pass unchanged"), 1);
    assert_eq!(slurmctld.submit(&mut slurmctld.job(PLAIN_JOB)), Reply::SILENT);

    slurmctld.write_policy(&marking("late"));
    wait_for_mark(&slurmctld, "late");
}

#[test]
fn a_copy_that_cannot_be_saved_is_logged_once_and_saved_later() {
    let slurmctld = Slurmctld::with_policy(&marking("first"));
    fs::remove_dir_all(slurmctld.path("state")).unwrap();
    slurmctld.write_policy(&marking("second"));
    slurmctld.wait_for_log("cannot save the last good copy", 1);
    assert_eq!(mark(&slurmctld), "second");

    fs::create_dir(slurmctld.path("state")).unwrap();
    let copy = wait_for("the copy", || fs::read_to_string(slurmctld.path(COPY)).ok());
    assert_eq!(copy, marking("second"));
    assert_eq!(slurmctld.count_in_log(ERROR), 1);
}

#[test]
fn concurrent_jobs_each_see_one_whole_policy() {
    let slurmctld = Slurmctld::with_policy(&marking("0"));
    let is_over = AtomicBool::new(false);
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                while !is_over.load(Ordering::Relaxed) {
                    assert_ne!(mark(&slurmctld), "none");
                }
            });
        }
        let rewriter = scope.spawn(|| {
            for next in ["1", "2", "3"] {
                fs::write(slurmctld.path("etc/tailor.toml"), marking(next)).unwrap();
                wait_for_mark(&slurmctld, next);
            }
        });
        let outcome = rewriter.join();
        is_over.store(true, Ordering::Relaxed);
        outcome.unwrap();
    });
}

#[test]
fn a_list_is_followed_and_kept_as_a_part_of_the_policy() {
    let listed = "when.job-name.file = 'names.txt'\nset = { comment = 'listed', wckey = 'listed' }";
    let mut slurmctld = Slurmctld::stopped();
    let list = slurmctld.path("etc/names.txt");
    fs::write(&list, "no-such-name\n").unwrap();
    slurmctld.write_policy(&policy_of(&[listed]));
    slurmctld.start();
    assert_eq!(mark(&slurmctld), "none");

    fs::write(&list, "no-such-name\r\n*\r\n").unwrap();
    wait_for_mark(&slurmctld, "listed");

    fs::write(&list, b"\xff\xfen\0").unwrap();
    assert!(slurmctld.wait_for_log(ERROR, 1).contains("cannot read names.txt"));
    fs::remove_file(&list).unwrap();
    slurmctld.wait_for_log(ERROR, 2);
    assert_eq!(mark(&slurmctld), "listed");

    slurmctld.stop();
    slurmctld.start();
    assert_eq!(mark(&slurmctld), "listed");
    fs::write(&list, "no-such-name\n").unwrap();
    wait_for_mark(&slurmctld, "none");

    slurmctld.stop();
    let kept = File::create(slurmctld.path("state/tailor.last-good.lists.json"));
    kept.unwrap().set_len(1 << 40).unwrap();
    fs::write(&list, "*\n").unwrap();
    slurmctld.start();
    assert_eq!(mark(&slurmctld), "listed");
}
