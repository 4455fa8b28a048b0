//! What is said of a script or an option, and the slips of typing that explain it.

use std::fmt;

use tailor_core::{Language, ScriptSentence, printable};

use crate::options::{self, Spec};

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
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into() }
    }

    pub(crate) fn on_line(self, line: impl Into<Option<usize>>) -> Self {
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
pub(crate) fn quoted(text: &str) -> String {
    format!("`{}`", printable(text))
}

/// The slip that gave an option this value.
pub fn slip_in_value(spec: &Spec, value: &str) -> Option<ScriptSentence<'static>> {
    let name = value.split('=').next().unwrap_or_default();
    let long = spec.short.filter(|_| value.contains('=')).and_then(|letter| {
        options::TABLE.iter().find(|long| long.name.strip_prefix(letter) == Some(name))
    });
    Some(match long {
        Some(long) => ScriptSentence::NeedsTwoDashes { option: long.name },
        None if value == "=" => ScriptSentence::SpacesAroundEquals,
        None if value.starts_with('=') => ScriptSentence::ShortTakesNoEquals,
        None if value.starts_with("--") => ScriptSentence::ValueIsMissing,
        None if value.contains('$') => ScriptSentence::VariablesAreNotExpanded,
        None if value.contains(['–', '—', '−']) && !value.starts_with(['–', '—', '−']) =>
        {
            return None;
        }
        None => odd_character(value)?,
    })
}

/// A character that a word processor put in place of the right one.
fn odd_character(word: &str) -> Option<ScriptSentence<'static>> {
    word.chars().find_map(|c| match c {
        '–' => Some(ScriptSentence::EnDash),
        '—' => Some(ScriptSentence::EmDash),
        '−' | '‐' | '‑' => Some(ScriptSentence::TypographicDash),
        '\u{a0}' | '\u{202f}' => Some(ScriptSentence::NoBreakSpace),
        '“' | '”' | '‘' | '’' => Some(ScriptSentence::CurlyQuotes),
        _ => None,
    })
}

/// [`slip_in_value`] as a clause to end a refusal with. Empty if there is none.
pub fn why_not_a_value(spec: &Spec, value: &str) -> String {
    clause(slip_in_value(spec, value))
}

/// [`odd_character`] as such a clause.
pub fn look_alike(word: &str) -> String {
    clause(odd_character(word))
}

/// Refusals stand for sbatch's own, which are in English.
fn clause(slip: Option<ScriptSentence<'_>>) -> String {
    slip.map(|slip| format!("; {}", Language::English.say(slip))).unwrap_or_default()
}
