//! What the commands say of a rule that could not know.

use serde_json::{Value, json};

use crate::report::LOG;
use crate::sandbox::Sandbox;

fn sandbox() -> Sandbox {
    let open = "version = 1\n[[rule]]\nid = 'lab'\nrequire.account = 'lab'\n";
    let closed = format!("{open}on-unknown = 'reject'\n");
    let warning = format!("{closed}mode = 'warn'\n");
    Sandbox::new().file("open.toml", open).file("closed.toml", closed).file("warn.toml", warning)
}

#[test]
fn check_says_what_was_not_known() {
    let cause = "the request does not say which --account it will have";
    for (policy, code, verdict) in
        [("open", 0, "passed in doubt:"), ("closed", 1, "the request does not pass, as")]
    {
        let run = sandbox().run(&format!("check -v --policy {policy}.toml -- -n1")).exits(code);
        assert!(run.stdout.contains(&format!("{verdict} {cause}")), "{run:?}");
    }
    let known = sandbox().run("check -v --policy closed.toml -- -A lab").exits(0);
    assert!(known.stdout.contains("it already holds"), "{known:?}");
}

#[test]
fn explain_tells_users_of_a_rule_that_fails_closed() {
    let in_doubt = |policy| {
        let page = sandbox().run(&format!("explain {policy}.toml")).exits(0).stdout;
        let start = "- **In doubt:** if the cluster cannot tell whether the job keeps this rule, ";
        page.lines().find_map(|line| Some(line.strip_prefix(start)?.to_owned()))
    };
    let expected = [None, Some("the job is refused.".into()), Some("you get a hint.".into())];
    assert_eq!(["open", "closed", "warn"].map(in_doubt), expected);
}

#[test]
fn report_counts_the_passes_in_doubt() {
    let line = |unknown: Value| {
        let mut record: Value = serde_json::from_str(LOG.lines().next().unwrap()).unwrap();
        record["unknown"] = unknown;
        format!("{record}\n")
    };
    let sandbox = sandbox().file("log", line(json!(["lab", "short"])) + &line(json!(["lab"])));
    let said = |args| {
        let text = sandbox.run(args).exits(0).stdout;
        let end = " pass because something was unknown.";
        Vec::from_iter(text.lines().filter_map(|line| line.strip_suffix(end))).join(", ")
    };
    assert_eq!(said("report log"), "lab let 2 requests, short let 1 request");
    assert_eq!(said("report --rule short log"), "short let 1 request");
    assert_eq!(sandbox.run("report --json log").json()["unknown"], json!({ "lab": 2, "short": 1 }));
}
