//! What the doctor says.

use std::fmt::Display;

use serde::Serialize;

use crate::output::{self, Output, counted};

/// The results, in the order in which they were found. Its fields are the JSON.
#[derive(Default, Serialize)]
pub struct Findings {
    findings: Vec<Finding>,
    #[serde(skip)]
    subject: Subject,
}

#[derive(Serialize)]
struct Finding {
    level: Level,
    subject: Subject,
    text: String,
    fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Ok,
    /// Worth knowing, but perhaps meant.
    Note,
    Problem,
}

/// What a finding is about. Monitoring may go by these names.
#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Subject {
    #[default]
    Controller,
    Nodes,
    Policy,
    DecisionLog,
    Cluster,
    Names,
    Pools,
    Shares,
    Limits,
}

impl Findings {
    /// Sets the subject of the findings that follow.
    pub fn about(&mut self, subject: Subject) -> &mut Self {
        self.subject = subject;
        self
    }

    pub fn problems(&self) -> usize {
        self.findings.iter().filter(|finding| finding.level == Level::Problem).count()
    }

    pub fn fine(&mut self, what: impl Display) {
        self.add(Level::Ok, what, None);
    }

    pub fn note(&mut self, what: impl Display) {
        self.add(Level::Note, what, None);
    }

    pub fn problem(&mut self, what: impl Display, fix: impl Display) {
        self.problem_if(true, what, fix);
    }

    /// A problem, or else a note with advice.
    pub fn problem_if(&mut self, is_problem: bool, what: impl Display, fix: impl Display) {
        self.add(if is_problem { Level::Problem } else { Level::Note }, what, Some(one_line(fix)));
    }

    /// Runs `checks`, and says `fine` if they have nothing to say.
    pub fn group(&mut self, fine: impl Display, checks: impl FnOnce(&mut Self)) {
        let before = self.findings.len();
        checks(self);
        if self.findings.len() == before {
            self.fine(fine);
        }
    }

    pub fn write(&self, out: &mut Output) {
        for Finding { level, text, fix, .. } in &self.findings {
            let (style, label, remedy) = match level {
                Level::Ok => (output::GOOD, "ok", ""),
                Level::Note => (output::WARNING, "note", "  advice"),
                Level::Problem => (output::ERROR, "problem", "  fix"),
            };
            let fix = fix.iter().map(|fix| (output::NOTE, remedy, fix));
            for (style, label, text) in [(style, label, text)].into_iter().chain(fix) {
                writeln!(out, "{} {text}", out.paint(style, format_args!("{label:<8}")));
            }
        }
        match self.problems() {
            0 => writeln!(out, "\nNo problem found"),
            problems => writeln!(out, "\n{}", counted(problems, "problem")),
        }
    }

    fn add(&mut self, level: Level, what: impl Display, fix: Option<String>) {
        self.findings.push(Finding { level, subject: self.subject, text: one_line(what), fix });
    }
}

fn one_line(text: impl Display) -> String {
    text.to_string().replace(char::is_control, " ")
}
