//! Patterns in which `*` is any text and `?` any one character.

use std::fmt;

/// A pattern for a whole name. `\` makes the next character literal.
#[derive(Debug, Clone, PartialEq)]
pub struct Glob {
    source: String,
    /// The stretches between stars.
    segments: Vec<Segment>,
}

/// Text to match, where `None` is `?`.
#[derive(Debug, Clone, PartialEq)]
enum Segment {
    Literal(String),
    Masked(Vec<Option<char>>),
}

impl Glob {
    /// Any text is a pattern.
    pub fn new(source: &str) -> Self {
        let (mut segments, mut current) = (Vec::new(), Vec::new());
        let mut chars = source.chars();
        while let Some(c) = chars.next() {
            match c {
                '*' => segments.push(Segment::new(std::mem::take(&mut current))),
                '?' => current.push(None),
                '\\' => current.push(chars.next().or(Some(c))),
                _ => current.push(Some(c)),
            }
        }
        segments.push(Segment::new(current));
        Self { source: source.to_owned(), segments }
    }

    /// The pattern that matches only `text`.
    pub(crate) fn escape(text: &str) -> String {
        text.replace('\\', r"\\").replace('*', r"\*").replace('?', r"\?")
    }

    /// The pattern as written.
    pub fn as_str(&self) -> &str {
        &self.source
    }

    /// Whether the whole of `text` matches. Never backtracks.
    pub fn matches(&self, text: &str) -> bool {
        match self.segments.as_slice() {
            [] => false,
            [only] => only.strip_prefix(text) == Some(""),
            [first, middle @ .., last] => (first.strip_prefix(text))
                .and_then(|rest| last.strip_suffix(rest))
                .and_then(|rest| middle.iter().try_fold(rest, |rest, next| next.skip_past(rest)))
                .is_some(),
        }
    }
}

impl Segment {
    fn new(mask: Vec<Option<char>>) -> Self {
        let literal: Option<String> = mask.iter().copied().collect();
        literal.map_or(Self::Masked(mask), Self::Literal)
    }

    fn strip_prefix<'t>(&self, text: &'t str) -> Option<&'t str> {
        match self {
            Self::Literal(literal) => text.strip_prefix(literal.as_str()),
            Self::Masked(mask) => {
                let mut chars = text.chars();
                mask.iter().all(|wanted| fits(*wanted, chars.next())).then_some(chars.as_str())
            }
        }
    }

    fn strip_suffix<'t>(&self, text: &'t str) -> Option<&'t str> {
        match self {
            Self::Literal(literal) => text.strip_suffix(literal.as_str()),
            Self::Masked(mask) => {
                let mut chars = text.chars();
                let matches = mask.iter().rev().all(|wanted| fits(*wanted, chars.next_back()));
                matches.then_some(chars.as_str())
            }
        }
    }

    /// What follows the first occurrence in `text`.
    fn skip_past<'t>(&self, text: &'t str) -> Option<&'t str> {
        match self {
            Self::Literal(literal) => text.split_once(literal.as_str()).map(|(_, rest)| rest),
            Self::Masked(_) => text.char_indices().find_map(|(i, _)| self.strip_prefix(&text[i..])),
        }
    }
}

fn fits(wanted: Option<char>, found: Option<char>) -> bool {
    found.is_some() && (wanted.is_none() || wanted == found)
}

impl fmt::Display for Glob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_whole_names() {
        for (pattern, text, expected) in [
            ("mps", "mps", true),
            ("mps", "gmps", false),
            ("gpu_p?", "gpu_p5", true),
            ("gpu_p?", "gpu_p13", false),
            ("*@a100", "abc@a100", true),
            ("a*a", "a", false),
            ("*?é*b?", "xéybz", true),
            ("pip*install *", "pip3 -q install x", true),
            ("n[1-2]", "n[1-2]", true),
            (r"a\*", "ab", false),
            ("*", "", true),
        ] {
            assert_eq!(Glob::new(pattern).matches(text), expected, "{pattern} on {text}");
        }
    }

    #[test]
    fn escaped_text_matches_only_itself() {
        let glob = Glob::new(&Glob::escape(r"a*\?"));
        assert!(glob.matches(r"a*\?"));
        assert!(!glob.matches(r"ab\c"));
    }
}
