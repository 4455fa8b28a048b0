//! Users' and groups' names, from a user database that is not always well.

use tailor_mock::{Slurmctld, UserDatabase};
use tailor_testkit::wait_for;

use crate::{PLAIN_JOB, policy_of};

const FAULT: &str = "error: tailor: cannot look up users";

fn greets(slurmctld: &Slurmctld, uid: u64) -> bool {
    let reply = slurmctld.submit(slurmctld.job(PLAIN_JOB).set_number("user_id", uid));
    assert_eq!(reply.code, 0);
    reply.rules() == ["r1"]
}

/// On a loaded machine even a working database can miss the plugin's deadline.
fn wait_for_greeting(slurmctld: &Slurmctld, uid: u64) {
    wait_for("the name", || greets(slurmctld, uid).then_some(()));
}

fn greeting(selector: &str) -> Slurmctld {
    Slurmctld::with_policy(&policy_of(&[&format!("when = {{ {selector} }}\nhint = \"hello\"")]))
}

#[test]
fn nothing_is_looked_up_unless_a_rule_needs_it() {
    let mut slurmctld = greeting("partition = \"main\"");
    assert!(greets(&slurmctld, 7));
    slurmctld.stop();
    assert_eq!(slurmctld.user_lookups(), 0);
}

#[test]
fn a_name_is_looked_up_once() {
    let slurmctld = greeting("user = \"user7\"");
    (0..20).for_each(|_| wait_for_greeting(&slurmctld, 7));
    assert_eq!(slurmctld.user_lookups(), 1);
    assert!(!greets(&slurmctld, 8));
}

#[test]
fn primary_and_further_groups_count() {
    wait_for_greeting(&greeting("group = \"group7\""), 7);
    wait_for_greeting(&greeting("group = \"group100\""), 7);
}

#[test]
fn a_uid_without_an_account_matches_no_name() {
    let slurmctld = greeting("user = \"*\"");
    slurmctld.set_user_database(UserDatabase::Empty);
    assert!(!greets(&slurmctld, 7));
}

#[test]
fn jobs_flow_while_the_database_hangs() {
    let slurmctld = greeting("user = \"user*\"");
    wait_for_greeting(&slurmctld, 7);

    slurmctld.set_user_database(UserDatabase::Hanging);
    assert!((1000..3000).all(|uid| !greets(&slurmctld, uid)));
    assert!(greets(&slurmctld, 7), "the cache still serves");
    assert_eq!(slurmctld.count_in_log(FAULT), 1 + slurmctld.count_in_log("looked up again"));

    slurmctld.set_user_database(UserDatabase::Working);
    wait_for_greeting(&slurmctld, 2999);
    assert!(slurmctld.user_lookups() < 300, "the queue of lookups is bounded");
}

#[test]
fn a_failing_database_is_logged_once() {
    let slurmctld = greeting("user = \"user*\"");
    slurmctld.set_user_database(UserDatabase::Failing);
    assert!((1..20).all(|uid| !greets(&slurmctld, uid)));
    slurmctld.wait_for_log(FAULT, 1);
    assert_eq!(slurmctld.count_in_log(FAULT), 1);
}
