//! A small tree of modules, and both tools at work on it.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

/// How each tool's own init file defines its commands. `TOOLS` holds the unpacked packages.
const INITS: [(&str, &str); 2] = [
    (
        "lmod",
        r#"export LMOD_CMD=$TOOLS/usr/share/lmod/lmod/libexec/lmod LMOD_IGNORE_CACHE=1
        module() { eval "$("$LMOD_CMD" bash "$@")"; }
        ml() { eval "$("${LMOD_CMD%/*}/ml_cmd" "$@")"; }"#,
    ),
    (
        "modules",
        r#"export MODULES_CMD=$TOOLS/usr/lib/modulecmd.tcl
        module() { eval "$(tclsh "$MODULES_CMD" bash "$@")"; }
        ml() { module ml "$@"; }"#,
    ),
];

/// The prompt, which shows what a job would inherit, and then the job.
const SESSION: &str = r#"
    . "$MODULESHOME/init/bash"
    report() { echo "BUILDS=$BUILD_python $BUILD_gcc"; }
    export -f module ml report
    eval "$1"
    env | grep -E '^(LOADEDMODULES|LMOD_CMD|MODULES_CMD)='
    bash -c "$2""#;

/// The builds that a job ran with, on A100 nodes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Builds {
    None,
    Right,
    /// At least one.
    Wrong,
}

#[derive(Debug)]
pub struct Run {
    /// What sbatch would send of the tool's variables.
    pub env: BTreeMap<String, String>,
    pub builds: Builds,
}

pub struct Site {
    pub is_sticky: bool,
    folder: TempDir,
    tools: PathBuf,
}

impl Site {
    pub fn new(is_sticky: bool) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let write = |path: &str, text: &str| {
            let path = folder.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        };
        let root = folder.path().display();
        for (tool, init) in INITS {
            write(&format!("{tool}/init/bash"), init);
            for build in ["generic", "a100", "amd", "h100"] {
                for (name, version) in [("python", 3), ("gcc", 12)] {
                    let text = format!("#%Module\nsetenv BUILD_{name} {build}\n");
                    write(&format!("{tool}/{build}/{name}/{version}"), &text);
                }
            }
            for (name, build) in [("arch", "a100"), ("arch", "h100"), ("cpuarch", "amd")] {
                let mut text = format!("#%Module\nprepend-path MODULEPATH {root}/{tool}/{build}\n");
                if is_sticky && tool == "lmod" {
                    text += "add-property lmod sticky\n";
                }
                write(&format!("{tool}/generic/{name}/{build}"), &text);
            }
        }
        if is_sticky {
            write("modules/generic/.modulerc", "#%Module\nmodule-tag sticky arch cpuarch\n");
        }
        Self { is_sticky, folder, tools: tailor_testkit::tools("modules") }
    }

    /// With Lmod, and with Environment Modules.
    pub fn run(&self, prompt: &str, script: &str) -> [Run; 2] {
        INITS.map(|(tool, _)| {
            let home = self.folder.path().join(tool);
            let mut bash = Command::new("/bin/bash");
            bash.args(["-c", SESSION, "bash", prompt, script]).env_clear();
            bash.env("PATH", "/usr/bin:/bin").env("TOOLS", &self.tools).env("HOME", &home);
            bash.env("MODULEPATH", home.join("generic")).env("MODULESHOME", &home);
            let output = String::from_utf8(bash.output().unwrap().stdout).unwrap();
            let pairs = output.lines().filter_map(|line| line.split_once('='));
            let mut env =
                BTreeMap::from_iter(pairs.map(|(name, value)| (name.into(), String::from(value))));
            let found = env.remove("BUILDS").expect("the job reports");
            let builds = match found.split_whitespace().map(|b| matches!(b, "a100" | "amd")).min() {
                None => Builds::None,
                Some(true) => Builds::Right,
                Some(false) => Builds::Wrong,
            };
            Run { env, builds }
        })
    }
}
