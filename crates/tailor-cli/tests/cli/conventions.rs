//! What every subcommand has in common.

use std::fs::{self, File};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

use crate::sandbox::{POLICY, Run, Sandbox};

#[test]
fn a_closed_pipe_is_silent_and_keeps_the_status() {
    let sandbox = Sandbox::new()
        .file("site.test.toml", "[[case]]\nname='a'\ncommand='sbatch'\nverdict='changed'");
    for (args, code) in
        [("validate site.toml", 0), ("generate completions bash", 0), ("test site.toml", 1)]
    {
        let (ours, theirs) = UnixStream::pair().unwrap();
        ours.shutdown(std::net::Shutdown::Both).unwrap();
        let run = Run::of(sandbox.command(args).stdout(OwnedFd::from(theirs))).exits(code);
        assert_eq!(run.stderr, "", "{args}");
    }
}

#[test]
fn a_full_disk_is_an_error() {
    let full = File::options().write(true).open("/dev/full").unwrap();
    Run::of(Sandbox::new().command("explain site.toml").stdout(full)).fails_with("No space left");
}

#[test]
fn colour_needs_a_terminal_and_yields_to_no_color() {
    let sandbox = Sandbox::new().file("bad.toml", "version = 3");
    let is_coloured = |env: &[(&str, &str)]| {
        Run::of(sandbox.command("validate bad.toml").envs(env.iter().copied()))
            .stderr
            .contains('\x1b')
    };
    assert!(!is_coloured(&[("TERM", "xterm-256color")]));
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn the_policy_is_a_path_or_standard_input_or_the_clusters() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox.run_with("validate -", "site.toml").exits(0).stdout.starts_with("<stdin> is valid")
    );
    sandbox.run("validate").fails_with("tailor.toml: No such file");
    sandbox.run("validate nowhere").fails_with("the shipped policies are");
    sandbox.run("validate .").fails_with("Is a directory");

    let sandbox = sandbox.file("tailor.toml", POLICY);
    assert!(sandbox.run("validate").exits(0).stdout.contains("/tailor.toml is valid"));
}

#[test]
fn init_and_doctor_say_what_they_lack() {
    Sandbox::new().run("init").fails_with("cannot run scontrol");
    Sandbox::new().run("doctor").fails_with("slurm.conf: No such file");
}

#[test]
fn every_subcommand_has_a_man_page_and_completions() {
    let sandbox = Sandbox::new();
    sandbox.run("generate man man1").exits(0);
    let completions = sandbox.run("generate completions zsh").exits(0).stdout;
    for name in ["validate", "test", "init", "doctor", "replay", "report", "explain"] {
        let page = fs::read_to_string(sandbox.path(&format!("man1/tailor-{name}.1"))).unwrap();
        assert!(page.contains(".SH \"EXAMPLES\""), "{page}");
        assert!(completions.contains(&format!("'{name}:")), "{name}");
    }
}

#[test]
fn progress_shows_on_a_terminal_and_is_cleared() {
    let sandbox = Sandbox::new().file("log", crate::report::LOG);
    let line = format!("{} report log >report.txt", env!("CARGO_BIN_EXE_tailor"));
    let mut terminal = std::process::Command::new("script");
    terminal.args(["--quiet", "--return", "--command", &line, "/dev/null"]).env("TERM", "xterm");
    let shown = Run::of(terminal.current_dir(sandbox.path(""))).exits(0).stdout;
    assert!(shown.contains(" left") && shown.ends_with("\x1b[2K"), "{shown:?}");
    assert_eq!(
        fs::read_to_string(sandbox.path("report.txt")).unwrap(),
        sandbox.run("report log").stdout
    );
}
