//! Reads options as GNU `getopt_long` does when it stops at the first other word.

use std::ops::Range;

use tailor_core::Release;

use crate::options::{Argument, Spec};
use crate::program::Program;
use crate::refusal::{look_alike, quoted};

pub struct Getopt<'a> {
    words: &'a [String],
    table: &'static [Spec],
    program: Program,
    release: Release,
    next: usize,
    /// What is left of a word such as `-vvH`.
    letters: &'a str,
    ended: bool,
}

/// An option as it was found.
pub struct Found<'a> {
    pub spec: &'static Spec,
    pub value: Option<&'a str>,
    /// The words that it stands in.
    pub words: Range<usize>,
}

/// Words that are no proper option.
pub struct Misuse {
    pub word: usize,
    pub message: String,
}

impl<'a> Getopt<'a> {
    pub fn new(
        words: &'a [String],
        table: &'static [Spec],
        program: Program,
        release: Release,
    ) -> Self {
        Self { words, table, program, release, next: 0, letters: "", ended: false }
    }

    /// The words that have not been read.
    pub fn rest(&self) -> &'a [String] {
        &self.words[self.next..]
    }

    fn specs(&self, wanted: impl Fn(&Spec) -> bool) -> impl Iterator<Item = &'static Spec> {
        let (program, release) = (self.program, self.release);
        self.table.iter().filter(move |spec| wanted(spec) && spec.exists_in(program, release))
    }

    fn long(&mut self, text: &'a str) -> Result<(&'static Spec, Option<&'a str>), String> {
        let (name, value) = text.split_once('=').map_or((text, None), |(n, v)| (n, Some(v)));
        let exact = self.specs(|spec| spec.name == name).next();
        let spec = exact.map_or_else(|| self.abbreviated(name), Ok)?;
        match (spec.argument, value) {
            (Argument::None, Some(_)) => Err(format!("--{} takes no value", spec.name)),
            (Argument::Required, None) => self.with_next_word(spec),
            _ => Ok((spec, value)),
        }
    }

    fn abbreviated(&self, name: &str) -> Result<&'static Spec, String> {
        let candidates: Vec<_> = self.specs(|spec| spec.name.starts_with(name)).collect();
        let written = || quoted(&format!("--{name}"));
        match candidates[..] {
            [spec] => Ok(spec),
            [] => Err(format!("there is no option {}{}", written(), self.suggestion(name))),
            _ => {
                let names: Vec<_> = candidates.iter().take(6).map(|spec| spec.name).collect();
                let more = if candidates.len() > names.len() { " and more" } else { "" };
                Err(format!("{} is ambiguous: it starts --{}{more}", written(), names.join(", --")))
            }
        }
    }

    fn suggestion(&self, name: &str) -> String {
        if self.table.iter().any(|spec| spec.name == name) {
            return format!(" in {} {}", self.program.name(), self.release);
        }
        let name = name.to_lowercase().replace('_', "-");
        self.specs(|spec| spec.name.len().abs_diff(name.len()) <= 2)
            .map(|spec| (strsim::damerau_levenshtein(spec.name, &name), spec.name))
            .min()
            .filter(|&(distance, _)| distance <= 2)
            .map_or_else(String::new, |(_, name)| format!("; did you mean --{name}?"))
    }

    fn short(&mut self) -> Result<(&'static Spec, Option<&'a str>), String> {
        let mut letters = self.letters.chars();
        let letter = letters.next();
        let joined = letters.as_str();
        self.letters = "";
        let word = &self.words[self.next - 1];
        let spec = self
            .specs(|spec| spec.short == letter)
            .next()
            .ok_or_else(|| format!("{} is not an option{}", quoted(word), look_alike(word)))?;
        match spec.argument {
            Argument::None => {
                self.letters = joined;
                Ok((spec, None))
            }
            Argument::Required if joined.is_empty() => self.with_next_word(spec),
            _ => Ok((spec, Some(joined).filter(|value| !value.is_empty()))),
        }
    }

    fn with_next_word(
        &mut self,
        spec: &'static Spec,
    ) -> Result<(&'static Spec, Option<&'a str>), String> {
        let value = self.rest().first().ok_or_else(|| format!("--{} needs a value", spec.name))?;
        self.next += 1;
        Ok((spec, Some(value)))
    }
}

impl<'a> Iterator for Getopt<'a> {
    type Item = Result<Found<'a>, Misuse>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut long = None;
        if self.letters.is_empty() {
            let word = self.rest().first().filter(|_| !self.ended)?;
            let text = word.strip_prefix('-').filter(|text| !text.is_empty())?;
            self.next += 1;
            match text.strip_prefix('-') {
                Some("") => {
                    self.ended = true;
                    return None;
                }
                Some(text) => long = Some(text),
                None => self.letters = text,
            }
        }
        let word = self.next - 1;
        let found = match long {
            Some(text) => self.long(text),
            None => self.short(),
        };
        Some(match found {
            Ok((spec, value)) => Ok(Found { spec, value, words: word..self.next }),
            Err(message) => Err(Misuse { word, message }),
        })
    }
}
