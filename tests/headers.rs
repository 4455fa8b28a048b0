//! A build that cannot work stops with a message that says what to install or set.

#![allow(clippy::unwrap_used, reason = "helpers fail tests as the tests do")]

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

/// The compiled build.rs. It is run alone, since under cargo each case would cost two rebuilds.
static BUILD_SCRIPT: LazyLock<String> = LazyLock::new(|| {
    let build = ["build", "--workspace", "--message-format=json"];
    let output = Command::new(env!("CARGO")).args(build).output().unwrap();
    let messages = String::from_utf8(output.stdout).unwrap();
    let mut messages = messages.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/build.rs");
    let script = messages.find(|message| message["target"]["src_path"] == source).unwrap();
    script["filenames"][0].as_str().unwrap().to_owned()
});

/// The errors that cargo would show.
fn failed_build(variables: &[(&str, &Path)]) -> String {
    let out_dir = tempfile::tempdir().unwrap();
    let mut script = Command::new(&*BUILD_SCRIPT);
    let output =
        script.env("OUT_DIR", out_dir.path()).envs(variables.iter().copied()).output().unwrap();
    assert!(!output.status.success());
    let directives = String::from_utf8(output.stdout).unwrap();
    directives.lines().filter_map(|line| line.strip_prefix("cargo::error=")).collect()
}

/// The build's complaint about an include folder with these files in `slurm/`.
fn complaint_about(headers: &[(&str, &str)]) -> String {
    let include_dir = tempfile::tempdir().unwrap();
    let folder = include_dir.path().join("slurm");
    fs::create_dir(&folder).unwrap();
    for (name, text) in headers {
        fs::write(folder.join(name), text).unwrap();
    }
    let message = failed_build(&[("SLURM_INCLUDE_DIR", include_dir.path())]);
    for advice in ["libslurm-dev", "slurm-devel", "set SLURM_INCLUDE_DIR"] {
        assert!(message.contains(advice), "{message}");
    }
    message
}

#[test]
fn missing_headers() {
    assert!(complaint_about(&[]).contains("slurm/slurm.h is not in "));
}

#[test]
fn an_unconfigured_source_tree() {
    assert!(complaint_about(&[("slurm.h", "")]).contains("state no Slurm version"));
}

#[test]
fn a_series_that_is_too_old_too_new_or_unheard_of_is_named() {
    for (number, series) in [("0x150808", "21.08"), ("0x1a0b00", "26.11"), ("0x180800", "24.08")] {
        let version = format!("#define SLURM_VERSION_NUMBER {number}\n");
        let message = complaint_about(&[("slurm.h", ""), ("slurm_version.h", &version)]);
        assert!(message.contains(&format!("are of Slurm {series}, which")), "{message}");
        assert!(message.contains("it builds for 22.05, 23.02, "), "{message}");
    }
    let message = complaint_about(&[("slurm.h", "#define SLURM_VERSION_NUMBER 0x140b07\n")]);
    assert!(message.contains("are of Slurm 20.11"), "{message}");
}

/// Runs `command` in the checkout as if the Debian suite `trixie` had headers of this version.
fn with_suite_at(number: &str, command: &[&str]) -> (bool, String) {
    let cache = tempfile::tempdir().unwrap();
    let headers = cache.path().join("roots/trixie/usr/include/slurm");
    fs::create_dir_all(&headers).unwrap();
    fs::write(headers.join("slurm.h"), format!("#define SLURM_VERSION_NUMBER {number}\n")).unwrap();
    // The root counts as complete if it has the packages that this machine has.
    let packages = cache.path().join("roots/trixie/var/lib/dpkg");
    fs::create_dir_all(&packages).unwrap();
    fs::copy("/var/lib/dpkg/status", packages.join("status")).unwrap();
    let mut run = Command::new(command[0]);
    run.args(&command[1..]).env("TAILOR_CACHE", cache.path()).env_remove("MAKEFLAGS");
    let output = run.output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn make_test_says_that_a_suite_has_moved_to_an_unknown_series_and_goes_on() {
    let make = ["make", "--assume-old=setup-test", "test-on-trixie", "CARGO=echo cargo ran; false"];
    for command in [&make[..], &["packaging/tests/run.sh", "source", "lint", "deb", "rpm"]] {
        let (passed, text) = with_suite_at("0x1a0b00", command);
        assert!(passed && text.contains("NOT TESTED: ") && text.contains("Slurm 26.11"), "{text}");
    }
    let (passed, text) = with_suite_at("0x180b05", &make);
    assert!(!passed && text.contains("cargo ran"), "{text}");
    let (passed, text) = with_suite_at("", &make);
    assert!(!passed && text.contains("state no Slurm version"), "{text}");
}

#[test]
fn make_test_prefix_names_what_the_prefix_lacks() {
    let prefix = tempfile::tempdir().unwrap();
    for file in ["bin/sbatch", "lib64/slurm/auth_munge.so"].map(|file| prefix.path().join(file)) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "").unwrap();
    }
    let complaint = |prefix: &Path| {
        let mut make = Command::new("make");
        make.args(["--assume-old=setup-test", "test-prefix", "CARGO=true"]).env_remove("MAKEFLAGS");
        let output = make.arg(format!("PREFIX={}", prefix.display())).output().unwrap();
        assert!(!output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };
    let text = complaint(prefix.path());
    assert!(text.contains("sbin/slurmdbd") && text.contains("with Lua's headers"), "{text}");
    assert!(!text.contains("sbatch") && !text.contains("auth_munge"), "{text}");
    assert!(complaint(Path::new("")).contains("Give the --prefix"));
}

#[test]
fn the_manual_lists_the_known_series() {
    let (_, table) = include_str!("../docs/packages.md").split_once("| Series |").unwrap();
    let cells = table.lines().skip(2).map_while(|row| row.split('|').nth(1));
    let listed = cells.flat_map(|cell| cell.trim().split(", ")).filter(|s| *s != "Any other");
    let known: Vec<_> = include_str!("../slurm-series.txt").lines().collect();
    assert_eq!(listed.collect::<Vec<_>>(), known);
}

#[test]
fn missing_libclang() {
    let empty = tempfile::tempdir().unwrap();
    let message = failed_build(&[("LIBCLANG_PATH", empty.path())]);
    assert!(message.contains("needs libclang") && message.contains("libclang-dev"), "{message}");
}
