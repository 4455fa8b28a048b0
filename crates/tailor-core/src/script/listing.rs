//! A script word by word, for the built-in checks. It is cut up only once a check has seen
//! something in the raw text that concerns it, which most scripts never hold.

use std::cell::OnceCell;
use std::ops::Range;

use memchr::memmem;

use super::launch::{is_shell, without_prefixes};
use super::lexer::{self, Mark, Sink, Stop};
use super::words::Words;
use super::{MAX_BYTES, interpreter, line_at};

/// Ends each word in a listing's text. sbatch refuses a script that holds it.
const END: char = '\0';

/// The text of a script that is short enough to be read whole.
#[derive(Clone, Copy)]
pub(crate) struct ScriptText<'a> {
    pub bytes: &'a [u8],
    listing: &'a OnceCell<Listing>,
}

#[derive(Default)]
pub(super) struct Listing {
    text: String,
    commands: Vec<Entry>,
    marks: Vec<(Mark, usize)>,
    is_complete: bool,
}

struct Entry {
    words: Range<usize>,
    /// Where the program starts, after `VAR=x`, `time`, `env` and `exec`.
    program: usize,
    offset: usize,
    is_conditional: bool,
}

/// A simple command, without its quotes and redirections.
#[derive(Clone, Copy)]
pub(crate) struct Command<'a> {
    text: &'a str,
    from_program: &'a str,
    /// Where it starts in the script.
    pub offset: usize,
    /// It stands in a branch, a loop or a function, so may never run.
    pub is_conditional: bool,
}

impl<'a> ScriptText<'a> {
    pub(super) fn new(bytes: &'a [u8], listing: &'a OnceCell<Listing>) -> Option<Self> {
        (bytes.len() <= MAX_BYTES).then_some(Self { bytes, listing })
    }

    /// Whether `text` stands anywhere in it, be it in a comment.
    pub fn mentions(self, text: &str) -> bool {
        memmem::find(self.bytes, text.as_bytes()).is_some()
    }

    /// The program that its `#!` line names.
    pub fn interpreter(self) -> Option<&'a [u8]> {
        interpreter(self.bytes)
    }

    /// The line that holds `offset`, from 1.
    pub fn line(self, offset: usize) -> u32 {
        line_at(self.bytes, offset)
    }

    /// What is left of the line from `offset` on.
    pub fn rest_of_line(self, offset: usize) -> &'a [u8] {
        let rest = self.bytes.get(offset..).unwrap_or_default();
        &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())]
    }

    /// All its commands in order, if it is a shell script that can be read to its end.
    pub fn commands(self) -> Option<impl Iterator<Item = Command<'a>> + Clone> {
        let listing = self.interpreter().is_some_and(is_shell).then(|| self.listing())?;
        let command = |entry: &Entry| Command {
            text: &listing.text[entry.words.clone()],
            from_program: &listing.text[entry.program..entry.words.end],
            offset: entry.offset,
            is_conditional: entry.is_conditional,
        };
        listing.is_complete.then(|| listing.commands.iter().map(command))
    }

    /// What else the shell's grammar finds in it, each with its offset.
    pub fn marks(self) -> impl Iterator<Item = (Mark, usize)> + 'a {
        self.listing().marks.iter().copied()
    }

    fn listing(self) -> &'a Listing {
        self.listing.get_or_init(|| {
            let text = String::with_capacity(self.bytes.len());
            let mut listing = Listing { text, ..Listing::default() };
            listing.is_complete = lexer::split(self.bytes, &mut listing) != Err(Stop::Unreadable);
            listing
        })
    }
}

impl Listing {
    fn push_words(&mut self, words: Words<'_>) {
        for (_, word) in words.iter() {
            self.text.push_str(&String::from_utf8_lossy(word));
            self.text.push(END);
        }
    }
}

impl Sink for Listing {
    fn command(&mut self, words: Words<'_>, is_conditional: bool) -> bool {
        let Some(offset) = words.list.first().map(|word| word.offset) else { return false };
        let (start, command) = (self.text.len(), without_prefixes(words));
        self.push_words(Words {
            list: &words.list[..words.list.len() - command.list.len()],
            ..words
        });
        let program = self.text.len();
        self.push_words(command);
        self.commands.push(Entry {
            words: start..self.text.len(),
            program,
            offset,
            is_conditional,
        });
        // Nobody writes `cd x && …` to choose between two courses.
        matches!(
            command.first().unwrap_or_default(),
            b"" | b"cd"
                | b"mkdir"
                | b"export"
                | b"source"
                | b"."
                | b"eval"
                | b"module"
                | b"ml"
                | b"conda"
        )
    }

    fn mark(&mut self, mark: Mark, offset: usize) {
        self.marks.push((mark, offset));
    }
}

impl<'a> Command<'a> {
    /// All its words, from the assignments before the program.
    pub fn words(self) -> impl Iterator<Item = &'a str> + Clone {
        self.text.split_terminator(END)
    }

    /// The program without its folder. It is empty if the command only assigns.
    pub fn program(self) -> &'a str {
        let path = self.from_program.split(END).next().unwrap_or_default();
        path.rsplit('/').next().unwrap_or(path)
    }

    /// The words after the program.
    pub fn arguments(self) -> impl Iterator<Item = &'a str> + Clone {
        self.from_program.split_terminator(END).skip(1)
    }

    /// Each variable that it sets for itself or for the commands after it, with the value.
    pub fn assignments(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let declares = matches!(self.program(), "export" | "declare" | "local" | "readonly");
        let end = self.text.len() - if declares { 0 } else { self.from_program.len() };
        self.text[..end].split_terminator(END).filter_map(|word| word.split_once('='))
    }

    /// Whether its words are only text to print, or a command for another job or machine.
    pub fn only_quotes(self) -> bool {
        matches!(self.program(), "echo" | "printf" | ":" | "sbatch" | "salloc" | "ssh")
    }
}
