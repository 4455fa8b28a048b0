//! A large input, one line at a time.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};

/// A longer line is skipped, so that a file without line breaks cannot exhaust memory.
pub const MAX_LINE_MIB: usize = 4;
const MAX_LINE: usize = MAX_LINE_MIB << 20;

/// Lines without their BOM and line ending.
pub struct Lines<R> {
    reader: BufReader<R>,
    buffer: Vec<u8>,
    number: u64,
}

/// A line and its number. The text is `None` if the line is too long.
pub type Line<'a> = (u64, Option<Cow<'a, str>>);

impl<R: Read> Lines<R> {
    /// Fails if the input is plainly not UTF-8 text.
    pub fn new(input: R) -> io::Result<Self> {
        let mut reader = BufReader::with_capacity(1 << 16, input);
        let trouble = match reader.fill_buf()? {
            [0x1f, 0x8b, ..] => "it is compressed; pipe it through zcat, and name `-`",
            [0xfd, b'7', b'z', ..] => "it is compressed; pipe it through xzcat, and name `-`",
            [0x28, 0xb5, 0x2f, ..] => "it is compressed; pipe it through zstdcat, and name `-`",
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "it is UTF-16; save it as UTF-8",
            _ => return Ok(Self { reader, buffer: Vec::new(), number: 0 }),
        };
        Err(io::Error::new(io::ErrorKind::InvalidData, trouble))
    }

    /// Whether the input starts with `bytes`. Ask before the first line is read.
    pub fn starts_with(&self, bytes: &[u8]) -> bool {
        self.reader.buffer().starts_with(bytes)
    }

    /// All that has not been read as a line.
    pub fn into_rest(self) -> impl Read {
        self.reader
    }

    pub fn next(&mut self) -> io::Result<Option<Line<'_>>> {
        self.buffer.clear();
        let length =
            (&mut self.reader).take(MAX_LINE as u64).read_until(b'\n', &mut self.buffer)?;
        if length == 0 {
            return Ok(None);
        }
        self.number += 1;
        if length == MAX_LINE && !self.buffer.ends_with(b"\n") {
            self.reader.skip_until(b'\n')?;
            return Ok(Some((self.number, None)));
        }
        // Any line may start with a BOM, since files get concatenated.
        let line = self.buffer.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.buffer);
        // Not tabs, which may be sacct's delimiter around an empty column.
        let is_text = |byte: &u8| !b" \r\n".contains(byte);
        let end = line.iter().rposition(is_text).map_or(0, |last| last + 1);
        let line = &line[line.iter().position(is_text).unwrap_or(end)..end];
        let text =
            std::str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::from);
        Ok(Some((self.number, Some(text))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(input: &[u8]) -> Vec<Option<String>> {
        let mut lines = Lines::new(input).unwrap();
        std::iter::from_fn(|| lines.next().unwrap().map(|(_, text)| text.map(Cow::into_owned)))
            .collect()
    }

    #[test]
    fn reads_text_however_it_was_saved() {
        let expected = ["a", "", "caf\u{fffd}", "b"].map(|line| Some(line.to_owned()));
        assert_eq!(lines(b"\xef\xbb\xbfa\r\n\ncaf\xe9\nb"), expected);
    }

    #[test]
    fn skips_an_endless_line_and_goes_on() {
        let input = [&vec![b'x'; 2 * MAX_LINE][..], b"\nnext\n"].concat();
        assert_eq!(lines(&input), [None, Some("next".to_owned())]);
    }
}
