//! One build serves every patch release of its series, and no other series.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tailor_testkit::{Builder, Cluster, Generation};

const POLICY: &str = r#"
version = 1

[[rule]]
id = "time"
default = { time = "0:42:00" }
"#;

const DEFINITION: &str = "#define SLURM_VERSION_NUMBER 0x";

/// The plugin, built against the cluster's headers with the next patch number.
fn built_for_next_patch() -> PathBuf {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("next-patch");
    let headers = root.join("usr/include/slurm");
    let _ = fs::remove_dir_all(&root);
    fs::create_dir_all(&headers).unwrap();
    for header in fs::read_dir(Generation::current().include_dir().join("slurm")).unwrap() {
        let header = header.unwrap();
        fs::write(headers.join(header.file_name()), fs::read(header.path()).unwrap()).unwrap();
    }

    let version_header = headers.join("slurm_version.h");
    let text = fs::read_to_string(&version_header).unwrap();
    let (before, rest) = text.split_once(DEFINITION).unwrap();
    let (digits, after) = rest.split_at(6);
    let later = u32::from_str_radix(digits, 16).unwrap() + 1;
    fs::write(version_header, format!("{before}{DEFINITION}{later:06x}{after}")).unwrap();
    Generation::at(root).library()
}

/// The plugin, with the next month in the version that it states. No such build can be made.
fn marked_for_next_series() -> PathBuf {
    let library = Generation::current().library();
    let symbols = Command::new("objdump")
        .args(["-F", "--disassemble=plugin_version", "-j", ".rodata"])
        .arg(&library)
        .output();
    let symbols = String::from_utf8(symbols.unwrap().stdout).unwrap();
    let (_, rest) = symbols.split_once("(File Offset: 0x").unwrap();
    let offset = usize::from_str_radix(rest.split_once(')').unwrap().0, 16).unwrap();

    let mut bytes = fs::read(library).unwrap();
    let version = bytes[offset..].first_chunk_mut().unwrap();
    *version = (u32::from_ne_bytes(*version) + (1 << 8)).to_ne_bytes();
    let marked = Path::new(env!("CARGO_TARGET_TMPDIR")).join("next-series.so");
    fs::write(&marked, bytes).unwrap();
    marked
}

fn cluster_with(library: PathBuf) -> Builder {
    Cluster::builder().library(library).policy(POLICY)
}

#[test]
fn a_build_for_another_patch_release_works_in_both_roles() {
    let library = built_for_next_patch();
    assert!(fs::read(&library).unwrap() != fs::read(Generation::current().library()).unwrap());

    // A required SPANK plugin that did not load would stop sbatch, slurmd and the step.
    let cluster = cluster_with(library).spank("").start();
    let job = cluster.sbatch("", "srun echo ran");
    assert_eq!(job.submission.rules(), ["time"]);
    assert_eq!((job.output().as_str(), &job.info()["TimeLimit"]), ("ran\n", "00:42:00"));
}

#[test]
fn a_build_for_another_series_is_not_loaded() {
    let logs = cluster_with(marked_for_next_series()).try_start().unwrap_err();
    assert!(logs.to_lowercase().contains("incompatible slurm plugin"), "{logs}");
    assert!(logs.contains("job_submit"), "{logs}");
}
