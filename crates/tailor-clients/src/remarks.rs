//! Directives that sbatch silently ignores, or reads otherwise than they were meant.

use tailor_core::{Language, ScriptSentence, Slip, ignored_lines};

use crate::header::{Directive, Header, Line, lines};
use crate::invocation::Invocation;
use crate::program::Program;
use crate::refusal::{Remark, quoted, slip_in_value};
use crate::variables;

/// What is worth saying about the script of an invocation, by line.
pub fn remarks(invocation: &Invocation<'_>, language: Language) -> Vec<Remark> {
    let script = invocation.script.unwrap_or_default();
    let Ok(header) = Header::read(script, invocation.release) else { return Vec::new() };
    let ignored = (ignored_lines(script).into_iter())
        .map(|line| Remark::new(why_ignored(line.slip, language)).on_line(line.number as usize));
    let head = lines(script).take(header.first_command.unwrap_or(usize::MAX));
    let odd =
        head.filter_map(|line| Some(Remark::new(language.say(oddity(line)?)).on_line(line.number)));
    let mut remarks = Vec::from_iter(ignored.chain(odd));
    for section in &header.sections {
        let mut earlier: Vec<&Directive> = Vec::new();
        for directive in &section.directives {
            let message = misread(directive, script, language)
                .or_else(|| overridden(directive, invocation, language));
            remarks.extend(message.map(|message| Remark::new(message).on_line(directive.line)));

            let option = directive.option();
            if let Some(index) = earlier.iter().position(|other| other.option() == option) {
                let old = earlier.swap_remove(index);
                if old.value != directive.value && !directive.spec.adds_up(invocation.release) {
                    let message =
                        language.say(ScriptSentence::SetAgain { line: directive.line, option });
                    remarks.push(Remark::new(message).on_line(old.line));
                }
            }
            earlier.push(directive);
        }
    }
    remarks.sort_by_key(|remark| remark.line);
    remarks
}

/// What is amiss with a line above the first command, or with that command.
fn oddity(line: Line<'_>) -> Option<ScriptSentence<'static>> {
    let text = String::from_utf8_lossy(line.text);
    let words = text.strip_prefix("#SBATCH").map(|rest| rest.split_whitespace());
    if words.is_some_and(|mut words| {
        words.next() == Some("hetjob") && words.any(|word| word.starts_with('-'))
    }) {
        Some(ScriptSentence::AfterHetjob)
    } else if text.starts_with("#SLURM") {
        Some(ScriptSentence::OldMark)
    } else {
        (text.trim().is_empty() && !text.is_ascii()).then_some(ScriptSentence::OnlyLooksBlank)
    }
}

fn why_ignored(slip: Slip<'_>, language: Language) -> String {
    match slip {
        Slip::Late(line) => language.say(ScriptSentence::AfterFirstCommand { line }),
        Slip::Indented => language.say(ScriptSentence::Indented),
        Slip::Misspelt(mark) => {
            language.say(ScriptSentence::NotSpeltSbatch { mark: &quoted(mark) })
        }
    }
}

/// How sbatch reads a directive, if its author surely meant something else.
fn misread(directive: &Directive, script: &[u8], language: Language) -> Option<String> {
    let option = directive.option();
    if directive.is_ignored() {
        return Some(language.say(ScriptSentence::CommandLineOnly { option }));
    }
    let value = directive.value.as_deref()?;
    let word = String::from_utf8_lossy(script.get(directive.words.first()?.clone())?);
    let why = match slip_in_value(directive.spec, value) {
        // These take any text.
        _ if matches!(option, "comment" | "job-name") && value.contains(' ') => return None,
        Some(why) => why,
        _ if word.split('=').next() == Some("--tasks") => ScriptSentence::NtasksIsTheTotal,
        _ => return None,
    };
    let (value, why) = (&quoted(value), &language.say(why));
    Some(language.say(ScriptSentence::ReadAs { option, value, why }))
}

fn overridden(
    directive: &Directive,
    invocation: &Invocation<'_>,
    language: Language,
) -> Option<String> {
    let (name, ..) =
        variables::prefixed(invocation.env, Program::Sbatch).find(|&(_, option, value)| {
            option == directive.option()
                && directive.value.as_deref().is_some_and(|own| own != value)
        })?;
    Some(language.say(ScriptSentence::Outweighed { variable: name }))
}
