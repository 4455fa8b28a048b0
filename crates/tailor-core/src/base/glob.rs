//! Patterns in which `*` is any text and `?` any one character.

use std::fmt;

use memchr::memmem::Finder;

/// A pattern for a whole name. `\` makes the next character literal.
#[derive(Debug, Clone)]
pub struct Glob {
    source: String,
    /// The byte that every match starts with, which rules out most texts at once.
    initial: Option<u8>,
    /// The stretch before the first star, those between stars, and the one after the last.
    head: Segment,
    middle: Vec<Sought>,
    tail: Option<Segment>,
}

/// Text to match, where `None` is `?`.
#[derive(Debug, Clone)]
enum Segment {
    Empty,
    Literal(String),
    Masked(Vec<Option<char>>),
}

/// A segment that may stand anywhere. Preparing a search costs more than searching a command.
#[derive(Debug, Clone)]
struct Sought {
    /// Finds what comes before its first `?`.
    lead: Finder<'static>,
    rest: Segment,
}

impl Glob {
    /// Any text is a pattern.
    pub fn new(source: &str) -> Self {
        let (mut masks, mut current) = (Vec::new(), Vec::new());
        let mut chars = source.chars();
        while let Some(c) = chars.next() {
            match c {
                '*' => masks.push(std::mem::take(&mut current)),
                '?' => current.push(None),
                '\\' => current.push(chars.next().or(Some(c))),
                _ => current.push(Some(c)),
            }
        }
        let (mut before_stars, last) = (masks.iter(), Segment::new(&current));
        let (head, tail) = match before_stars.next() {
            Some(head) => (Segment::new(head), Some(last)),
            None => (last, None),
        };
        let initial = source.bytes().next().filter(|byte| !br"*?\".contains(byte));
        let middle = before_stars.map(|mask| Sought::new(mask)).collect();
        Self { source: source.to_owned(), initial, head, middle, tail }
    }

    /// The pattern that matches only `text`.
    pub(crate) fn escape(text: &str) -> String {
        text.replace('\\', r"\\").replace('*', r"\*").replace('?', r"\?")
    }

    /// The pattern as written.
    pub fn as_str(&self) -> &str {
        &self.source
    }

    /// The only text that it matches, if it has no wildcard.
    pub(crate) fn literal(&self) -> Option<&str> {
        match (&self.head, &self.tail) {
            (Segment::Literal(text), None) => Some(text),
            _ => None,
        }
    }

    /// Whether the whole of `text` matches. Never backtracks.
    #[inline]
    pub fn matches(&self, text: &str) -> bool {
        (self.initial.is_none() || self.initial == text.bytes().next()) && self.segments_match(text)
    }

    fn segments_match(&self, text: &str) -> bool {
        let Some(rest) = self.head.strip_prefix(text) else { return false };
        let Some(tail) = &self.tail else { return rest.is_empty() };
        (tail.strip_suffix(rest))
            .and_then(|rest| self.middle.iter().try_fold(rest, |rest, next| next.skip_past(rest)))
            .is_some()
    }
}

impl Segment {
    fn new(mask: &[Option<char>]) -> Self {
        match mask.iter().copied().collect::<Option<String>>() {
            Some(literal) if literal.is_empty() => Self::Empty,
            Some(literal) => Self::Literal(literal),
            None => Self::Masked(mask.to_vec()),
        }
    }

    #[inline(always)]
    fn strip_prefix<'t>(&self, text: &'t str) -> Option<&'t str> {
        match self {
            Self::Empty => Some(text),
            Self::Literal(literal) => text.strip_prefix(literal.as_str()),
            Self::Masked(mask) => {
                let mut chars = text.chars();
                mask.iter().all(|wanted| fits(*wanted, chars.next())).then_some(chars.as_str())
            }
        }
    }

    fn strip_suffix<'t>(&self, text: &'t str) -> Option<&'t str> {
        match self {
            Self::Empty => Some(text),
            Self::Literal(literal) => text.strip_suffix(literal.as_str()),
            Self::Masked(mask) => {
                let mut chars = text.chars();
                let matches = mask.iter().rev().all(|wanted| fits(*wanted, chars.next_back()));
                matches.then_some(chars.as_str())
            }
        }
    }
}

impl Sought {
    fn new(mask: &[Option<char>]) -> Self {
        let lead: String = mask.iter().map_while(|&c| c).collect();
        let rest = Segment::new(&mask[lead.chars().count()..]);
        Self { lead: Finder::new(&lead).into_owned(), rest }
    }

    /// What follows the first occurrence in `text`.
    fn skip_past<'t>(&self, text: &'t str) -> Option<&'t str> {
        let mut from = 0;
        loop {
            let at = from + self.lead.find(text.as_bytes().get(from..)?)?;
            let after_lead = text.get(at + self.lead.needle().len()..);
            match after_lead.and_then(|text| self.rest.strip_prefix(text)) {
                None => from = at + 1,
                found => return found,
            }
        }
    }
}

fn fits(wanted: Option<char>, found: Option<char>) -> bool {
    found.is_some() && (wanted.is_none() || wanted == found)
}

impl PartialEq for Glob {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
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
            ("a**", "a", true),
            ("*aa?c*", "aaabc", true),
            ("*aa?c*", "aaab", false),
            ("*?c*", "éc", true),
            ("*ab*ab*", "xaby", false),
            (r"\*a", "*a", true),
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
