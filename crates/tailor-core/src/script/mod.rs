//! What a batch script runs and which modules it loads, read without running it.
//!
//! [`lexer`] cuts the text into simple commands, [`outline`] keeps what a policy can ask about,
//! and [`arch`] judges the modules that a [`session`] ends up with.
//! Nothing here fails: whatever cannot be read, or lies past a limit, is unknown.

mod arch;
mod directives;
mod launch;
mod lexer;
mod listing;
mod modules;
mod outline;
mod quoting;
mod session;
mod steps;
#[cfg(test)]
mod tests;
mod words;

use std::borrow::Cow;
use std::cell::OnceCell;

pub use arch::Arch;
pub use directives::{IgnoredLine, Slip, ignored_lines};
pub(crate) use lexer::Mark;
use listing::Listing;
pub(crate) use listing::{Command, ScriptText};
use modules::{Action, with_slash};
use outline::Outline;
pub(crate) use session::{ArchModule, Tool};
pub(crate) use steps::Step;

/// Only this much of a script is read.
const MAX_BYTES: usize = 512 << 10;
/// Reading stops after this many words and operators. Comments and here-documents are free.
const MAX_TOKENS: usize = 50_000;
/// Reading stops when substitutions and parentheses are nested deeper than this.
const MAX_NESTING: usize = 64;

/// The commands and modules of a batch script.
#[derive(Debug)]
pub struct Script<'a> {
    source: &'a [u8],
    outline: Cow<'a, Outline>,
}

/// Lets a script be read on first use, and only once.
#[derive(Default)]
pub(crate) struct ScriptCache(OnceCell<Outline>, OnceCell<Listing>);

impl ScriptCache {
    /// `source` must be the same at each call.
    pub fn script<'a>(&'a self, source: &'a [u8]) -> Script<'a> {
        Script { source, outline: Cow::Borrowed(self.0.get_or_init(|| outline(source))) }
    }

    /// `None` if `source` is too long to be read whole.
    pub fn text<'a>(&'a self, source: &'a [u8]) -> Option<ScriptText<'a>> {
        ScriptText::new(source, &self.1)
    }
}

fn outline(source: &[u8]) -> Outline {
    if is_shell(source) { Outline::of(source) } else { Outline::unreadable() }
}

/// The outcome of looking for a command or a module.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Search {
    /// The script has it.
    Found,
    /// The script certainly does not.
    Absent,
    /// It is not in sight, but part of what the script does cannot be read.
    Unknown,
}

impl<'a> Script<'a> {
    /// Reads a script in one pass. The bytes need not be UTF-8.
    pub fn read(source: &'a [u8]) -> Self {
        Self { source, outline: Cow::Owned(outline(source)) }
    }

    /// Looks for a simple command, given to `wanted` as its words joined by one space.
    ///
    /// Quotes, redirections, the command's directory, `VAR=x`, `time`, `env` and `exec` are left
    /// out. What srun launches is a command too, and so is the plain `module load` or
    /// `module purge` form of any other way to say it.
    pub fn runs(&self, mut wanted: impl FnMut(&str) -> bool) -> Search {
        let outline = &self.outline;
        if outline.commands.iter().any(|command| wanted(outline.text(command))) {
            return Search::Found;
        }
        if outline.hides_commands || !outline.complete { Search::Unknown } else { Search::Absent }
    }

    /// Looks for a module that the script loads, given to `wanted` as the script names it,
    /// and `name@version` also as `name/version`.
    pub fn loads(&self, mut wanted: impl FnMut(&str) -> bool) -> Search {
        let mut hidden = false;
        for event in &self.outline.events {
            let name = self.outline.text(&event.module);
            match event.action {
                Action::Load
                    if wanted(name) || (name.contains('@') && wanted(&with_slash(name))) =>
                {
                    return Search::Found;
                }
                Action::LoadAny => hidden = true,
                Action::Purge | Action::Reset if !event.conditional => hidden = false,
                _ => {}
            }
        }
        if hidden || !self.outline.complete { Search::Unknown } else { Search::Absent }
    }

    /// Each kind of job step that the script starts.
    pub(crate) fn steps(&self) -> Vec<Step> {
        let unread = (!self.outline.complete).then(Step::unknown);
        self.outline.steps.iter().copied().chain(unread).collect()
    }

    /// Lines are counted only when one is asked for, which most scripts never need.
    fn line(&self, offset: usize) -> u32 {
        line_at(self.source, offset)
    }
}

fn line_at(source: &[u8], offset: usize) -> u32 {
    let before = source.get(..offset).unwrap_or_default();
    u32::try_from(memchr::memchr_iter(b'\n', before).count() + 1).unwrap_or(u32::MAX)
}

/// Whether the `#!` line, if there is one, names a shell of the Bourne family.
fn is_shell(source: &[u8]) -> bool {
    !source.starts_with(b"#!") || interpreter(source).is_some_and(launch::is_shell)
}

/// The program that the `#!` line names.
fn interpreter(source: &[u8]) -> Option<&[u8]> {
    let rest = source.strip_prefix(b"#!")?;
    // The kernel reads no further.
    let rest = rest.get(..256).unwrap_or(rest);
    let line = &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
    line.split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty() && !word.starts_with(b"-") && !word.contains(&b'='))
        .map(words::file_name)
        .find(|&program| program != b"env")
}

impl From<Search> for crate::base::truth::Truth {
    fn from(search: Search) -> Self {
        match search {
            Search::Found => Self::Yes,
            Search::Absent => Self::No,
            Search::Unknown => Self::Unknown,
        }
    }
}
