//! Expressions over node features, as in `--constraint` and `--prefer`.

use std::fmt;
use std::ops::Range;

use crate::base::units::{BadSpelling, number};

/// A parsed expression that remembers its text, so that a correction only ever appends.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Constraint {
    text: String,
    tokens: Vec<Token>,
    /// The sum of its counts, as in `[a*1&b*2]`, if it has any.
    counted_nodes: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Token {
    Feature(Range<usize>),
    And,
    Or,
    Open,
    Close,
}

impl Constraint {
    pub fn parse(text: &str) -> Result<Self, BadSpelling> {
        let mut constraint =
            Self { text: text.to_owned(), tokens: Vec::new(), counted_nodes: None };
        // Slurm allows parentheses inside brackets and no other nesting.
        let mut closers = Vec::new();
        let (mut at, mut wants_operand) = (0, true);
        while let Some(c) = text[at..].chars().next() {
            let word = text[at + c.len_utf8()..].split(is_syntax).next().unwrap_or_default();
            let mut end = at + c.len_utf8();
            let token = match (c, wants_operand, closers.as_slice()) {
                ('[', true, []) | ('(', true, [] | [']']) => {
                    closers.push(if c == '[' { ']' } else { ')' });
                    Some(Token::Open)
                }
                (']' | ')', false, [.., closer]) if *closer == c => {
                    closers.pop();
                    Some(Token::Close)
                }
                ('&' | ',', false, _) => Some(Token::And),
                ('|', false, _) => Some(Token::Or),
                ('*', false, _) if number(word).is_some() => {
                    let so_far = constraint.counted_nodes.unwrap_or(0);
                    constraint.counted_nodes = number(word).map(|n| so_far.saturating_add(n));
                    end += word.len();
                    None
                }
                (_, true, _) if !is_syntax(c) => {
                    end += word.len();
                    Some(Token::Feature(at..end))
                }
                _ => return Err(BadSpelling),
            };
            wants_operand = matches!(token, Some(Token::Open | Token::And | Token::Or));
            constraint.tokens.extend(token);
            at = end;
        }
        if wants_operand || !closers.is_empty() { Err(BadSpelling) } else { Ok(constraint) }
    }

    /// How many nodes its counts ask for, whatever the job's own node count.
    pub fn counted_nodes(&self) -> Option<u64> {
        self.counted_nodes
    }

    /// Every feature named, whether it is required or one of several alternatives.
    pub fn features(&self) -> impl Iterator<Item = &str> {
        self.tokens.iter().filter_map(|token| match token {
            Token::Feature(range) => self.text.get(range.clone()),
            _ => None,
        })
    }

    /// Whether a node that has just the features for which `has` holds could serve the job.
    pub fn admits(&self, has: impl Fn(&str) -> bool) -> bool {
        // `[a*1&b*2]` asks for nodes of each kind, so either kind serves.
        let counted_depth = usize::from(self.text.contains('['));
        let mut outer = Vec::new();
        // Slurm has no precedence: it folds from left to right.
        let (mut value, mut conjunction) = (true, true);
        for token in &self.tokens {
            let operand = match token {
                Token::Feature(range) => has(&self.text[range.clone()]),
                Token::And | Token::Or => {
                    let joins_counts = self.counted_nodes.is_some() && outer.len() == counted_depth;
                    conjunction = *token == Token::And && !joins_counts;
                    continue;
                }
                Token::Open => {
                    outer.push((value, conjunction));
                    (value, conjunction) = (true, true);
                    continue;
                }
                Token::Close => {
                    let inner = value;
                    (value, conjunction) = outer.pop().unwrap_or((true, true));
                    inner
                }
            };
            value = if conjunction { value && operand } else { value || operand };
        }
        value
    }

    /// Whether every node that could serve the job has a feature for which `wanted` holds.
    pub fn requires(&self, wanted: impl Fn(&str) -> bool) -> bool {
        !self.admits(|feature| !wanted(feature))
    }

    /// Whether any nodes that it admits will do together, unlike those of `[a|b]`.
    pub fn holds_node_by_node(&self) -> bool {
        self.counted_nodes.is_none() && !self.text.contains('[')
    }

    /// Whether it is `a&b&…` or `a|b|…`, the shapes that can be appended to any other.
    pub fn is_flat(&self) -> bool {
        let has = |token| self.tokens.contains(&token);
        !(self.counted_nodes.is_some() || has(Token::Open) || (has(Token::And) && has(Token::Or)))
    }

    /// This and the flat expression `extra`, appending only what is not yet required.
    pub fn and(&self, extra: &Self) -> Result<Self, BadSpelling> {
        let mut suffix = String::new();
        if !extra.tokens.contains(&Token::Or) {
            let missing = extra.features().filter(|wanted| !self.requires(|f| f == *wanted));
            suffix.extend(missing.flat_map(|feature| ["&", feature]));
        } else if !self.requires(|feature| extra.features().any(|wanted| wanted == feature)) {
            suffix = format!("&({extra})");
        }
        // Slurm refuses anything after a count that is not in brackets.
        if self.counted_nodes.is_some() && !self.text.contains('[') && !suffix.is_empty() {
            return Self::parse(&format!("[{self}]{suffix}"));
        }
        Self::parse(&format!("{self}{suffix}"))
    }
}

fn is_syntax(c: char) -> bool {
    matches!(c, '&' | ',' | '|' | '(' | ')' | '[' | ']' | '*' | '!') || c.is_whitespace()
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Constraint {
        Constraint::parse(text).unwrap()
    }

    #[test]
    fn evaluates_from_left_to_right() {
        for (text, node, expected) in [
            ("a|b&c", "a", false),
            ("a|b&c", "ac", true),
            ("a&b|c", "c", true),
            ("a,(b|c)", "ac", true),
            ("a|(b&c)", "a", true),
            ("[a|b]&c", "b", false),
            ("[a*1&b*2]", "b", true),
            ("[(a&c)*1&b*2]&d", "ad", false),
            ("[(a&c)*1&b*2]&d", "acd", true),
        ] {
            assert_eq!(parse(text).admits(|f| node.contains(f)), expected, "{text} on {node}");
        }
    }

    #[test]
    fn refuses_what_slurm_refuses() {
        for text in ["", "a b", "!a", "a&", "|a", "((a))", "([a])", "(a]", "a*", "a*x", "(a)b"] {
            assert_eq!(Constraint::parse(text), Err(BadSpelling), "{text}");
        }
    }

    #[test]
    fn appending_keeps_the_meaning_and_happens_once() {
        for (text, extra, expected) in [
            ("a|b", "c", "a|b&c"),
            ("a|c", "c", "a|c&c"),
            ("a&mig=on", "a&b", "a&mig=on&b"),
            ("a*2", "b", "[a*2]&b"),
            ("a", "b|c", "a&(b|c)"),
            ("b", "b|c", "b"),
        ] {
            let once = parse(text).and(&parse(extra)).unwrap();
            assert_eq!(once.to_string(), expected);
            assert_eq!(once.and(&parse(extra)).unwrap(), once);
        }
    }
}
