//! `tailor explain`

use tailor_cli::policy_file::SHIPPED;

use crate::sandbox::{POLICY, Sandbox};

#[test]
fn writes_the_page_in_english() {
    insta::assert_snapshot!(Sandbox::new().run("explain site.toml").exits(0).stdout);
}

#[test]
fn writes_the_page_in_french_if_asked_or_if_the_policy_is() {
    let sandbox = Sandbox::new().file("fr.toml", format!("language = 'fr'\n{POLICY}"));
    let page = sandbox.run("explain --language fr site.toml").exits(0).stdout;
    assert_eq!(sandbox.run("explain fr.toml").stdout, page);
    insta::assert_snapshot!(page);
}

#[test]
fn follows_the_locale_only_where_the_policy_does() {
    let sandbox = Sandbox::new().file("auto.toml", format!("language = 'auto'\n{POLICY}"));
    let page = |args| sandbox.command(args).env("LANG", "fr_FR.UTF-8").output().unwrap().stdout;
    assert_eq!(page("explain auto.toml"), page("explain --language fr auto.toml"));
    assert_eq!(page("explain site.toml"), page("explain --language en site.toml"));
}

#[test]
fn rules_that_users_never_meet_are_left_out_and_named() {
    let run = Sandbox::new().run("explain site.toml");
    assert!(!run.stdout.contains("mps-exclusive") && run.stderr.contains("mps-exclusive"));
}

#[test]
fn a_policys_text_is_not_taken_for_markup() {
    let policy = "version = 1\n[[pool]]\nname = 'a|b'\n[[rule]]\nid = 'r'\nhint = 'write <name> or *, as in `a_*`'";
    let page = Sandbox::new().file("p.toml", policy).run("explain p.toml").exits(0).stdout;
    assert!(page.contains(r"`a\|b`") && page.contains(r"\<name> or \*, as in `a_*`"), "{page}");
}

#[test]
fn every_shipped_policy_has_a_page_in_both_languages() {
    for (name, _) in SHIPPED {
        let page = |language| {
            Sandbox::new().run(&format!("explain --language {language} {name}")).exits(0).stdout
        };
        assert_ne!(page("en"), page("fr"));
    }
}

#[test]
fn every_verb_has_words_whether_it_enforces_or_warns() {
    let verbs = [
        "when = [{ account = '*@a100', pool = '!a100' }, { gpus = '> 4' }]\nreject = 'use {partition} (--partition)'",
        "set = { qos = false, exclusive = true, gpu-type = 'a100', env.A = 'b', mps-daemon = true }",
        "default = { time = '1:00:00', nice = 10 }\nquiet = true",
        "add = { constraint = 'ib' }\nmessage = { en = 'it is faster', fr = \"c'est plus rapide\" }",
        "limit = { cpus-per-gpu = { min = 2, max = 'share' } }\nclamp = true",
    ];
    let pages = [("enforce", "en"), ("enforce", "fr"), ("warn", "en"), ("warn", "fr")].map(
        |(mode, language)| {
            let rules = verbs
                .iter()
                .enumerate()
                .map(|(n, verb)| format!("[[rule]]\nid = 'r{n}'\n{verb}\n"));
            let policy =
                format!("version = 1\ndefault-mode = '{mode}'\n{}", Vec::from_iter(rules).concat());
            let run = Sandbox::new()
                .file("p.toml", policy)
                .run(&format!("explain --language {language} p.toml"));
            let page = run.exits(0).stdout;
            page[page.find("### ").unwrap()..].replace("\n\n", "\n")
        },
    );
    insta::assert_snapshot!(pages.join("\n"));
}

/// The rules of a page in English, then in French.
fn rules_in_both_languages(sandbox: &Sandbox, policy: &str) -> String {
    let rules = |(language, heading)| {
        let page = sandbox.run(&format!("explain --language {language} {policy}")).exits(0).stdout;
        page[page.find(heading).unwrap()..].replace("\n\n", "\n")
    };
    [("en", "## Rules"), ("fr", "## Règles")].map(rules).join("\n")
}

#[test]
fn the_largest_shipped_policy_reads_well() {
    insta::assert_snapshot!(rules_in_both_languages(&Sandbox::new(), "jean-zay"));
}

#[test]
fn a_test_is_worded_by_its_stance_wherever_that_comes_from() {
    for (test, may, must) in [
        ("partition = 'a'", "could run in the partition `a`", "can run only in the partition `a`"),
        (
            "pool = '!a'",
            "could run on a kind of node other than `a`",
            "can run only on kinds of node other than `a`",
        ),
        ("constraint = 'a'", "mentions the feature `a`", "requires the feature `a`"),
        ("gpu-type = 'a'", "asks for a GPU of type `a`", "asks only for GPUs of type `a`"),
        (
            "reservation = 'a'",
            "names the reservation `a`",
            "names the reservation `a` and no other",
        ),
        ("mig = true", "could get a MIG slice", "is sure to get a MIG slice"),
        ("mig = false", "could run without a MIG slice", "cannot get a MIG slice"),
    ] {
        let policy = format!(
            "version = 1\n\
             [[rule]]\nid = 'usual'\nwhen.{test}\nunless.{test}\nrequire.{test}\n\
             [[rule]]\nid = 'stated'\nwhen.must.{test}\nunless.may.{test}\nrequire.may.{test}\n"
        );
        let page = Sandbox::new().file("p.toml", policy).run("explain p.toml").exits(0).stdout;
        for (when, others) in [(may, must), (must, may)] {
            let rule = format!(
                "any job that {when}.\n- **Except** when it {others}.\n\
                 - **Effect:** the job is refused unless it {others}.\n"
            );
            assert!(page.contains(&rule), "{rule}\n{page}");
        }
    }
}

#[test]
fn what_the_shipped_policies_do_not_use_has_words_too() {
    let policy = "
        version = 1
        exempt = [{ user = 'root' }, { group = 'admins', interactive = true }]
        [[rule]]
        id = 'amounts'
        when = [{ mem = '0' }, { gpus = '< 2', nodes = '!= 1' }, { may.mem = '> share' }, { cpus = false }]
        limit = { time = { min = '0:01:00', max = '1-12:30:00' } }
        [[rule]]
        id = 'names'
        when = { chdir = '/home/{user}/*', group = '!staff', loads = '!gcc*' }
        require = [{ account = ['a', 'b', 'c'] }, { qos = true, must.qos = 'long' }]
        [[rule]]
        id = 'not-given'
        require = { time = '<= 1:00:00', mem = '!= 0', requeue = false }
        [[rule]]
        id = 'removals'
        set = { mem = false, exclusive = false, gpu-type = false, env.A = false, requeue = false }
    ";
    let sandbox = Sandbox::new().file("p.toml", policy);
    insta::assert_snapshot!(rules_in_both_languages(&sandbox, "p.toml"));
}
