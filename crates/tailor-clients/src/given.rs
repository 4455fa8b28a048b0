//! The options in force, each with its last value and where that came from.

use tailor_core::vocabulary::mail;

use crate::header::Directive;
use crate::invocation::Invocation;
use crate::options::{self, Kind, Spec};
use crate::refusal::{Refusal, quoted, why_not_a_value};
use crate::values;

/// Where a value came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// The script's line of this number.
    Line(usize),
    Variable,
    /// sbatch's first look at its command line, which weighs as little as a variable.
    FirstPass,
    CommandLine,
}

#[derive(Debug)]
struct Setting {
    key: &'static str,
    per_component: bool,
    /// Empty for a flag.
    value: String,
    source: Source,
}

#[derive(Debug)]
pub struct Given<'a> {
    pub invocation: &'a Invocation<'a>,
    /// sbatch and salloc export a hint that they apply, and so read it back for the next component.
    pub exported_hint: Option<String>,
    /// Oldest first.
    list: Vec<Setting>,
}

impl<'a> Given<'a> {
    pub fn new(invocation: &'a Invocation<'a>) -> Self {
        Self { invocation, exported_hint: None, list: Vec::with_capacity(16) }
    }

    pub fn set(&mut self, spec: &Spec, value: Option<&str>, source: Source) -> Result<(), Refusal> {
        let line = if let Source::Line(line) = source { Some(line) } else { None };
        let (name, value) = (spec.name, value.unwrap_or_default());
        if spec.kind == Kind::Help {
            return Err(Refusal::new(format!("--{name} submits no job")));
        }
        values::check(spec.kind, value, self.invocation.release).map_err(|expected| {
            let why = why_not_a_value(spec, value);
            Refusal::new(format!("--{name} takes {expected}, not {}{why}", quoted(value)))
                .on_line(line)
        })?;
        let Spec { key, per_component, .. } = *spec;
        let value = match self.text(key).filter(|_| spec.adds_up(self.invocation.release)) {
            Some(old) => mail::list(mail::bits(old).unwrap_or(0) | mail::bits(value).unwrap_or(0)),
            None => value.to_owned(),
        };
        self.unset(key);
        self.list.push(Setting { key, per_component, value, source });
        Ok(())
    }

    /// Sets an option by its name, if the program has it.
    pub fn set_named(&mut self, name: &str, value: &str, source: Source) -> Result<(), Refusal> {
        self.spec(name).map_or(Ok(()), |spec| self.set(spec, Some(value), source))
    }

    pub fn set_directive(&mut self, directive: &Directive) -> Result<(), Refusal> {
        if directive.is_ignored() {
            return Ok(());
        }
        self.set(directive.spec, directive.value.as_deref(), Source::Line(directive.line))
    }

    pub fn spec(&self, name: &str) -> Option<&'static Spec> {
        let Invocation { program, release, .. } = *self.invocation;
        options::TABLE.iter().find(|spec| spec.name == name && spec.exists_in(program, release))
    }

    pub fn unset(&mut self, key: &str) {
        self.list.retain(|setting| setting.key != key);
    }

    /// Forgets what does not carry over from one component to the next.
    pub fn start_component(&mut self) {
        self.list.retain(|setting| !setting.per_component);
    }

    fn get(&self, key: &str) -> Option<&Setting> {
        self.list.iter().find(|setting| setting.key == key)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// Whether the option is in the script or on the command line, which outweigh variables.
    pub fn is_typed(&self, key: &str) -> bool {
        self.get(key).is_some_and(|s| matches!(s.source, Source::Line(_) | Source::CommandLine))
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key).map(|setting| setting.value.as_str())
    }

    pub fn string(&self, key: &str) -> Option<String> {
        self.text(key).map(str::to_owned)
    }

    pub fn count(&self, key: &str) -> Option<u32> {
        self.text(key).and_then(values::count)
    }

    /// Which of these options was set last, and its value.
    pub fn last_of(&self, keys: &[&str]) -> Option<(&'static str, &str)> {
        let newest = self.list.iter().rfind(|setting| keys.contains(&setting.key))?;
        Some((newest.key, &newest.value))
    }

    /// A refusal that points at the last line to set one of these options.
    pub fn refusal(&self, keys: &[&str], message: impl Into<String>) -> Refusal {
        let lines =
            self.list.iter().filter(|s| keys.contains(&s.key)).filter_map(|s| match s.source {
                Source::Line(line) => Some(line),
                _ => None,
            });
        Refusal::new(message).on_line(lines.max())
    }
}
