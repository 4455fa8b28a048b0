//! Runs `tailor` in a folder of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// The policy of most tests: a pool of MIG slices, with a rule of each mode.
pub const POLICY: &str = include_str!("../data/site.toml");

/// A folder that holds [`POLICY`] as `site.toml`, and that `SLURM_CONF` points into.
pub struct Sandbox(TempDir);

/// How a command ended.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap()).file("site.toml", POLICY)
    }

    pub fn file(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// `tailor` with `args`, split at spaces. It finds no other program, so no Slurm.
    pub fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tailor"));
        command.args(args.split_whitespace()).current_dir(&self.0).stdin(Stdio::null());
        command
            .env_clear()
            .env("PATH", self.path("bin"))
            .env("SLURM_CONF", self.path("slurm.conf"));
        command
    }

    pub fn run(&self, args: &str) -> Run {
        Run::of(&mut self.command(args))
    }

    /// Runs with the file `input` as standard input.
    pub fn run_with(&self, args: &str, input: &str) -> Run {
        Run::of(self.command(args).stdin(fs::File::open(self.path(input)).unwrap()))
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let code = output.status.code().expect("no signal ends it");
        Self { code, stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}{}", self.stdout, self.stderr);
        self
    }

    /// Expects exit status 2 and `cause` on standard error.
    #[track_caller]
    pub fn fails_with(self, cause: &str) {
        let run = self.exits(2);
        assert!(run.stderr.contains(cause), "{cause:?} is not in:\n{}", run.stderr);
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// A path in the checkout.
pub fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// `text` as an editor on Windows saves it.
pub fn saved_on_windows(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}
