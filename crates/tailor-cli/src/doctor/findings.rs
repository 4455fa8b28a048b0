//! What the doctor says.

use std::fmt::Display;

use anstyle::Style;

use crate::output::{self, Output};

/// Prints each result as it is found, and counts the problems.
pub struct Findings<'a> {
    out: &'a mut Output,
    problems: usize,
}

impl<'a> Findings<'a> {
    pub fn new(out: &'a mut Output) -> Self {
        Self { out, problems: 0 }
    }

    pub fn problems(&self) -> usize {
        self.problems
    }

    pub fn fine(&mut self, what: impl Display) {
        self.line(output::GOOD, "ok", what);
    }

    /// Worth knowing, but perhaps meant.
    pub fn note(&mut self, what: impl Display) {
        self.line(output::WARNING, "note", what);
    }

    pub fn problem(&mut self, what: impl Display, fix: impl Display) {
        self.problems += 1;
        self.line(output::ERROR, "problem", what);
        self.line(output::NOTE, "  fix", fix);
    }

    /// Runs `checks`, and says `fine` if they find no problem.
    pub fn group(&mut self, fine: impl Display, checks: impl FnOnce(&mut Self)) {
        let before = self.problems;
        checks(self);
        if self.problems == before {
            self.fine(fine);
        }
    }

    fn line(&mut self, style: Style, label: &str, text: impl Display) {
        let label = self.out.paint(style, format_args!("{label:<8}"));
        writeln!(self.out, "{label} {}", text.to_string().replace(char::is_control, " "));
    }
}
