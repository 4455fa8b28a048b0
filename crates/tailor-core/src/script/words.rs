//! A simple command, as the lexer hands it over.

/// One word of a command. Its text lies in the command's buffer, without its quotes.
#[derive(Debug, Clone, Copy)]
pub struct Word {
    pub start: usize,
    pub end: usize,
    /// Where the word begins in the script.
    pub offset: usize,
    /// Part of it was quoted, so it is no keyword.
    pub quoted: bool,
    /// Part of it is a variable or a substitution.
    pub expands: bool,
}

/// Consecutive words, which `buffer` holds with one space between them.
#[derive(Debug, Clone, Copy)]
pub struct Words<'a> {
    pub buffer: &'a [u8],
    pub list: &'a [Word],
}

impl<'a> Words<'a> {
    /// The first word's text.
    pub fn first(self) -> Option<&'a [u8]> {
        self.list.first().map(|word| self.text(word))
    }

    pub fn text(self, word: &Word) -> &'a [u8] {
        self.buffer.get(word.start..word.end).unwrap_or_default()
    }

    /// Each word with its text.
    pub fn iter(self) -> impl Iterator<Item = (&'a Word, &'a [u8])> + Clone {
        self.list.iter().map(move |word| (word, self.text(word)))
    }

    /// All but the first `count` words.
    pub fn skip(self, count: usize) -> Self {
        Self { list: self.list.get(count..).unwrap_or_default(), ..self }
    }

    /// The whole command from `program`, which is the end of its first word.
    pub fn joined_from(self, program: &[u8]) -> &'a [u8] {
        let (Some(first), Some(last)) = (self.list.first(), self.list.last()) else { return b"" };
        self.buffer.get(first.end - program.len()..last.end).unwrap_or_default()
    }
}

/// What follows the last slash.
pub fn file_name(path: &[u8]) -> &[u8] {
    path.rsplit(|&byte| byte == b'/').next().unwrap_or(path)
}
