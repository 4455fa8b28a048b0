//! What real clients made a real slurmctld hand to a plugin. `make record` writes the files.
//!
//! `$ COMMAND` starts a command, `> FUNCTION` a call that it caused, and `NAME VALUE` is a field.
//! A call lists the fields that differ from the first call, `blank`.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use tailor_testkit::{Cluster, Node, User};
use tempfile::TempDir;

use crate::native::compile;

const RECORDER_OUTPUT: &str = "/var/log/slurm/recording";
/// Parts of the names of variables that describe the machine and not the request.
const MACHINE_VARIABLES: [&str; 6] =
    ["_RLIMIT_", "_PRIO_", "_UMASK", "_SUBMIT_", "_CONF=", "_DEBUG="];

/// One call of `job_submit` or `job_modify`.
#[derive(Debug, Clone)]
pub struct Call {
    pub(crate) fields: Vec<(String, Vec<u8>)>,
}

/// The calls that one series of Slurm made.
#[derive(Debug)]
pub struct Recording {
    /// The series: `(24, 11)`.
    pub release: (u8, u8),
    /// The content of its file.
    pub text: String,
    commands: Vec<(String, Vec<Call>)>,
}

impl Recording {
    /// Those in the repository, oldest first.
    pub fn committed() -> Vec<Self> {
        let read = |path: PathBuf| {
            let (year, month) = path.file_stem()?.to_str()?.split_once('.')?;
            let release = (year.parse().ok()?, month.parse().ok()?);
            Some(Self::parse(release, fs::read_to_string(path).ok()?))
        };
        let files = fs::read_dir(folder()).expect("the folder of recordings");
        let mut all: Vec<_> = files.filter_map(|file| read(file.ok()?.path())).collect();
        all.sort_by_key(|recording| recording.release);
        all
    }

    /// Runs `commands` on a real cluster of the Slurm under test. MockJob 1 is theirs to update.
    pub fn make(commands: &[&str]) -> Self {
        let build = TempDir::new().expect("a temporary folder");
        let cluster = Cluster::builder()
            .node(Node::new("n1").cores(40).gres("gpu:a100:4").without_slurmd())
            .copy(
                compile("recorder", build.path(), &[]),
                "/usr/local/lib/slurm/job_submit_recorder.so",
            )
            .conf("JobSubmitPlugins=recorder")
            .start();
        let take_calls = || {
            let take = cluster.sh(&format!("cat {RECORDER_OUTPUT} && : >{RECORDER_OUTPUT}"));
            let lines = take.user(User::Root).ok();
            lines.lines().filter(|l| describes_request(l)).fold(String::new(), |t, l| t + l + "\n")
        };

        let mut text = format!("$ slurmctld\n{}", take_calls());
        cluster.sbatch("--hold --job-name=target", "true").id();
        take_calls();
        for command in commands {
            let line = if command.starts_with("sbatch") {
                format!("{command} <<<$'#!/bin/bash\\nsrun ./solver'")
            } else {
                command.to_string()
            };
            let output = cluster.sh(&line).run();
            let calls = take_calls();
            assert!(!calls.is_empty(), "it never reached the plugin: {output}");
            write!(text, "\n$ {command}\n{calls}").expect("a string can grow");
        }
        Self::parse(cluster.release(), text)
    }

    /// Where it belongs in the repository.
    pub fn path(&self) -> PathBuf {
        folder().join(format!("{}.{:02}.txt", self.release.0, self.release.1))
    }

    /// The calls that `command` caused: one, or one for each component of a hetjob.
    #[track_caller]
    pub fn calls(&self, command: &str) -> &[Call] {
        match self.commands.iter().find(|(recorded, _)| recorded == command) {
            Some((_, calls)) => calls,
            None => {
                panic!("`{command}` is not recorded: add it to replay.rs and run `make record`")
            }
        }
    }

    fn parse(release: (u8, u8), text: String) -> Self {
        let mut commands: Vec<(String, Vec<Call>)> = Vec::new();
        for (word, rest) in text.lines().filter_map(|line| line.split_once(' ')) {
            if word == "$" {
                commands.push((rest.to_owned(), Vec::new()));
                continue;
            }
            let blank = (word == ">").then(|| commands[0].1.first().cloned());
            let (_, calls) = commands.last_mut().expect("a command comes first");
            match blank {
                Some(blank) => calls.push(blank.unwrap_or(Call { fields: Vec::new() })),
                None => {
                    let call = calls.last_mut().expect("a call comes before its fields");
                    call.fields.push((word.to_owned(), unquote(rest)));
                }
            }
        }
        Self { release, text, commands }
    }
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("recordings")
}

/// Of an environment we keep Slurm's variables about the request, and one that every job has.
fn describes_request(line: &str) -> bool {
    line.strip_prefix("environment \"").is_none_or(|variable| {
        (variable.starts_with("SLURM_") || variable.starts_with("HOME="))
            && !MACHINE_VARIABLES.iter().any(|m| variable.contains(m))
    })
}

fn unquote(value: &str) -> Vec<u8> {
    let text = value.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(value);
    let mut parts = text.split("\\x");
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for (code, rest) in parts.map(|part| part.split_at(2)) {
        bytes.push(u8::from_str_radix(code, 16).expect("two hexadecimal digits"));
        bytes.extend(rest.bytes());
    }
    bytes
}
