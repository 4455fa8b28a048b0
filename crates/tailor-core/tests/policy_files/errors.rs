//! What an administrator is told about a file that is not a policy.

use std::fmt::Write;

use tailor_core::Policy;

const GOOD: &str = "version = 1\n\n[[rule]]\nid = \"a\"\ndefault = { mem = \"16G\" }\nmessage = \"\"\"\nun défaut\n\"\"\"\n";

fn errors(source: impl AsRef<[u8]>) -> Vec<String> {
    Policy::parse(source.as_ref()).unwrap_err().iter().map(ToString::to_string).collect()
}

#[test]
fn each_mistake_gets_its_place_and_a_suggestion() {
    let tops = [
        "",
        "language = 'en'",
        "version = 3",
        "version = 1\nlangauge = 'en'\ndefault-mode = 'dry-run'\ndecision-log = 'log'",
        "version = 1\naliases.a = 'b'",
        "version = 1\n[rule]\nid = 'a'",
        "version = 1\n[[rules]]\nid = 'a'",
        "version = 1\nlanguage = “en”",
        "version = 1\n[[pool]]\nname = 'a'\nmem = 500G",
        "version = 1\n[[pool]]\npartition = 'a'\ncores = 0\nmem = 500\nfeatures = 'a,b'",
        "version = 1\n[[pool]]\nname = 'a'\nmig-share = 'memory'\nshare.1g.5gb = { mem = '1G' }",
        "version = 1\n[[rule]]\nid = 'a'\nhint = 'x'\n[[rule]]\nid = 'a'\nhint = 'y'\nlanguage = 'fr'",
        "version = 1\n[[rule]]\nid = '1'\nhint = 'x'\n[[rule]]\nid = 'gpu-alias'\nhint = 'x'",
    ];
    let rules = [
        "",
        "defualt = { mem = '1G' }",
        "hint = 'x'\nreject = 'y'",
        "hint = 'x'\nclamp = true\nquiet = true\nmessage = 'y'",
        "hint = { en = '{jobname}', de = 'x', fr = 'a } b' }",
        "when = { gpu = true, mig = 'true', constraint = 'a&b' }\nunless = {}\nhint = 'x'",
        "when = [{ time = '> 90' }, { time = '> 2h' }, { gpus = 'share' }, { mem = '< 25%' }]\nhint = 'x'",
        "when = { gres = 'gpu:a100:1', licenses = 'matlab:2', runs = '/bin/sh *' }\nhint = 'x'",
        "default = { mem = '16 G' }",
        "default = { mem = '16Go' }",
        "default = { mem = '1.5GiB' }",
        "default = { mem = '1,500M' }",
        "default = { mem = '1G', mem-per-cpu = '1G' }",
        "default = { cpus = 4, cpus_per_task = 4, qos = false, nodes = 0 }",
        "set = { constraint = 'a b', gres = 'gpu:', env.1X = 'y', nice = 'low' }",
        "add = { qos = 'a', constraint = '(a|b)&c' }",
        "limit = { time = '1:00:00', mem = { min = '2G', max = '1G' }, gpus = { maximum = 1 } }",
    ];
    let mut transcript = String::new();
    let rules = rules.iter().map(|rule| format!("version = 1\n[[rule]]\nid = 'a'\n{rule}"));
    for source in tops.map(str::to_owned).into_iter().chain(rules) {
        writeln!(transcript, "{}", source.replace('\n', " ⏎ ")).unwrap();
        errors(&source).iter().for_each(|error| writeln!(transcript, "    {error}").unwrap());
    }
    insta::assert_snapshot!(transcript);
}

#[test]
fn a_file_saved_on_windows_is_the_same_policy() {
    let clean = Policy::parse(GOOD.as_bytes()).unwrap();
    for saved in
        [format!("\u{feff}{GOOD}"), GOOD.replace('\n', "\r\n"), GOOD.replace("16G", " 16gb ")]
    {
        let rule = &Policy::parse(saved.as_bytes()).unwrap().rules[0];
        assert_eq!((&rule.verb, &rule.message), (&clean.rules[0].verb, &clean.rules[0].message));
    }
    assert_eq!(errors("\u{feff}version = 3\r\n")[0][..5], errors("version = 3\n")[0][..5]);
}

#[test]
fn other_encodings_are_named() {
    let utf16: Vec<u8> =
        format!("\u{feff}{GOOD}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(errors(utf16), ["1:1: the policy is saved as UTF-16 (save it as UTF-8)"]);
    let latin1: Vec<u8> = GOOD.chars().map(|c| c as u8).collect();
    assert_eq!(errors(latin1), ["7:5: this byte is not UTF-8 (save the policy as UTF-8)"]);
}

#[test]
fn what_every_job_has_cannot_be_absent_from_version_2() {
    for key in ["chdir", "job-name"] {
        let rule = format!("[[rule]]\nid = 'a'\nrequire = {{ {key} = false }}");
        assert!(Policy::parse(format!("version = 1\n{rule}").as_bytes()).is_ok());
        let errors = errors(format!("version = 2\n{rule}"));
        assert!(errors[0].contains(&format!("changes = \"{key}\"")), "{errors:?}");
    }
}
