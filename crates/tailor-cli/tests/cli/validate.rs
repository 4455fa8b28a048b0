//! `tailor validate`

use crate::sandbox::{POLICY, Sandbox, saved_on_windows};

const FAULTY: &str = r#"version = 1

[[rule]]
id = "mémoire"
when = { migg = true }
default = { mem-per-gpu = 125 }
"#;

#[test]
fn a_valid_policy_gets_one_line() {
    let run = Sandbox::new().run("validate site.toml").exits(0);
    assert_eq!(
        (run.stdout.as_str(), run.stderr.as_str()),
        ("site.toml is valid: 1 pool, 5 rules\n", "")
    );
}

#[test]
fn shows_every_error_as_a_compiler_would() {
    let run = Sandbox::new().file("p.toml", FAULTY).run("validate p.toml").exits(2);
    insta::assert_snapshot!(run.stderr);
}

#[test]
fn positions_do_not_depend_on_how_the_file_was_saved() {
    let errors =
        |text: &str| Sandbox::new().file("p.toml", text).run("validate p.toml").exits(2).stderr;
    assert_eq!(errors(&saved_on_windows(FAULTY)), errors(FAULTY));
    assert_eq!(errors("\u{feff}version = 0"), errors("version = 0"));
}

#[test]
fn an_error_anywhere_can_be_shown() {
    let texts: [&[u8]; 6] = [
        b"",
        b"version = 1\n[[rule",
        b"version = \"\xe9",
        b"\xff\xfev\0",
        b"\xef\xbb\xbf",
        b"a\x1b[2J\r",
    ];
    for text in texts {
        let run = Sandbox::new().file("p.toml", text).run("validate p.toml").exits(2);
        assert!(
            run.stderr.contains("--> p.toml:") && !run.stderr.contains('\x1b'),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn a_warning_is_a_finding() {
    let policy =
        format!("{POLICY}\n[[rule]]\nid = \"never\"\nwhen = {{ pool = \"h100\" }}\nhint = \"x\"\n");
    let run = Sandbox::new().file("p.toml", policy).run("validate p.toml").exits(1);
    assert!(
        run.stderr.starts_with("warning: ") && run.stderr.contains("id = \"never\""),
        "{}",
        run.stderr
    );
    assert!(run.stdout.ends_with("6 rules, 1 warning\n"));
}
