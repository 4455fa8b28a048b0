//! What is kept of a script: its commands, and the history of its modules.

use std::ops::Range;

use super::MAX_BYTES;
use super::launch::{is_python_environment, is_shell, launched_by_srun, without_prefixes};
use super::lexer::{self, Sink, Stop};
use super::modules::{Action, Event, is_init_file};
use super::steps::{self, Step};
use super::words::{Words, file_name};

/// Where a command or a module's name lies in the outline's text.
pub type Piece = Range<usize>;

#[derive(Debug, Clone, Default)]
pub struct Outline {
    pub commands: Vec<Piece>,
    pub events: Vec<Event>,
    pub steps: Vec<Step>,
    /// The whole script was read.
    pub complete: bool,
    /// The script runs commands that are not in its text.
    pub hides_commands: bool,
    /// The text of all pieces, in `bytes` while the script is being read.
    text: String,
    bytes: Vec<u8>,
    /// Whether the command being added is conditional.
    conditional: bool,
    /// Where it starts in the script.
    offset: usize,
    /// How many events came before the last program ran.
    worked_after: usize,
}

impl Outline {
    pub fn unreadable() -> Self {
        Self::default()
    }

    pub fn of(source: &[u8]) -> Self {
        let mut outline = Self {
            commands: Vec::with_capacity(32),
            events: Vec::with_capacity(8),
            bytes: Vec::with_capacity(source.len().min(4096)),
            ..Self::default()
        };
        let readable = source.get(..MAX_BYTES).map_or(source, |start| {
            // Half a line could say something that the whole does not.
            &start[..memchr::memrchr(b'\n', start).map_or(0, |newline| newline + 1)]
        });
        outline.complete = match lexer::split(readable, &mut outline) {
            Ok(()) => readable.len() == source.len(),
            Err(stop) => stop == Stop::Exit,
        };
        // Tidying up at the end says nothing of what the work ran with.
        let tidies = |event: &Event| matches!(event.action, Action::Purge | Action::Unload);
        if outline.worked_after > 0 && outline.events.iter().skip(outline.worked_after).all(tidies)
        {
            outline.events.truncate(outline.worked_after);
        }
        outline.text = into_text(std::mem::take(&mut outline.bytes));
        outline
    }

    pub fn text(&self, piece: &Piece) -> &str {
        self.text.get(piece.clone()).unwrap_or_default()
    }

    /// Records a simple command, and tells whether it was one about modules.
    pub fn add(&mut self, words: Words<'_>, conditional: bool) -> bool {
        let Some(offset) = words.list.first().map(|word| word.offset) else { return false };
        steps::collect(words, &mut self.steps);
        let command = without_prefixes(words);
        let Some(program) = command.first().map(file_name) else { return false };
        (self.conditional, self.offset) = (conditional, offset);
        self.add_command(command, program);
        let argument = command.skip(1).first().unwrap_or_default();
        match program {
            b"module" | b"ml" => {
                self.add_module_command(command, program == b"ml");
                return true;
            }
            b"source" | b"." if is_python_environment(argument) || is_init_file(argument) => {}
            b"eval" if argument == b"$(conda)" => {}
            b"source" | b"." | b"eval" => {
                self.hides_commands = true;
                self.add_event(Action::LoadAny);
            }
            b"echo" | b"printf" | b"date" | b"cd" | b"set" | b"export" | b"exit" => {}
            b"srun" => {
                self.worked_after = self.events.len();
                for list in command.skip(1).list.split(|word| command.text(word) == b":") {
                    let (launched, doubtful) =
                        launched_by_srun(Words { list, ..command }, |_, _| {});
                    self.hides_commands |= doubtful;
                    if let Some(program) = launched.first().map(file_name) {
                        self.add_command(launched, program);
                    }
                }
            }
            _ => self.worked_after = self.events.len(),
        }
        false
    }

    fn add_command(&mut self, command: Words<'_>, program: &[u8]) {
        let expands = command.list.first().is_some_and(|word| word.expands);
        let runs_string = |(_, text): (_, &[u8])| matches!(text, [b'-', b'c'] | [b'-', _, b'c']);
        self.hides_commands |= (expands && program.contains(&b'$'))
            || (is_shell(program) && command.iter().any(runs_string));
        let piece = self.append(command.joined_from(program));
        self.commands.push(piece);
        // Stray bytes of two pieces must not join into one character.
        self.append(b"\n");
    }

    pub(super) fn append(&mut self, text: &[u8]) -> Piece {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(text);
        start..self.bytes.len()
    }

    /// Records the text from `start` on as another spelling of the last command, if it is one.
    pub(super) fn add_plain_form(&mut self, start: usize) {
        let range = start..self.bytes.len();
        let written = self.commands.last().and_then(|last| self.bytes.get(last.clone()));
        if written != self.bytes.get(range.clone()) {
            self.commands.push(range);
        }
        self.append(b"\n");
    }

    pub(super) fn add_event(&mut self, action: Action) {
        self.add_named_event(action, Piece::default());
    }

    pub(super) fn add_named_event(&mut self, action: Action, module: Piece) {
        let Self { conditional, offset, .. } = *self;
        self.events.push(Event { action, module, conditional, is_forced: false, offset });
    }
}

impl Sink for Outline {
    /// `module purge && module load x` is a sequence in all but name.
    fn command(&mut self, words: Words<'_>, conditional: bool) -> bool {
        self.add(words, conditional)
    }
}

/// Replaces each byte that is not UTF-8 by `?`, so that positions stay as they are.
fn into_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| {
        let mut text = String::with_capacity(error.as_bytes().len());
        for chunk in error.as_bytes().utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().map(|_| '?'));
        }
        text
    })
}
