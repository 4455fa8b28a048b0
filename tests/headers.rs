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
fn headers_that_are_too_old() {
    let version = ("slurm_version.h", "#define SLURM_VERSION_NUMBER 0x150808\n");
    let message = complaint_about(&[("slurm.h", ""), version]);
    assert!(message.contains("are of Slurm 21.08; slurm-tailor needs 22.05 or later"), "{message}");

    let message = complaint_about(&[("slurm.h", "#define SLURM_VERSION_NUMBER 0x140b07\n")]);
    assert!(message.contains("are of Slurm 20.11"), "{message}");
}

#[test]
fn missing_libclang() {
    let empty = tempfile::tempdir().unwrap();
    let message = failed_build(&[("LIBCLANG_PATH", empty.path())]);
    assert!(message.contains("needs libclang") && message.contains("libclang-dev"), "{message}");
}
