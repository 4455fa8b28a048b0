//! A build that cannot work stops with a message that says what to install or set.

#![allow(clippy::unwrap_used, reason = "helpers fail tests as the tests do")]

use std::fs;
use std::path::Path;
use std::process::Command;

fn failed_build(variables: &[(&str, &Path)]) -> String {
    let output = Command::new(env!("CARGO"))
        .args(["build", "--workspace"])
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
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
