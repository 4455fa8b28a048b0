//! The `#SBATCH` lines of a script, and what sbatch demands of the file.

use std::ops::Range;

use tailor_core::Release;

use crate::getopt::Getopt;
use crate::options::{self, Argument, Kind, Spec};
use crate::program::Program;
use crate::refusal::{Refusal, look_alike, quoted};

/// The directives that sbatch reads.
#[derive(Debug)]
pub struct Header {
    /// One for each component that the script describes, and at least one.
    pub sections: Vec<Section>,
    /// The line of the first command, where sbatch stops reading.
    pub first_command: Option<usize>,
}

/// The directives of one component.
#[derive(Debug)]
pub struct Section {
    /// In the script's order.
    pub directives: Vec<Directive>,
    /// The offset after its last `#SBATCH` line, or else after the script's first line.
    pub end: usize,
}

/// One option in an `#SBATCH` line.
#[derive(Debug)]
pub struct Directive {
    pub(super) spec: &'static Spec,
    /// Its value, without quotes.
    pub value: Option<String>,
    /// The line on which it starts, from 1.
    pub line: usize,
    /// The bytes of its words: one, or two if the value stands apart.
    pub words: Vec<Range<usize>>,
}

impl Directive {
    /// The option's long name.
    pub fn option(&self) -> &'static str {
        self.spec.key
    }

    /// Whether sbatch heeds this option only on its command line.
    pub(super) fn is_ignored(&self) -> bool {
        self.spec.kind == Kind::Help || matches!(self.spec.name, "wrap" | "quiet" | "verbose")
    }
}

/// A line of a script, without its line break.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub number: usize,
    pub offset: usize,
    pub text: &'a [u8],
}

pub fn lines(script: &[u8]) -> impl Iterator<Item = Line<'_>> {
    script.split_inclusive(|&byte| byte == b'\n').zip(1..).scan(0, |next, (text, number)| {
        let offset = std::mem::replace(next, *next + text.len());
        Some(Line { number, offset, text: text.strip_suffix(b"\n").unwrap_or(text) })
    })
}

impl<'a> Line<'a> {
    /// What follows `mark`, if the line starts with it.
    pub fn after(self, mark: &str) -> Option<Self> {
        Some(self.skip(mark.len())).filter(|_| self.text.starts_with(mark.as_bytes()))
    }

    pub fn trimmed(self) -> Self {
        self.skip(self.text.iter().take_while(|&&byte| is_space(byte)).count())
    }

    fn skip(self, length: usize) -> Self {
        let text = self.text.get(length..).unwrap_or_default();
        Self { offset: self.offset + length, text, ..self }
    }

    /// Whether the word that separates components comes first. sbatch reads nothing after it.
    fn starts_component(self) -> bool {
        let word = self.text.split(|&byte| is_space(byte)).next().unwrap_or_default();
        word.eq_ignore_ascii_case(b"hetjob") || word.eq_ignore_ascii_case(b"packjob")
    }
}

/// C's `isspace`.
fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == 0x0b
}

/// The words of several lines, which form one list of arguments.
#[derive(Default)]
pub struct Words {
    pub texts: Vec<String>,
    /// The line and the bytes of each.
    pub places: Vec<(usize, Range<usize>)>,
}

impl Words {
    /// Adds the words of what follows a line's `#SBATCH`.
    pub fn extend(&mut self, mut line: Line<'_>, release: Release) -> Result<(), Refusal> {
        const COLON: &str =
            "`:` does not separate components in a script; put `#SBATCH hetjob` between them";
        let number = line.number;
        let refusal = |message| Refusal::new(message).on_line(number);
        loop {
            line = line.trimmed();
            if line.starts_component() {
                return Ok(());
            }
            if line.text.starts_with(b":") {
                return Err(refusal(COLON));
            }
            let (word, length) =
                first_word(line.text, release).ok_or_else(|| refusal("a quote is never closed"))?;
            // An empty word, such as "", ends the line.
            if word.is_empty() {
                return Ok(());
            }
            self.texts.push(String::from_utf8_lossy(&word).into_owned());
            self.places.push((number, line.offset..line.offset + length));
            line = line.skip(length);
        }
    }

    pub fn line_of(&self, word: usize) -> Option<usize> {
        self.places.get(word).map(|(line, _)| *line)
    }

