//! The form of every message: `tailor: head: reason [rule-id]`.

use super::topics::notices::Notice;
use crate::base::language::Language;
use crate::base::text::{is_plain, visible};
use crate::engine::Level;
use serde::Serialize;

/// One line for the user.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Message {
    /// The rule's id.
    pub rule: String,
    /// The built-in check that speaks, if the rule is an `advise`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<&'static str>,
    /// The lines of the script that it says are ignored.
    #[serde(skip)]
    pub ignored_lines: Vec<u32>,
    /// What kind of line it is.
    pub level: Level,
    /// The whole line, from `tailor: ` to `[rule-id]`.
    pub text: String,
}

/// Makes the lines of one rule.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub language: Language,
    pub id: &'a str,
    pub url: Option<&'a str>,
}

impl Line<'_> {
    pub fn change(self, head: &str, reason: &str) -> Message {
        self.message(Level::Change, Notice::Because { head, reason })
    }

    pub fn hint(self, reason: &str) -> Message {
        self.message(Level::Hint, Notice::Hint { reason })
    }

    pub fn refusal(self, reason: &str) -> Message {
        self.message(Level::Error, Notice::Refused { reason })
    }

    fn message(self, level: Level, notice: Notice<'_>) -> Message {
        let Self { language, id, url } = self;
        let link = url.map(|url| language.say(Notice::See { url })).unwrap_or_default();
        let line = ["tailor: ", &language.say(notice), &link, " [", id, "]"].concat();
        Message {
            rule: id.to_owned(),
            check: None,
            ignored_lines: Vec::new(),
            level,
            text: defuse(line),
        }
    }
}

/// Keeps the line a single one, in which no workflow manager can find a job id.
fn defuse(line: String) -> String {
    let says_job = memchr::memchr2_iter(b'j', b'J', line.as_bytes())
        .any(|at| line.get(at..at + 3).is_some_and(|word| word.eq_ignore_ascii_case("job")));
    if !says_job && is_plain(&line) {
        return line;
    }
    let mut safe = String::with_capacity(line.len());
    for c in line.chars().filter_map(visible) {
        if c.is_ascii_digit() && safe.ends_with(char::is_whitespace) {
            let last_letters = safe.trim_end().as_bytes().last_chunk::<3>();
            if last_letters.is_some_and(|letters| letters.eq_ignore_ascii_case(b"job")) {
                safe.push('#');
            }
        }
        safe.push(c);
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_line_can_pass_for_sbatchs_own() {
        assert_eq!(
            defuse("x\nSubmitted batch Job  42, job1".into()),
            "x Submitted batch Job  #42, job1"
        );
    }
}
