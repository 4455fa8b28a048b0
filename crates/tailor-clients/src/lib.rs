//! What sbatch, srun, salloc and [`scontrol`] would send to the controller, worked out without them.
//!
//! Options from `#SBATCH` lines ([`header`]), `#PBS` and `#BSUB` lines ([`foreign`]), variables
//! ([`variables`]) and the command line pile up in [`given`]. For each component,
//! [`conflicts`] then weighs them against each other and [`fields`] derives the request.
//! Nothing here touches the process or the system.
#![forbid(unsafe_code)]

mod conflicts;
mod environment;
mod fields;
mod foreign;
mod getopt;
mod given;
mod gres;
mod header;
mod hostlist;
mod layout;
mod options;
mod remarks;
pub mod scontrol;
#[cfg(test)]
mod tests;
mod values;
mod variables;

use std::collections::BTreeMap;
use std::fmt;

use tailor_core::{JobFields, Release, printable};

use getopt::Getopt;
use given::{Given, Source};
pub use header::{Directive, Header, Section};
pub use options::carries_over;
pub use remarks::remarks;

/// The newest Slurm whose clients are described here.
pub const NEWEST_RELEASE: Release = Release::new(26, 5);
/// Slurm's limit on the components of a heterogeneous job.
const MAX_COMPONENTS: usize = 128;

/// Variables and their values.
pub type Environment = BTreeMap<String, String>;

/// A command that submits jobs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is its command's name")]
pub enum Program {
    Sbatch,
    Srun,
    Salloc,
}

impl Program {
    /// All three.
    pub const ALL: [Self; 3] = [Self::Sbatch, Self::Srun, Self::Salloc];

    /// The program with this file name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|p| p.name() == name)
    }

    /// Its file name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sbatch => "sbatch",
            Self::Srun => "srun",
            Self::Salloc => "salloc",
        }
    }
}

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
    /// The release that the program belongs to.
    pub release: Release,
    /// The cluster's `GresTypes`. If they are not known, any name is accepted.
    pub gres_types: Option<&'a [String]>,
    /// Reads a file that an option names, such as a list of hosts.
    pub read_file: fn(&str) -> Option<String>,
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
}

/// What one call of the plugin sees.
#[derive(Debug, Clone)]
pub struct Component {
    /// The request.
    pub fields: JobFields,
    /// The job's environment, which srun and salloc do not send.
    pub env: Environment,
}

/// Something to say about a script or an option.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remark {
    /// The script's line, from 1, if one is to blame.
    pub line: Option<usize>,
    /// What is the matter.
    pub message: String,
}

/// Why the program would exit before it contacts the controller.
pub type Refusal = Remark;

