//! The order in which a client reads its sources of options, component by component.

use tailor_core::SHELL_VARIABLES;

use crate::getopt::Getopt;
use crate::given::{Given, Source};
use crate::header::{self, Header};
use crate::invocation::{Component, Environment, Invocation, Submission};
use crate::program::Program;
use crate::refusal::Refusal;
use crate::{environment, fields, foreign, options, values, variables};

/// Slurm's limit on the components of a heterogeneous job.
const MAX_COMPONENTS: usize = 128;

impl<'a> Invocation<'a> {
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
                return Ok(self.submission(given, components, script));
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
                _ => return Ok(self.submission(given, components, None)),
            }
        }
    }

    fn submission(
        &self,
        given: &Given<'_>,
        components: Vec<Component>,
        script: Option<Vec<u8>>,
    ) -> Submission {
        let passed = SHELL_VARIABLES.into_iter().filter_map(|name| self.env.get_key_value(name));
        let shell = passed.map(|(name, value)| (name.clone(), value.clone())).collect();
        Submission { components, script, is_quiet: given.has("quiet"), shell }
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
