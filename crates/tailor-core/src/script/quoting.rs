//! Finds the end of the constructs whose inside holds no commands.
//!
//! Each function takes the text after the opening mark.

use memchr::{memchr, memchr2};

/// The length up to and including the `close` that balances `depth` opening marks.
pub fn balanced(text: &[u8], open: u8, close: u8, mut depth: usize) -> Option<usize> {
    let mut in_quotes = false;
    let mut bytes = text.iter().enumerate();
    while let Some((index, &byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => in_quotes = !in_quotes,
            _ if in_quotes => {}
            _ if byte == open => depth += 1,
            _ if byte == close && depth == 1 => return Some(index + 1),
            _ if byte == close => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The position of the quote that ends a `$'...'` string, in which a backslash escapes.
pub fn ansi_string_end(text: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr2(b'\'', b'\\', text.get(at..)?)?;
        if text[at] == b'\'' {
            return Some(at);
        }
        at += 2;
    }
}

/// A here-document whose body starts on the next line.
#[derive(Debug)]
pub struct HereDocument {
    pub delimiter: Vec<u8>,
    /// `<<-`
    pub strips_tabs: bool,
}

impl HereDocument {
    /// The length of the body with its closing line. As in the shell, the end of the text closes it.
    pub fn len(&self, text: &[u8]) -> usize {
        let mut rest = text;
        while !rest.is_empty() {
            // An empty line is not worth a search.
            let end = if rest[0] == b'\n' { 0 } else { memchr(b'\n', rest).unwrap_or(rest.len()) };
            let mut line = &rest[..end];
            rest = rest.get(end + 1..).unwrap_or_default();
            while let (true, [b'\t', tail @ ..]) = (self.strips_tabs, line) {
                line = tail;
            }
            if line.strip_suffix(b"\r").unwrap_or(line) == self.delimiter {
                break;
            }
        }
        text.len() - rest.len()
    }
}
