//! Which Slurm a cluster runs, and the product built for it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use crate::checkout;

/// One Slurm release, and the Debian system that it runs on.
#[derive(Debug)]
pub struct Generation {
    root: PathBuf,
    /// A folder of this machine, whose Slurm takes the place of the root's.
    pub(crate) prefix: Option<PathBuf>,
    built: OnceLock<PathBuf>,
}

impl Generation {
    /// The one that `TAILOR_TEST_PREFIX` or `TAILOR_TEST_SUITE` names, or else this machine's.
    pub fn current() -> &'static Self {
        static CURRENT: OnceLock<Generation> = OnceLock::new();
        let resolve = |variable, script| {
            let value = std::env::var_os(variable).filter(|value| !value.is_empty())?;
            Some(run_script(script, &[&value]))
        };
        CURRENT.get_or_init(|| Self {
            prefix: resolve("TAILOR_TEST_PREFIX", "prefix.sh"),
            ..Self::at(resolve("TAILOR_TEST_SUITE", "root.sh").unwrap_or_else(|| "/".into()))
        })
    }

    /// The one in a root from `scripts/root.sh`.
    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), prefix: None, built: OnceLock::new() }
    }

    /// The top of its file system.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The folder that holds its `slurm/slurm.h`.
    pub fn include_dir(&self) -> PathBuf {
        self.prefix.clone().unwrap_or_else(|| self.root.join("usr")).join("include")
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
        let build = || run_script("build.sh", &[self.include_dir().as_ref(), profile.as_ref()]);
        self.built.get_or_init(build)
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