impl Remark {
    fn new(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into() }
    }

    fn on_line(self, line: impl Into<Option<usize>>) -> Self {
        Self { line: line.into(), ..self }
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Remark {}

/// A user's text, made fit for a message.
fn quoted(text: &str) -> String {
    format!("`{}`", printable(text))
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
            release: NEWEST_RELEASE,
            gres_types: None,
            read_file: |_| None,
        }
    }

    /// The first argument that is not an option: the script, or the command to run.
    pub fn operand(&self) -> Option<&'a str> {
        let mut args = self.args;
        loop {
            let mut options = self.getopt(args);
            options.by_ref().try_for_each(|option| option.map(drop)).ok()?;
            match options.rest() {
                [separator, rest @ ..] if separator == ":" => args = rest,
                rest => return rest.first().map(String::as_str),
            }
        }
    }

    /// What the program would send, or why it would not.
    pub fn submit(&self) -> Result<Submission, Refusal> {
        let mut given = Given::new(self);
        let mut submission = match self.program {
            Program::Sbatch => self.submit_batch(&mut given)?,
            Program::Srun | Program::Salloc => self.submit_interactive(&mut given)?,
        };
        if submission.components.len() > 1 {
            join_components(&mut submission.components)?;
        }
        Ok(submission)
    }

    fn submit_batch(&self, given: &mut Given<'_>) -> Result<Submission, Refusal> {
        // sbatch reads its whole command line once before the script. What a later component says
        // there thus reaches the earlier ones, unless it is reset for each.
        let mut args = self.args;
        let operand = loop {
            match self.read_command_line(args, Source::FirstPass, given)? {
                [separator, rest @ ..] if separator == ":" => args = rest,
                rest => break rest.first().map(String::as_str).or(self.script_path),
            }
        };
        let (script, name) = match (given.text("wrap"), operand) {
            (Some(_), Some(_)) => return Err(Refusal::new("--wrap does not go with a script")),
            (Some(command), None) => (Some(header::wrapped(command).into_bytes()), "wrap"),
            (None, path) => {
                self.script.map(header::check_file).transpose()?;
                (self.script.map(<[u8]>::to_vec), path.map_or("sbatch", file_name))
            }
        };
        // The lines of a wrapped command are never searched for directives.
        let text = self.script.filter(|_| !given.has("wrap")).unwrap_or_default();
        let header = Header::read(text, self.release)?;

        let mut components: Vec<Component> = Vec::with_capacity(1);
        let mut args = self.args;
        loop {
            let index = components.len();
            given.start_component();
            for directive in header.sections.get(index).iter().flat_map(|s| &s.directives) {
                given.set_directive(directive)?;
            }
            foreign::read(text, given)?;
            variables::read(given)?;
            let rest = self.read_command_line(args, Source::CommandLine, given)?;
            let separated = rest.first().is_some_and(|word| word == ":");
            let more = separated || index + 1 < header.sections.len();
            if separated {
                args = &rest[1..];
            }

            let fields = fields::derive(given, name)?;
            components.push(Component { fields, env: environment::exported(given)? });
            let group = (more || index > 0).then_some(index);
            environment::describe_request(given, &mut components, group);
            if !more || index == MAX_COMPONENTS {
                return Ok(Submission { components, script, is_quiet: given.has("quiet") });
            }
        }
    }

    fn submit_interactive(&self, given: &mut Given<'_>) -> Result<Submission, Refusal> {
        let mut components = Vec::with_capacity(1);
        let mut args = self.args;
        let mut first_command = None;
        loop {
            given.start_component();
            variables::read(given)?;
            let rest = self.read_command_line(args, Source::CommandLine, given)?;
            let separator = rest.iter().position(|word| word == ":");
            first_command = first_command.or(rest.first().filter(|_| separator != Some(0)));
            let (name, separator) = match self.program {
                Program::Srun => (first_command.map_or("", |path| file_name(path)), separator),
                // Whatever follows salloc's command is that command's.
                _ if given.has("no-shell") => ("no-shell", separator.filter(|&at| at == 0)),
                _ => ("interactive", separator.filter(|&at| at == 0)),
            };
            let fields = fields::derive(given, name)?;
            components.push(Component { fields, env: Environment::new() });
            match separator {
                Some(at) if components.len() <= MAX_COMPONENTS => args = &rest[at + 1..],
                _ => {
                    return Ok(Submission {
                        components,
                        script: None,
                        is_quiet: given.has("quiet"),
                    });
                }
            }
        }
    }

    /// Reads options up to the first other word, and returns the words from there on.
    fn read_command_line(
        &self,
        args: &'a [String],
        source: Source,
        given: &mut Given<'_>,
    ) -> Result<&'a [String], Refusal> {
        let mut options = self.getopt(args);
        for option in options.by_ref() {
            let option = option.map_err(|misuse| Refusal::new(misuse.message))?;
            given.set(option.spec, option.value, source)?;
        }
        Ok(options.rest())
    }

    fn getopt(&self, args: &'a [String]) -> Getopt<'a> {
        Getopt::new(args, options::TABLE, self.program, self.release)
    }

    fn since(&self, year: u8, month: u8) -> bool {
        self.release >= Release::new(year, month)
    }
}

/// What happens to a heterogeneous job before the plugin sees it.
fn join_components(components: &mut [Component]) -> Result<(), Refusal> {
    if components.len() > MAX_COMPONENTS {
        return Err(Refusal::new(format!("a job has at most {MAX_COMPONENTS} components")));
    }
    // srun names a component that has no command after the last one.
    let last_name = components.last().and_then(|last| last.fields.name.clone());
    let required: Vec<_> = components.iter().map(|c| c.fields.req_nodes.clone()).collect();
    for (index, Component { fields, .. }) in components.iter_mut().enumerate() {
        fields.het_job_offset = u32::try_from(index).ok();
        fields.name = fields.name.take().or_else(|| last_name.clone());
        let others = required.iter().enumerate().filter(|&(other, _)| other != index);
        for nodes in others.filter_map(|(_, nodes)| nodes.as_deref()) {
            values::push_item(&mut fields.exc_nodes, nodes);
        }
    }
    Ok(())
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
