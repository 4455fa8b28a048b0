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
