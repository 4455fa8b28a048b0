//! Which Slurm a cluster runs, and the product built for it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use crate::checkout;

/// A Debian system that holds one Slurm release.
#[derive(Debug)]
pub struct Generation {
    root: PathBuf,
    built: OnceLock<PathBuf>,
}

impl Generation {
    /// The one that `TAILOR_TEST_SUITE` names, or else this machine's.
    pub fn current() -> &'static Self {
        static CURRENT: OnceLock<Generation> = OnceLock::new();
        CURRENT.get_or_init(|| match std::env::var_os("TAILOR_TEST_SUITE") {
            Some(suite) if !suite.is_empty() => Self::at(run_script("root.sh", &[&suite])),
            _ => Self::at("/"),
        })
    }

    /// The one in a root from `scripts/root.sh`.
    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), built: OnceLock::new() }
    }

    /// The top of its file system.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The plugin, freshly built against its headers.
    pub fn library(&self) -> PathBuf {
        self.built().join("libslurm_tailor.so")
    }

    /// The `tailor` command, freshly built.
    pub fn tailor(&self) -> PathBuf {
        self.built().join("tailor")
    }

    /// `cargo test` builds neither a cdylib nor another package's program. Benchmarks, being
    /// optimized themselves, get an optimized build.
    fn built(&self) -> &Path {
        let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
        self.built.get_or_init(|| run_script("build.sh", &[self.root.as_ref(), profile.as_ref()]))
    }
}

/// The folder of other people's tools that `scripts/tools.sh` keeps under this name.
pub fn tools(name: &str) -> PathBuf {
    run_script("tools.sh", &[name.as_ref()])
}

/// Runs one of the scripts that print a path.
fn run_script(name: &str, arguments: &[&OsStr]) -> PathBuf {
    let output = Command::new(checkout().join("scripts").join(name))
        .args(arguments)
        .stdin(Stdio::null())
        .output()
        .unwrap_or_else(|error| panic!("cannot run scripts/{name}: {error}"));
    assert!(
        output.status.success(),
        "scripts/{name} failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8_lossy(&output.stdout).trim_end().into()
}
