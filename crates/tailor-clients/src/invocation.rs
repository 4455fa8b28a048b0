//! What goes into a run of a client, and what comes out.

use std::collections::BTreeMap;

use tailor_core::{JobFields, Release};

use crate::program::Program;

/// The newest Slurm whose clients are described here.
pub const NEWEST_RELEASE: Release = Release::new(26, 5);

/// Variables and their values.
pub type Environment = BTreeMap<String, String>;

/// One run of sbatch, srun or salloc.
#[derive(Debug, Clone, Copy)]
pub struct Invocation<'a> {
    /// Which of the three.
    pub program: Program,
    /// Its options, which may end in the script's name or the command to run.
    pub args: &'a [String],
    /// The batch script. Without one, sbatch's options are read alone.
    pub script: Option<&'a [u8]>,
    /// The script's path, if it has one and `args` does not give it.
    pub script_path: Option<&'a str>,
    /// The user's environment.
    pub env: &'a Environment,
    /// The current directory.
    pub cwd: &'a str,
    /// The machine that it runs on, if that is known.
    pub host: Option<&'a str>,
    /// The release that the program belongs to.
    pub release: Release,
    /// The cluster's `GresTypes`. If they are not known, any name is accepted.
    pub gres_types: Option<&'a [String]>,
    /// Reads a file that an option names, such as a list of hosts.
    pub read_file: fn(&str) -> Option<String>,
}

impl<'a> Invocation<'a> {
    /// The newest `program`, run in `/` with no script, no variables and no files.
    pub fn new(program: Program, args: &'a [String]) -> Self {
        static NO_VARIABLES: Environment = Environment::new();
        Self {
            program,
            args,
            script: None,
            script_path: None,
            env: &NO_VARIABLES,
            cwd: "/",
            host: None,
            release: NEWEST_RELEASE,
            gres_types: None,
            read_file: |_| None,
        }
    }

    pub(crate) fn since(&self, year: u8, month: u8) -> bool {
        self.release >= Release::new(year, month)
    }
}

/// What reaches the controller.
#[derive(Debug, Clone)]
pub struct Submission {
    /// One for an ordinary job, several for a heterogeneous one.
    pub components: Vec<Component>,
    /// The batch script, which `--wrap` writes itself. Only the first component carries it.
    pub script: Option<Vec<u8>>,
    /// Whether `--quiet` hides what the controller says of a job that it accepts.
    pub is_quiet: bool,
    /// What the SPANK half passes on of the user's shell.
    pub shell: Environment,
}

/// What one call of the plugin sees.
#[derive(Debug, Clone)]
pub struct Component {
    /// The request.
    pub fields: JobFields,
    /// The job's environment, which srun and salloc do not send.
    pub env: Environment,
}
