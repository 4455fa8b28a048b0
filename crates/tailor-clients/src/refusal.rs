//! What is said of a script or an option, and the slips of typing that explain it.

use std::fmt;

use tailor_core::printable;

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

/// The slip that gave an option this value, as a clause to end a message with. Empty if none.
pub fn why_not_a_value(spec: &Spec, value: &str) -> String {
    let name = value.split('=').next().unwrap_or_default();
    let long = spec.short.filter(|_| value.contains('=')).and_then(|letter| {
        options::TABLE.iter().find(|long| long.name.strip_prefix(letter) == Some(name))
    });
    match long {
        Some(long) => format!("; --{} needs two dashes", long.name),
        None if value == "=" => "; write no spaces around `=`".to_owned(),
        None if value.starts_with('=') => "; a short option takes no `=`".to_owned(),
        None if value.starts_with("--") => "; its own value is missing".to_owned(),
        None if value.contains('$') => "; variables are not expanded in an option".to_owned(),
        None if value.contains(['–', '—', '−']) && !value.starts_with(['–', '—', '−']) => {
            String::new()
        }
        None => look_alike(value).to_owned(),
    }
}

/// Names a character that a word processor put in place of the right one. Empty if there is none.
pub fn look_alike(word: &str) -> &'static str {
    let named = word.chars().find_map(|c| match c {
        '–' => Some("; it holds an en dash (–) in place of `-`"),
        '—' => Some("; it holds an em dash (—) in place of `--`"),
        '−' | '‐' | '‑' => Some("; it holds a typographic dash in place of `-`"),
        '\u{a0}' | '\u{202f}' => Some("; it holds a no-break space, which separates no words"),
        '“' | '”' | '‘' | '’' => Some("; curly quotes are not quotes"),
        _ => None,
    });
    named.unwrap_or_default()
}