    fn into_directives(self, release: Release) -> Result<Vec<Directive>, Refusal> {
        let mut options = Getopt::new(&self.texts, options::TABLE, Program::Sbatch, release);
        let mut directives = Vec::new();
        for found in options.by_ref() {
            let found = found.map_err(|m| Refusal::new(m.message).on_line(self.line_of(m.word)))?;
            let places = &self.places[found.words];
            directives.push(Directive {
                spec: found.spec,
                value: found.value.map(str::to_owned),
                line: places[0].0,
                words: places.iter().map(|(_, bytes)| bytes.clone()).collect(),
            });
        }
        let Some(stray) = options.rest().first() else { return Ok(directives) };
        let line = self.line_of(self.texts.len() - options.rest().len());
        let why = why_stray(stray, directives.last().filter(|last| Some(last.line) == line));
        Err(Refusal::new(format!("{} is not an option{why}", quoted(stray))).on_line(line))
    }
}

/// The likely cause of a word that is not an option, given the directive before it on its line.
fn why_stray(word: &str, before: Option<&Directive>) -> String {
    let look_alike = look_alike(word);
    match before.map(|directive| (directive.spec, directive.value.as_deref())) {
        _ if !look_alike.is_empty() => look_alike,
        Some((spec, Some("" | "="))) => format!("; write --{}=VALUE without spaces", spec.name),
        Some((spec, None)) if spec.argument == Argument::Optional => {
            format!("; a value of --{} must be joined to it by `=`", spec.name)
        }
        Some(_) => "; quote a value that has spaces, and start a comment with `#`".to_owned(),
        None => String::new(),
    }
}

/// The first word without its quotes, and its length with them. `None` if a quote stays open.
fn first_word(text: &[u8], release: Release) -> Option<(Vec<u8>, usize)> {
    let mut word = Vec::new();
    let (mut quote, mut escaped) = (None, false);
    for (index, &byte) in text.iter().enumerate() {
        let protected = escaped && byte == b' ' && release >= Release::new(24, 5);
        match (byte, quote) {
            (_, None) if is_space(byte) && !protected => return Some((word, index)),
            _ if escaped => word.push(byte),
            (b'#', None) => return Some((word, index)),
            (b'\\', _) => {}
            (b'"' | b'\'', None) => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            _ => word.push(byte),
        }
        escaped = byte == b'\\' && !escaped;
    }
    quote.is_none().then_some((word, text.len()))
}

impl Header {
    /// Reads the directives up to the first command, without judging their values.
    pub fn read(script: &[u8], release: Release) -> Result<Self, Refusal> {
        let mut header = Self { sections: Vec::new(), first_command: None };
        let mut words = Words::default();
        let mut end = 0;
        for line in lines(script) {
            let directive = line.after("#SBATCH").or_else(|| line.after("#SLURM"));
            if let Some(directive) = directive {
                if directive.trimmed().starts_component() {
                    let directives = std::mem::take(&mut words).into_directives(release)?;
                    header.sections.push(Section { directives, end });
                }
                words.extend(directive, release)?;
            } else if !matches!(line.trimmed().text, [] | [b'#', ..]) {
                header.first_command = Some(line.number);
                break;
            }
            if directive.is_some() || line.number == 1 {
                end = script.len().min(line.offset + line.text.len() + 1);
            }
        }
        header.sections.push(Section { directives: words.into_directives(release)?, end });
        Ok(header)
    }
}

/// The script that `--wrap` makes of a command.
pub fn wrapped(command: &str) -> String {
    format!("#!/bin/sh\n# This script was created by sbatch --wrap.\n\n{command}\n")
}

/// Checks the file as sbatch does before it reads any directive.
pub fn check_file(script: &[u8]) -> Result<(), Refusal> {
    let on_first_line = |message: &str| Err(Refusal::new(message).on_line(1));
    match script {
        _ if script.trim_ascii().is_empty() => return Err(Refusal::new("the script is empty")),
        [b'#', b'!', ..] => {}
        [0xef, 0xbb, 0xbf, ..] => {
            return on_first_line(
                "an invisible byte order mark (BOM) comes before `#!`; save the file as UTF-8 without BOM",
            );
        }
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
            return on_first_line("the file is in UTF-16; save it as UTF-8 without BOM");
        }
        _ => return on_first_line("the file must start with `#!`, as in `#!/bin/bash`"),
    }
    for line in lines(script) {
        let is_last = line.offset + line.text.len() == script.len();
        let message = match line.text {
            text if text.contains(&0) => "the line holds a NUL byte",
            [.., b'\r'] if !is_last => {
                "the line ends in a DOS line break (CRLF); convert the file with dos2unix"
            }
            _ => continue,
        };
        return Err(Refusal::new(message).on_line(line.number));
    }
    Ok(())
}
