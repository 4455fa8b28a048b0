//! Standard output and standard error, with the habits of a Unix tool.

use std::fmt::{self, Display};
use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use serde::Serialize;

use crate::status::{Error, Result};

/// The style of an error or a refusal.
pub const ERROR: Style = AnsiColor::Red.on_default().bold();
/// The style of a warning.
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
/// The style of good news.
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
/// The style of a note or a fix.
pub const NOTE: Style = AnsiColor::Cyan.on_default().bold();
/// The style of a heading.
pub const HEADING: Style = Style::new().bold();

/// A stream for `write!` and `writeln!` that return nothing.
///
/// The first failure is kept for the end, so a closed pipe neither prints an error nor changes the
/// exit status.
pub struct Output {
    stream: Box<dyn Write>,
    colour: bool,
    failure: Option<io::Error>,
}

impl Output {
    pub(crate) fn stdout() -> Self {
        let colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        Self { stream: Box::new(io::stdout()), colour, failure: None }
    }

    /// Standard error.
    pub fn stderr() -> Self {
        let colour = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
        Self { stream: Box::new(io::LineWriter::new(io::stderr())), colour, failure: None }
    }

    /// Whether this is a terminal that wants colour.
    pub fn has_colour(&self) -> bool {
        self.colour
    }

    /// Whether nothing more can be written, so that long work may stop.
    pub fn is_closed(&self) -> bool {
        self.failure.is_some()
    }

    /// `text` in `style`, if this stream has colour.
    pub fn paint(&self, style: Style, text: impl Display) -> String {
        if self.colour { format!("{style}{text}{style:#}") } else { text.to_string() }
    }

    /// What `write!` calls.
    pub fn write_fmt(&mut self, text: fmt::Arguments<'_>) {
        self.attempt(|stream| stream.write_fmt(text));
    }

    /// Writes `bytes` untouched.
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.attempt(|stream| stream.write_all(bytes));
    }

    /// Writes `value` as one line of JSON.
    pub fn json(&mut self, value: &impl Serialize) {
        self.attempt(|stream| {
            serde_json::to_writer(&mut *stream, value)?;
            stream.write_all(b"\n")
        });
    }

    fn attempt(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        if self.failure.is_none() {
            self.failure = write(&mut self.stream).err();
        }
    }

    pub(crate) fn finish(mut self) -> Result<()> {
        self.attempt(|stream| stream.flush());
        match self.failure {
            Some(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::new(format!("cannot write to standard output: {}", reason(&error))))
            }
            _ => Ok(()),
        }
    }
}

/// Prints a warning on standard error.
pub fn warn(message: impl Display) {
    let mut err = Output::stderr();
    writeln!(err, "tailor: {}: {message}", err.paint(WARNING, "warning"));
}

/// Prints the error that ends the command on standard error.
pub(crate) fn fail(error: &Error) {
    let mut err = Output::stderr();
    writeln!(err, "tailor: {}: {error}", err.paint(ERROR, "error"));
    if let Some(help) = &error.help {
        writeln!(err, "tailor: {}: {help}", err.paint(NOTE, "help"));
    }
}

/// The system's words for `error`, without its number.
pub fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error ").next().unwrap_or(&text).to_owned()
}

/// `1 job`, `2 jobs`.
pub fn counted<N: Display + PartialEq + From<u8>>(count: N, noun: &str) -> String {
    format!("{count} {noun}{}", if count == N::from(1) { "" } else { "s" })
}
