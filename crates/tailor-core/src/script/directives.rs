//! Lines that look like `#SBATCH` directives, and that sbatch passes over in silence.

use std::cell::OnceCell;

use memchr::memmem;

use super::lexer::Mark;
use super::listing::ScriptText;

const MARK: &str = "#SBATCH";
/// No more lines than this are looked at above the first command, and no more directives below.
const MAX_LINES: usize = 2000;

/// Why sbatch does not read a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Slip<'a> {
    /// It stands below the first command, which is on this line.
    Late(u32),
    /// Blanks come before it.
    Indented,
    /// It starts with this in place of `#SBATCH`.
    Misspelt(&'a str),
}

/// A line that sbatch does not read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct IgnoredLine<'a> {
    /// From 1.
    pub number: u32,
    /// Why.
    pub slip: Slip<'a>,
    /// What follows its mark, less any comment.
    pub options: &'a str,
}

/// The lines of `script` that look like directives and are none, in order.
pub fn ignored_lines(script: &[u8]) -> Vec<IgnoredLine<'_>> {
    let listing = OnceCell::new();
    ScriptText::new(script, &listing).map_or_else(Vec::new, |text| ignored(script, text))
}

impl<'a> ScriptText<'a> {
    pub(crate) fn ignored_lines(self) -> Vec<IgnoredLine<'a>> {
        ignored(self.bytes, self)
    }
}

/// `script` is the bytes of `text`, which may outlive it.
fn ignored<'a>(script: &'a [u8], text: ScriptText<'_>) -> Vec<IgnoredLine<'a>> {
    let line_from = |offset: usize| &script[offset..offset + text.rest_of_line(offset).len()];
    let (mut found, mut offset) = (Vec::new(), 0);
    for number in (1..).take(MAX_LINES) {
        let line = line_from(offset);
        if !line.starts_with(MARK.as_bytes()) {
            found.extend(slip_in(line).map(|(slip, options)| IgnoredLine {
                number,
                slip,
                options,
            }));
        }
        if !matches!(line.trim_ascii_start(), [] | [b'#', ..]) {
            // A script that writes another holds that one's directives, which are no comments.
            let may_hold_more = memmem::find(&script[offset..], MARK.as_bytes()).is_some();
            let comments = may_hold_more.then(|| text.marks()).into_iter().flatten();
            let (first_command, mut number) = (number, number);
            for (_, at) in comments.filter(|&(mark, _)| mark == Mark::Directive).take(MAX_LINES) {
                let Some(between) = script.get(offset..at) else { continue };
                number += memchr::memchr_iter(b'\n', between).map(|_| 1).sum::<u32>();
                offset = at;
                let start = memchr::memrchr(b'\n', between).map(|newline| &between[newline..]);
                let options = options(line_from(at + MARK.len()));
                if start.is_some_and(|start| start.trim_ascii().is_empty()) && !options.is_empty() {
                    found.push(IgnoredLine { number, slip: Slip::Late(first_command), options });
                }
            }
            break;
        }
        offset += line.len() + 1;
        if offset >= script.len() {
            break;
        }
    }
    found
}

/// What is wrong with a line of the script's head that does not start with the mark.
fn slip_in(line: &[u8]) -> Option<(Slip<'_>, &str)> {
    let line = line.trim_ascii_start();
    if let Some(rest) = line.strip_prefix(MARK.as_bytes()) {
        return Some((Slip::Indented, options(rest))).filter(|(_, options)| !options.is_empty());
    }
    let mut pairs = line.windows(2).take(2 * MARK.len());
    let (mark, rest) = line.split_at(pairs.position(|pair| matches!(pair, b" -" | b"\t-"))?);
    let mark = std::str::from_utf8(mark).ok()?.trim_end();
    is_misspelt(mark).then(|| (Slip::Misspelt(mark), options(rest)))
}

fn options(rest: &[u8]) -> &str {
    let text = rest.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    text.split('#').next().unwrap_or(text).trim()
}

fn is_misspelt(mark: &str) -> bool {
    match mark.strip_prefix('#') {
        // A second `#` is how a directive is turned off.
        Some(word) if word.contains('#') => false,
        // In lower case, this would be a comment on how to submit the script.
        Some(word) if word.starts_with(char::is_whitespace) => word.trim_start() == "SBATCH",
        Some(word) => {
            let word = word.to_ascii_uppercase();
            word.len().abs_diff("SBATCH".len()) <= 1 && strsim::osa_distance(&word, "SBATCH") <= 1
        }
        None => mark == "SBATCH",
    }
}
