//! Errors and warnings about a file, as a compiler shows them.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::output::{Output, counted};
use crate::source::Source;
use crate::status::Error;

/// Something to say about a span of a file.
#[derive(Debug)]
pub struct Remark {
    /// In bytes, from the very start of the file.
    pub span: Range<usize>,
    pub message: String,
    pub help: Option<String>,
}

impl From<tailor_core::Diagnostic> for Remark {
    fn from(diagnostic: tailor_core::Diagnostic) -> Self {
        Self { span: diagnostic.span, message: diagnostic.message, help: diagnostic.suggestion }
    }
}

impl Remark {
    pub fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None }
    }

    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Writes the message, `file:line:column`, the source line and the help.
    pub fn show(&self, level: Level<'_>, source: &Source, out: &mut Output) {
        let text = shown(&source.bytes);
        let span = shown_offset(source, self.span.start)..shown_offset(source, self.span.end);
        let snippet = Snippet::source(&text).path(&source.name);
        let group = (level.primary_title(&self.message))
            .element(snippet.annotation(AnnotationKind::Primary.span(span)))
            .elements(self.help.iter().map(|help| Level::HELP.message(without_controls(help))));
        let renderer = if out.has_colour() { Renderer::styled() } else { Renderer::plain() };
        writeln!(out, "{}\n", renderer.render(&[group]));
    }
}

/// Shows `errors` on standard error, and gives the error that ends the command.
pub fn refuse(source: &Source, errors: Vec<Remark>) -> Error {
    let mut err = Output::stderr();
    errors.iter().for_each(|error| error.show(Level::ERROR, source, &mut err));
    Error::new(format!("{} has {}", source.name, counted(errors.len(), "error")))
}

fn shown(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)).into_owned()
}

/// Where a byte of the file lies in its [`shown`] text.
fn shown_offset(source: &Source, mut offset: usize) -> usize {
    let is_continuation = |byte: &u8| byte & 0xc0 == 0x80;
    while offset > 0 && source.bytes.get(offset).is_some_and(is_continuation) {
        offset -= 1;
    }
    shown(source.bytes.get(..offset).unwrap_or(&source.bytes)).len()
}

fn without_controls(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}
