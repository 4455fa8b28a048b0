//! Text with `{placeholders}`.

use std::fmt;

use crate::base::diagnostic::Problem;
use crate::base::language::Language;
use crate::base::text::closest;
use crate::vocabulary::{Amount, Name, Resource, Word};

/// What may stand between braces.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Placeholder {
    /// A name, such as `{job-name}`.
    Name(Name),
    /// An amount, such as `{gpus}`.
    Amount(Amount),
    /// `{share.mem}` or `{share.cpus}`: the job's share of one node.
    Share(Resource),
}

impl Placeholder {
    /// Every placeholder.
    pub fn all() -> impl Iterator<Item = Self> {
        (Name::all().filter(|name| name.is_placeholder()).map(Self::Name))
            .chain(Amount::all().map(Self::Amount))
            .chain([Resource::Memory, Resource::Cpus].map(Self::Share))
    }

    /// The word between the braces.
    pub fn key(self) -> &'static str {
        match self {
            Self::Name(name) => name.key(),
            Self::Amount(amount) => amount.key(),
            Self::Share(Resource::Memory) => "share.mem",
            Self::Share(Resource::Cpus) => "share.cpus",
        }
    }
}

/// One stretch of a [`Template`].
#[derive(Debug, Clone, PartialEq)]
pub enum Piece {
    /// Text as it stands.
    Literal(String),
    /// A fact about the job.
    Placeholder(Placeholder),
}

/// Text to complete with facts about a job. `{{` and `}}` are literal braces.
#[derive(Debug, Clone, PartialEq)]
pub struct Template(pub Vec<Piece>);

impl Template {
    pub(crate) fn parse(source: &str) -> Result<Self, Problem> {
        let (mut pieces, mut literal, mut rest) = (Vec::new(), String::new(), source);
        while let Some(at) = rest.find(['{', '}']) {
            literal.push_str(&rest[..at]);
            rest = &rest[at..];
            if rest.starts_with("{{") || rest.starts_with("}}") {
                literal.push_str(&rest[..1]);
                rest = &rest[2..];
                continue;
            }
            let (key, after) = (rest.strip_prefix('{').and_then(|open| open.split_once('}')))
                .ok_or(Problem::new("unmatched brace").suggest("double it for a literal brace"))?;
            pieces.push(Piece::Literal(std::mem::take(&mut literal)));
            pieces.push(Piece::Placeholder(placeholder(key)?));
            rest = after;
        }
        pieces.push(Piece::Literal(literal + rest));
        Ok(Self(pieces))
    }

    /// The text, if it holds no placeholder.
    pub fn as_literal(&self) -> Option<&str> {
        match self.0.as_slice() {
            [Piece::Literal(text)] => Some(text),
            _ => None,
        }
    }

    pub(crate) fn placeholders(&self) -> impl Iterator<Item = Placeholder> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Placeholder(placeholder) => Some(*placeholder),
            Piece::Literal(_) => None,
        })
    }

    /// The completed text, unless `value` has no answer for a placeholder.
    pub fn fill(&self, mut value: impl FnMut(Placeholder) -> Option<String>) -> Option<String> {
        if let Some(text) = self.as_literal() {
            return Some(text.to_owned());
        }
        self.0.iter().try_fold(String::with_capacity(256), |text, piece| match piece {
            Piece::Literal(literal) => Some(text + literal),
            Piece::Placeholder(placeholder) => Some(text + &value(*placeholder)?),
        })
    }
}

/// An administrator's text, in each of [`Language::ALL`].
#[derive(Debug, Clone, PartialEq)]
pub struct Text(pub(super) [Template; Language::ALL.len()]);

impl Text {
    /// The text in `language`.
    pub fn get(&self, language: Language) -> &Template {
        &self.0[language as usize]
    }
}

fn placeholder(key: &str) -> Result<Placeholder, Problem> {
    Placeholder::all().find(|placeholder| placeholder.key() == key.trim()).ok_or_else(|| {
        let suggestion = match closest(key, Placeholder::all().map(Placeholder::key)) {
            Some(known) => format!("did you mean `{{{known}}}`?"),
            None => "use a name or an amount, or write `{{` and `}}` for literal braces".into(),
        };
        Problem::new(format!("unknown placeholder `{{{key}}}`")).suggest(suggestion)
    })
}

impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|piece| match piece {
            Piece::Literal(text) => f.write_str(text),
            Piece::Placeholder(placeholder) => write!(f, "{{{}}}", placeholder.key()),
        })
    }
}
