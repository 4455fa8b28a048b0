//! Cuts a shell script into simple commands.
//!
//! Nesting lives on an explicit stack, so no input can deepen the call stack. The words of an
//! inner command are stacked on those of the command that it interrupts, in the same buffer.

use std::mem;

use memchr::memchr;

use super::quoting::{HereDocument, ansi_string_end, balanced};
use super::words::{Word, Words};
use super::{MAX_NESTING, MAX_TOKENS};

/// Why reading ended before the text did.
#[derive(Debug, PartialEq, Eq)]
pub enum Stop {
    /// The script exits here, whatever happened before.
    Exit,
    /// A quote or a parenthesis is never closed, or a limit is reached.
    Unreadable,
}

/// Something in a script that is no command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    /// A comment that starts with `#SBATCH`.
    Directive,
    /// The `&` that leaves a command running.
    Background,
    /// Syntax that a plain sh lacks.
    Bash(&'static str),
}

/// Takes in a script, piece by piece.
pub trait Sink {
    /// Takes a simple command, and tells whether an `&&` after it is a sequence in all but name.
    fn command(&mut self, words: Words<'_>, conditional: bool) -> bool;

    fn mark(&mut self, _mark: Mark, _offset: usize) {}
}

/// Gives each simple command of `source` to `sink`.
pub fn split(source: &[u8], sink: &mut dyn Sink) -> Result<(), Stop> {
    let mut lexer = Lexer {
        source,
        at: 0,
        sink,
        buffer: Vec::with_capacity(512),
        words: Vec::with_capacity(24),
        level: Level::default(),
        outer: Vec::new(),
        here_documents: Vec::new(),
        open_blocks: 0,
    };
    for _ in 0..MAX_TOKENS {
        if lexer.at >= source.len() {
            lexer.end_command(Joint::Sequence)?;
            let closed = lexer.outer.is_empty() && !lexer.level.in_quotes;
            return if closed { Ok(()) } else { Err(Stop::Unreadable) };
        }
        if lexer.level.in_quotes { lexer.quoted_token() } else { lexer.token() }?;
    }
    Err(Stop::Unreadable)
}

/// What the words being read are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Mode {
    #[default]
    Command,
    /// After `for` or `select`, up to the end of the list.
    LoopHeader,
    /// After `function`.
    FunctionName,
    /// After `case`, up to `in`.
    CaseSubject,
    /// In a `case`, up to the `)` before a branch.
    Pattern,
    /// Inside `[[ ]]`, where operators are ordinary characters.
    Test,
    /// Inside `name=( )` or an extended glob.
    List,
}

/// How a command is tied to the next.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Joint {
    #[default]
    Sequence,
    Pipe,
    And,
    Or,
}

/// What the next word belongs to, if not to the command.
#[derive(Debug, Clone, Copy)]
enum Redirection {
    File,
    HereDocument { strips_tabs: bool },
}

/// The state that a substitution or a parenthesis suspends.
#[derive(Debug, Default)]
struct Level {
    mode: Mode,
    in_backticks: bool,
    in_quotes: bool,
    /// Where this level's command starts in `words` and in `buffer`.
    first_word: usize,
    first_byte: usize,
    word: Option<Word>,
    redirection: Option<Redirection>,
    /// How the command before is tied to this one.
    joint: Joint,
    /// Whether an earlier command of this `&&` or `||` list decides if this one runs.
    guarded: bool,
}

struct Lexer<'a> {
    source: &'a [u8],
    at: usize,
    sink: &'a mut dyn Sink,
    buffer: Vec<u8>,
    words: Vec<Word>,
    level: Level,
    outer: Vec<Level>,
    here_documents: Vec<HereDocument>,
    /// Open `if`, `case`, `do` and `{`.
    open_blocks: usize,
}

/// The bytes that mean nothing special inside a word.
static PLAIN: [bool; 256] = {
    let special = b" \t\r\n'\"\\$`;&|<>()";
    let mut table = [true; 256];
    let mut index = 0;
    while index < special.len() {
        table[special[index] as usize] = false;
        index += 1;
    }
    table
};

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r')
}

fn span(text: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    text.iter().position(|&byte| !belongs(byte)).unwrap_or(text.len())
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a [u8] {
        self.source.get(self.at..).unwrap_or_default()
    }

    /// Reads one piece of a word, or one operator, outside double quotes.
    fn token(&mut self) -> Result<(), Stop> {
        let blanks = span(self.rest(), is_blank);
        if blanks > 0 {
            self.end_word();
            self.at += blanks;
        }
        let rest = self.rest();
        match rest {
            [] => {}
            [b'#', ..] if self.level.word.is_none() => self.skip_comment(),
            [byte, ..] if PLAIN[usize::from(*byte)] => {
                self.take(span(rest, |byte| PLAIN[usize::from(byte)]));
            }
            [b'\n', ..] => self.end_line()?,
            [b'\\', b'\n', ..] => self.at += 2,
            [b'\\', b'\r', b'\n', ..] => self.at += 3,
            [b'\\', ..] => self.take_quoted(1, 1, 0),
            [b'\'', inside @ ..] => {
                self.take_quoted(1, memchr(b'\'', inside).ok_or(Stop::Unreadable)?, 1);
            }
            [b'$', b'\'', inside @ ..] => {
                self.take_quoted(2, ansi_string_end(inside).ok_or(Stop::Unreadable)?, 1);
            }
            [b'"', ..] => {
                self.take_quoted(1, 0, 0);
                self.level.in_quotes = true;
            }
            [b'$' | b'`', ..] => self.expansion()?,
            _ => self.operator()?,
        }
        Ok(())
    }

    /// Reads one piece of a word inside double quotes.
    fn quoted_token(&mut self) -> Result<(), Stop> {
        match self.rest() {
            [b'"', ..] => {
                self.at += 1;
                self.level.in_quotes = false;
            }
            [b'\\', b'\n', ..] => self.at += 2,
            [b'\\', b'"' | b'\\' | b'$' | b'`', ..] => self.take_quoted(1, 1, 0),
            [b'$' | b'`', ..] => self.expansion()?,
            rest => {
                let tail = rest.get(1..).unwrap_or_default();
                self.take(1 + span(tail, |byte| !matches!(byte, b'"' | b'\\' | b'$' | b'`')));
            }
        }
        Ok(())
    }

    fn expansion(&mut self) -> Result<(), Stop> {
        let length = match self.rest() {
            [b'`', ..] if self.level.in_backticks => return self.close(),
            [b'$', b'(', b'(', inside @ ..] => balanced(inside, b'(', b')', 2).map(|n| n + 3),
            [b'$', b'{', inside @ ..] => balanced(inside, b'{', b'}', 1).map(|n| n + 2),
            [b'`', ..] => return self.substitution(1, true),
            [b'$', b'(', ..] => return self.substitution(2, false),
            rest => Some(1 + span(&rest[1..], |byte| PLAIN[usize::from(byte)])),
        };
        self.word().expands = true;
        self.take(length.ok_or(Stop::Unreadable)?);
        Ok(())
    }

    fn operator(&mut self) -> Result<(), Stop> {
        let rest = self.rest();
        if self.level.mode == Mode::Test {
            if self.unfinished_word() != b"]]" {
                self.take(1);
                return Ok(());
            }
            self.end_word();
        }
        let (length, joint) = match rest {
            [b'(', ..] => return self.open_parenthesis(),
            [b')', ..] => return self.close_parenthesis(),
            [b'<' | b'>', b'(', ..] => {
                self.sink.mark(Mark::Bash("<(…)"), self.at);
                return self.substitution(2, false);
            }
            [b'<' | b'>', ..] | [b'&', b'>', ..] => {
                self.redirection();
                return Ok(());
            }
            [b';', b';' | b'&', tail @ ..] => {
                self.end_command(Joint::Sequence)?;
                self.at += 2 + usize::from(tail.starts_with(b"&"));
                self.level.mode = Mode::Pattern;
                return Ok(());
            }
            [b'&', b'&', ..] => (2, Joint::And),
            [b'|', b'|', ..] => (2, Joint::Or),
            [b'|', b'&', ..] => (2, Joint::Pipe),
            [b'|', ..] => (1, Joint::Pipe),
            [b'&', ..] => {
                self.sink.mark(Mark::Background, self.at);
                (1, Joint::Sequence)
            }
            _ => (1, Joint::Sequence),
        };
        self.at += length;
        self.end_command(joint)
    }

    fn redirection(&mut self) {
        let descriptor = self.unfinished_word();
        if !descriptor.is_empty() && descriptor.iter().all(u8::is_ascii_digit) {
            self.level.redirection = Some(Redirection::File);
        }
        self.end_word();
        let (length, redirection) = match self.rest() {
            [b'<', b'<', b'<', ..] | [b'&', b'>', b'>', ..] => (3, Redirection::File),
            [b'<', b'<', b'-', ..] => (3, Redirection::HereDocument { strips_tabs: true }),
            [b'<', b'<', ..] => (2, Redirection::HereDocument { strips_tabs: false }),
            [_, b'>' | b'&' | b'|', ..] => (2, Redirection::File),
            _ => (1, Redirection::File),
        };
        self.at += length;
        self.level.redirection = Some(redirection);
    }

    fn open_parenthesis(&mut self) -> Result<(), Stop> {
        let inside = &self.rest()[1..];
        let blanks = span(inside, is_blank);
        if let [.., b'=' | b'@' | b'!' | b'?' | b'*' | b'+'] = self.unfinished_word() {
            self.sink.mark(Mark::Bash("name=(…)"), self.at);
            self.at += 1;
            return self.open(Level { mode: Mode::List, ..Level::default() });
        }
        self.end_word();
        if self.level.mode == Mode::Pattern {
            self.at += 1;
        } else if inside.get(blanks) == Some(&b')') {
            // `name()` defines a function.
            self.at += blanks + 2;
            self.drop_words();
        } else if let [b'(', arithmetic @ ..] = inside {
            self.at += 2 + balanced(arithmetic, b'(', b')', 2).ok_or(Stop::Unreadable)?;
            self.level.mode = Mode::Command;
            self.level.guarded = true;
        } else {
            self.at += 1;
            self.open(Level::default())?;
        }
        Ok(())
    }

    fn close_parenthesis(&mut self) -> Result<(), Stop> {
        self.end_word();
        if self.level.mode != Mode::Pattern {
            return self.close();
        }
        self.at += 1;
        self.level.mode = Mode::Command;
        Ok(())
    }

    fn substitution(&mut self, opening: usize, in_backticks: bool) -> Result<(), Stop> {
        self.word().expands = true;
        self.at += opening;
        self.open(Level { in_backticks, ..Level::default() })
    }

    fn open(&mut self, level: Level) -> Result<(), Stop> {
        if self.outer.len() == MAX_NESTING {
            return Err(Stop::Unreadable);
        }
        let level = Level { first_word: self.words.len(), first_byte: self.buffer.len(), ..level };
        self.outer.push(mem::replace(&mut self.level, level));
        Ok(())
    }

    fn close(&mut self) -> Result<(), Stop> {
        self.end_word();
        let inner = Words { buffer: &self.buffer, list: &self.words }.skip(self.level.first_word);
        // Enough is left of a substitution to recognise `eval "$(conda shell.bash hook)"`.
        let from_conda = inner.first().is_some_and(super::launch::is_conda);
        self.end_command(Joint::Sequence)?;
        self.at += 1;
        self.level = self.outer.pop().ok_or(Stop::Unreadable)?;
        if self.level.word.is_some() {
            self.buffer.extend_from_slice(if from_conda { b"$(conda)" } else { b"$(...)" });
        }
        Ok(())
    }

    fn skip_comment(&mut self) {
        let rest = self.rest();
        if rest.starts_with(b"#SBATCH") {
            self.sink.mark(Mark::Directive, self.at);
        }
        let end = if self.level.in_backticks {
            memchr::memchr2(b'\n', b'`', rest)
        } else {
            memchr(b'\n', rest)
        };
        self.at += end.unwrap_or(rest.len());
    }

    fn end_line(&mut self) -> Result<(), Stop> {
        self.end_word();
        // A line that ends in `&&`, `||` or `|` goes on.
        if self.level.joint == Joint::Sequence || self.words.len() > self.level.first_word {
            self.end_command(Joint::Sequence)?;
        }
        self.at += 1;
        for document in mem::take(&mut self.here_documents) {
            self.at += document.len(self.rest());
        }
        loop {
            match self.rest() {
                [b'\n', ..] => self.at += 1,
                [b'#', ..] => self.skip_comment(),
                _ => return Ok(()),
            }
        }
    }

    /// The word being read, which starts here if there was none.
    fn word(&mut self) -> &mut Word {
        let (start, offset) = (self.buffer.len(), self.at);
        let fresh = Word { start, end: start, offset, quoted: false, expands: false };
        self.level.word.get_or_insert(fresh)
    }

    fn unfinished_word(&self) -> &[u8] {
        let unquoted = self.level.word.filter(|word| !word.quoted);
        unquoted.and_then(|word| self.buffer.get(word.start..)).unwrap_or_default()
    }

    fn take(&mut self, length: usize) {
        self.word();
        self.buffer.extend_from_slice(self.rest().get(..length).unwrap_or_default());
        self.at += length;
    }

    fn take_quoted(&mut self, opening: usize, length: usize, closing: usize) {
        self.word().quoted = true;
        self.at += opening;
        self.take(length);
        self.at += closing;
    }

    fn end_word(&mut self) {
        let Some(mut word) = self.level.word.take() else { return };
        word.end = self.buffer.len();
        let is_argument = match self.level.redirection.take() {
            Some(Redirection::HereDocument { strips_tabs }) => {
                let delimiter = self.buffer.get(word.start..).unwrap_or_default().to_vec();
                self.here_documents.push(HereDocument { delimiter, strips_tabs });
                false
            }
            Some(Redirection::File) => false,
            None if self.level.mode == Mode::Command
                && self.words.len() > self.level.first_word =>
            {
                true
            }
            None => !self.follow_grammar(word),
        };
        if is_argument {
            self.words.push(word);
            self.buffer.push(b' ');
        } else {
            self.buffer.truncate(word.start);
        }
    }

    /// Acts on a word that could be a keyword, and tells whether it is no part of a command.
    fn follow_grammar(&mut self, word: Word) -> bool {
        let text = self.buffer.get(word.start..).filter(|_| !word.quoted).unwrap_or_default();
        let (mode, blocks) = match (self.level.mode, text) {
            (Mode::Command, b"if" | b"{") | (Mode::Command | Mode::LoopHeader, b"do") => {
                (Mode::Command, 1)
            }
            (Mode::Command, b"fi" | b"done" | b"}") | (Mode::Command | Mode::Pattern, b"esac") => {
                (Mode::Command, -1)
            }
            (Mode::Command, b"then" | b"elif" | b"else" | b"while" | b"until" | b"!")
            | (Mode::FunctionName, _) => (Mode::Command, 0),
            (Mode::Command, b"for" | b"select") => (Mode::LoopHeader, 0),
            (Mode::Command, b"function") => (Mode::FunctionName, 0),
            (Mode::Command, b"case") => (Mode::CaseSubject, 1),
            (Mode::Command, b"[[") => {
                self.sink.mark(Mark::Bash("[["), word.offset);
                (Mode::Test, 0)
            }
            (Mode::Command, _) => return false,
            (Mode::CaseSubject, b"in") => (Mode::Pattern, 0),
            (Mode::Test, b"]]") => {
                self.level.guarded = true;
                (Mode::Command, 0)
            }
            (mode, _) => (mode, 0),
        };
        self.level.mode = mode;
        self.open_blocks = self.open_blocks.saturating_add_signed(blocks);
        true
    }

    fn end_command(&mut self, joint: Joint) -> Result<(), Stop> {
        self.end_word();
        let level = &mut self.level;
        let before = mem::replace(&mut level.joint, joint);
        let mut may_fail = true;
        if self.words.len() > level.first_word {
            let command = Words { buffer: &self.buffer, list: &self.words }.skip(level.first_word);
            let conditional = level.guarded || self.open_blocks > 0 || !self.outer.is_empty();
            if !conditional && before == Joint::Sequence && command.first() == Some(b"exit") {
                return Err(Stop::Exit);
            }
            may_fail = !self.sink.command(command, conditional);
        }
        level.guarded = match joint {
            Joint::Sequence => false,
            Joint::Pipe => level.guarded,
            Joint::And => level.guarded || may_fail,
            Joint::Or => true,
        };
        level.redirection = None;
        if level.mode == Mode::LoopHeader {
            level.mode = Mode::Command;
        }
        self.drop_words();
        Ok(())
    }

    fn drop_words(&mut self) {
        self.words.truncate(self.level.first_word);
        self.buffer.truncate(self.level.first_byte);
    }
}
